# The size of the host's memory pages, given to prof-export.

load helpers

@test "prof-export gives the page size to prof-decode" {
    cp -r "$(sample --steps 1 --layers 1 --host-samples 2 --page-size 65536)" bare
    rm bare/host/data/host_cpu.*
    prof-export -o assumed bare 2>said
    assert_contains "$(<said)" '4 KiB'
    prof-export --page-size 64K -o given bare 2>said
    run -1 grep '4 KiB' said
    run -1 cmp -s assumed/*/*/host_mem_usage*.csv given/*/*/host_mem_usage*.csv
    run ! prof-export --page-size 64 bare
    assert_contains "$output" 'from 4K to 64K'
}
