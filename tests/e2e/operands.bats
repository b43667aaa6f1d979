# A filter or sink runs prof-load on a folder, an archive or an export.
# shellcheck disable=SC2016,SC2086,SC2154 # for an inner shell; commands with flags; bats sets stderr
load helpers

@test "a folder gives what its loaded stream gives" {
    prof-load "$(sample)" >run.pp
    for command in 'prof-advise -t' 'prof-stat -j -k op --by op_type' 'prof-csv -k breakdown' \
        'prof-slice -j --iteration 2' 'prof-sort -j -k op -n 3 name' 'prof-overlap -j' \
        'prof-comm -j' 'prof-hwts -j' 'prof-pmu -j' 'prof-range -j -k call' prof-tojson; do
        $command "$(sample)" >actual
        $command run.pp | cmp - actual
    done
    prof-html "$(sample)" >actual
    prof-advise run.pp | prof-html | cmp - actual
}

@test "archives and exports are loaded, and mix with streams in order" {
    tar -C "$(dirname "$(sample)")" -cf a.tar .
    gzip -k a.tar && zstd -q a.tar
    prof-csv -t op_summary "$(sample)" >op_summary.csv
    prof-load "$(sample)" | prof-tojson >trace_view.json
    prof-load -z "$(sample)" >run.pp
    prof-stat -k op --by name run.pp | prof-csv -f name,count | sort >expected
    for path in a.tar a.tar.gz a.tar.zst op_summary.csv trace_view.json; do
        prof-stat -k op --by name $path | prof-csv -f name,count | sort | cmp - expected
    done
    echo '{"kind":"capture","name":"first"}' >first
    assert_equal "$(prof-csv -k capture -f name first op_summary.csv first | xargs)" \
        "name first op_summary.csv first"
    assert_equal "$(prof-csv -k capture -f name op_summary.csv - <first | xargs)" \
        "name op_summary.csv first"
}

@test "the ranks of a job may be separate operands" {
    prof-synth -o job --ranks 4 --fault late-rank --culprit 2
    assert_equal "$(prof-advise job/* | prof-slice -w 'rule == "slow_rank"' |
        prof-csv -k advice -f rank | xargs)" "rank 2"
}

@test "the vendor's tables use only marks" {
    prof-csv -t op_summary "$(sample --marks none)" >actual 2>said
    prof-decode "$(sample --marks none)" | prof-hwts | prof-pmu | prof-csv -t op_summary | cmp - actual
    assert_equal "$(<said)" ""
}

@test "prof-iter gives its flags to prof-load, so later stages use those steps" {
    prof-iter --anchor MatMulV2 "$(sample)" >actual 2>said
    prof-load --anchor MatMulV2 "$(sample)" | cmp - actual
    assert_equal "$(<said)" ""
}

@test "exit statuses carry over, with one message" {
    mkdir empty
    run -1 --separate-stderr prof-csv empty
    assert_contains "$stderr" "prof-decode: empty"
    assert_equal "$(wc -l <<<"$stderr")" 1
    refuses 2 "--output writes files" prof-comm -o out --merge "$(sample)"
    cp -r "$(sample)" PROF_torn
    truncate -s -3 PROF_torn/device_0/data/stars_soc.data.0.slice_0
    run -3 prof-csv -k op PROF_torn
    run -0 bash -c 'prof-slice -j "$1" | head -n 1' - "$(sample --steps 100)"
    assert_equal "$output" '{"kind":"begin","version":1}'
}
