# prof-info: the description, and the verdict.
load helpers

copy_sample() {
    cp -r "$(sample)" capture
}

# verdict STATUS PATH...: prints the states and the codes of the flaws.
verdict() {
    run "-$1" --separate-stderr prof-info -j "${@:2}"
    jq -r 'select(.kind == "flaw").code, select(.kind == "health").state' <<<"$output" | xargs
}

@test "the fields are those of the metadata" {
    local capture info
    capture=$(sample)
    info=$(cat "$capture"/device_*/info.json.?)
    prof-info -j "$capture" >records
    assert_equal "$(jq -c 'select(.kind == "folder_info" and .device) |
            [.device, .ai_cores, .ai_cpus, .control_cpu_type, .host, .os, .driver_version]' records)" \
        "$(jq -c '[(.DeviceInfo[0] | .id, .ai_core_num, .ai_cpu_core_num, .ctrl_cpu_id),
            .hostname, .OS, .drvVersion]' <<<"$info")"
    assert_equal "$(jq 'select(.name == "host").size_bytes' records)" \
        "$(find "$capture/host" -type f -exec cat {} + | wc -c)"
    run -0 prof-info "$capture"
    assert_contains "$output" "$(jq -r .hostname <<<"$info")"
    assert_contains "$output" "the capture is complete"
}

@test "the five longest iterations are named, longest first" {
    prof-decode "$(sample --steps 8)" >raw
    assert_equal "$(prof-info -j <raw | jq -c 'select(.kind == "model_info") | [.iterations, .longest]')" \
        "$(prof-iter -j raw | jq -sc 'map(select(.kind == "iteration")) | sort_by(-.time_ns) |
            [length, (.[:5] | map(.iteration) | join(","))]')"
}

@test "what healthy captures also have is counted, and is no damage" {
    run -0 --separate-stderr prof-info -j "$(sample --orphans --unfinished --unrun)"
    assert_equal "$(jq -r 'select(.kind == "flaw") | .code, .count' <<<"$output" | xargs)" \
        "starts_without_end 5 launches_never_run 5 tasks_without_name 5"
    assert_contains "$output" '"state":"whole"'
}

@test "no kernels ran is not the same as broken" {
    echo '{"kind":"task","start_ns":1,"name":"PROFILING_ENABLE","is_op":false}' >idle
    assert_equal "$(verdict 0 idle)" no_kernels
    copy_sample
    rm capture/device_*/data/stars_soc*
    assert_contains "$(verdict 3 capture)" "no_task_log damaged"
    rm capture/device_*/data/*
    assert_equal "$(verdict 1 capture)" "refused no_device_data no_device_data"
}

@test "missing .done files or end_info make a capture incomplete, and a sure loss damaged" {
    copy_sample
    rm capture/*/end_info*
    assert_equal "$(verdict 0 capture)" "missing_end_info missing_end_info incomplete"
    rm -r capture
    copy_sample
    rm capture/device_*/data/*.done
    assert_equal "$(verdict 0 capture)" "missing_done incomplete"
    rm capture/host/end_info*
    assert_equal "$(verdict 3 capture)" "missing_file missing_done missing_end_info damaged"
    rm capture/host/data/*
    assert_contains "$(verdict 3 capture)" no_host_data
}

@test "a file cut between two records is caught by its .done file" {
    copy_sample
    truncate -s -64 capture/device_*/data/stars_soc.data*slice_0
    assert_contains "$(verdict 3 capture)" short_file
    run -3 prof-info capture
    assert_contains "$output" "the capture is damaged"
}

@test "a missing rank is named; one rank alone is no job" {
    prof-synth -o job --ranks 4 --steps 1 >captures
    local ranks
    mapfile -t ranks < <(ls -d job/PROF_*)
    assert_equal "$(verdict 0 "${ranks[2]}")" whole
    rm -r "${ranks[1]}" "${ranks[3]}"
    run -3 prof-info job
    assert_contains "$output" "no capture has rank 1,3"
}

@test "its own records give the same report" {
    prof-info -j "$(sample --orphans)" >records
    assert_equal "$(prof-info records)" "$(prof-info "$(sample --orphans)" 2>/dev/null)"
}

@test "kernels that the host lacks are not taken for none, nor a lost info.json for no data" {
    copy_sample
    rm capture/host/data/*task_track*
    assert_contains "$(verdict 3 capture)" "kernels_without_launch damaged"
    rm capture/device_0/info.json*
    assert_equal "$(verdict 1 capture)" "refused unreadable"
}

@test "a missing end_info means a killed collection only if nothing speaks against it" {
    copy_sample
    rm capture/host/end_info*
    run -3 prof-info capture
    assert_contains "$output" "host: has no end_info, so its end time is unknown"
    [[ $output != *killed* ]]
    rm capture/device_*/end_info*
    assert_contains "$(prof-info capture)" "host: has no end_info; the collection was killed"
    prof-synth -o job --job 2020 --steps 1 >/dev/null
    assert_equal "$(verdict 0 job)" whole
}
