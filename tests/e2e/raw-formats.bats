# Where the vendor's writers say more about a raw format than msprof's reader does.

load helpers

# values KIND JQ-EXPRESSION: of the records on stdin, on one line.
values() {
    prof-decode -j | jq -r --arg kind "$1" "select(.kind == \$kind) | $2" | xargs
}

# tasks_and_messages CAPTURE: its graph streams and tasks, then what prof-hwts says.
tasks_and_messages() {
    prof-decode "$@" >raw.pp
    values graph_stream .stream <raw.pp
    prof-hwts raw.pp 2>said | values task '[.name, .start_ns, .model, .blocks, .mix_blocks] | join(",")'
    cat said
}

@test "only kernels take their block count from a launch of length 40" {
    prof-decode "$(sample --steps 1 --cann-9.2)" >new.pp
    assert_equal "$(values launch 'select(.blocks).type' <new.pp | xargs -n 1 | sort -u | xargs)" \
        "KERNEL_AICORE KERNEL_AIVEC KERNEL_MIX_AIC KERNEL_MIX_AIV"
    local fields=name,task_type,blocks,mix_blocks
    diff <(prof-hwts new.pp | prof-csv -k task -f $fields) \
        <(prof-decode "$(sample --steps 1)" | prof-hwts | prof-csv -k task -f $fields)
}

@test "a v2 record with a twin counts once, and one without is read" {
    local mode old new
    for mode in '--reuse-streams --steps 6 --layers 1' '--graph acl' '--graph acl --chip 15'; do
        # shellcheck disable=SC2086 # several flags
        old=$(sample $mode) new=$(sample $mode --cann-9.2)
        [[ -s $new/host/data/aging.compact.task_track_v2.slice_0 ]]
        assert_equal "$(prof-decode "$new" | values launch .task)" "$(prof-decode "$old" | values launch .task)"
        assert_equal "$(tasks_and_messages "$new")" "$(tasks_and_messages "$old")"
    done
    assert_equal "$(prof-decode --skip task_track "$new" | values launch .kernel)" \
        "MatMulV2 FlashAttentionScore TopK Add"
    cp -r "$new" cut
    local file=cut/host/data/aging.compact.task_track.slice_0
    tail -c +129 "$new/${file#cut/}" >$file
    rm $file.done
    assert_equal "$(prof-decode cut | values launch .task)" "$(prof-decode "$old" | values launch .task)"
}

@test "data preparation is stamped in the device's ticks" {
    local planted
    planted=$(jq 'select(.kind == "data_queue").start_ns' "$(sample_truth --data-queue --steps 3)" | xargs)
    assert_equal "$(wc -w <<<"$planted")" 3
    assert_equal "$(prof-decode "$(sample --data-queue --steps 3)" | values data_queue .start_ns)" "$planted"
}

@test "a DPU's estimate is a double" {
    assert_equal "$(prof-decode "$(sample --chip 15 --steps 2)" | values dpu_task '.estimate_ns // empty')" \
        "12500 12500"
}

@test "ACL category 12 is HIXL" {
    local zeros='\0\0\0\0\0\0\0'
    printf '%b' 'ZZ\x20\x4e\x01\0\x0c\0' "\x01$zeros" "\x01$zeros" "\x09$zeros" "\0$zeros" >api
    assert_equal "$(prof-decode --family api_event <api | values call .category)" ACL_HIXL
}

@test "the host's page size comes from the samples, or else is assumed aloud" {
    local size
    for size in 4096 16384 65536; do
        prof-decode "$(sample --steps 1 --host-samples 2 --page-size $size)" >raw.pp 2>said
        assert_equal "$(values host_memory .resident_bytes <raw.pp)$(<said)" $((657500 * size))
    done
    cp -r "$(sample --steps 1 --host-samples 2 --page-size 65536)" bare
    rm bare/host/data/host_cpu.*
    prof-decode bare >raw.pp 2>said
    assert_equal "$(values host_memory .resident_bytes <raw.pp)" $((657500 * 4096))
    assert_equal "$(grep -c '4 KiB is assumed' said)" 1
    prof-decode --page-size 64K bare >raw.pp 2>said
    assert_equal "$(values host_memory .resident_bytes <raw.pp)$(<said)" $((657500 * 65536))
    refuses 2 'from 4K to 64K' prof-decode --page-size 64 bare
    rm bare/host/data/host_sys_mem.*.done
    echo 'Hugepagesize:     524288 kB' >>bare/host/data/host_sys_mem.data.slice_0
    assert_equal "$(prof-decode bare | values capture .page_bytes)" 65536
}

@test "the host's memory query counts in its pages" {
    echo '{"kind":"capture","pid":7,"page_bytes":65536}
{"kind":"process_memory","start_ns":1,"pid":7,"size_pages":160,"resident_pages":33,"shared_pages":16}' >run
    assert_equal "$(prof-tojson --query host_pid_mem_usage run | jq -c '.data[0] | [.size, .resident, .shared]')" '[10,2,1]'
}

@test "a reports file is told which switches it does not name" {
    echo '{"kind":"task","start_ns":1,"duration_ns":1}' >run
    echo '{"json_process": {"ascend": true, "dpu": false}}' >reports.json
    prof-slice --reports reports.json run 2>said >out
    assert_contains "$(<said)" 'left out: msproftx, cann, cpu_usage'
    sed 's/.*left out: //' said | jq -R '{json_process: (split(", ") - ["fusion_task"] + ["ascend", "dpu"] |
        map({(.): true}) | add)}' >reports.json
    prof-slice --reports reports.json run 2>said >out
    assert_equal "$(sed 's/.*left out: //' said)" fusion_task
}
