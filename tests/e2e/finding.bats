#!/usr/bin/env bats
# Which captures the operands lead to, each once; and what is said of files that are none.

load helpers

# The names of the captures that are read; messages go to ./err.
names() {
    prof-decode -j "$@" 2>err | jq -r 'select(.kind == "capture").name' | paste -sd ' '
}

# table FILE START
table() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' 'Name,Type,Accelerator Core,Start Time(us),Duration(us)' \
        "Add,Add,AI_CORE,170000000000$2.123,10.0" >"$1"
}

@test "links, parents, parts and repeated operands lead to a capture once" {
    mkdir runs
    cp -r "$(sample)" runs/run1
    local operands
    for operands in 'runs runs/run1' 'runs/run1 runs' 'runs/run1 ./runs/run1/' 'runs runs' \
        'runs/run1/device_0/data/stars_soc.data.0.slice_0 runs/run1'; do
        # shellcheck disable=SC2086 # several words
        assert_equal "$(names $operands)" run1
        assert_equal "$(grep -c 'skipped as\|is read once' err)" 1
    done
    ln -s run1 runs/latest
    cp -rs "$PWD/runs/run1" runs/soft
    cp -rl runs/run1 runs/z_hard
    tar -C runs -cf runs/run1.tar run1
    assert_equal "$(names runs runs/run1.tar)" run1
    assert_contains "$(<err)" "runs/latest: skipped as the same capture as runs/run1"
    cp -r runs/run1 runs/run2
    assert_equal "$(names runs)" "run1 run2"
}

@test "a copy or an archive of a capture under another name is read, with a warning" {
    mkdir runs
    cp -r "$(sample)" runs/a
    cp -r runs/a runs/b
    tar -C runs -czf PROF_1.tgz a
    tar -C runs -cf PROF_2.tar b
    tar -cf both.tar runs
    local same='has the same host, process, devices and start time'
    assert_equal "$(names runs PROF_1.tgz)" "a b a"
    assert_contains "$(<err)" "runs/a: a capture is counted 3 times: runs/b $same"
    refuses 0 "both.tar: a capture is counted 2 times: another in it $same" prof-decode -j both.tar
    refuses 0 "PROF_1.tgz: a capture is counted 2 times: PROF_2.tar $same" \
        prof-load -j -P 2 PROF_1.tgz PROF_2.tar
}

@test "captures that differ in their start, host or rank are not copies" {
    prof-synth --ranks 2 --steps 1 --layers 1 -o job
    cp -r "$(sample)" a
    cp -r a later
    cp -r a other_host
    sed -i -E 's/("collectionTimeBegin": *"[0-9]*)[0-9]{3}"/\1777"/' later/*/start_info*
    sed -i -E 's/("hostname": *")./\1_/' other_host/*/info.json*
    assert_equal "$(names a later other_host | wc -w)" 3
    assert_equal "$(<err)" ""
    assert_equal "$(names job | wc -w)" 2
    assert_equal "$(<err)" ""
}

@test "an export is passed over beside its source, be that raw data or an export" {
    table job/r0_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv 1000
    table job/kernel_details.csv 2000
    cp -r "$(sample)" job/run1
    local before
    before=$(names job)
    prof-export -o job/again job
    prof-export -o elsewhere job
    assert_equal "$(names job)" "$before"
    assert_equal "$(grep -c 'skipped as an export of' err)" 3
    assert_equal "$(names elsewhere job)" "$before"
    assert_equal "$(names job/run1 elsewhere/run1)" run1
}

@test "two runs whose ranks have the same name are both read" {
    table a/r0_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv 1000
    table b/r0_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv 2000
    assert_equal "$(names .)" "r0_ascend_pt r0_ascend_pt"
}

@test "--list gives paths that are read as just their captures" {
    table job/op_summary_slice_0_20260101000000.csv 1000
    table job/op_summary_slice_1_20260101000000.csv 2000
    table job/n_ascend_ms/ASCEND_PROFILER_OUTPUT/kernel_details.csv 3000
    cp -r "$(sample)" job/$'a\nb'
    tar -C job -czf job/PROF_packed.tar.gz n_ascend_ms
    prof-decode --list -0 job >list
    assert_equal "$(tr -cd '\0' <list | wc -c)" 4
    assert_equal "$(xargs -0 -n 1 prof-decode -j <list | grep -v '^{"kind":"\(begin\|end\)"' | md5sum)" \
        "$(prof-decode -j job | grep -v '^{"kind":"\(begin\|end\)"' | md5sum)"
    refuses 1 "add -0" prof-decode --list job
    mkdir empty
    refuses 1 "holds no capture" prof-decode --list empty
    refuses 2 "need --list" prof-decode -0 job
}

@test "prof-cluster finds what prof-decode finds, and a checksum is not a rank" {
    need_command parallel
    table job/n0_ascend_ms/ASCEND_PROFILER_OUTPUT/kernel_details.csv 1000
    table other/n1_ascend_ms/ASCEND_PROFILER_OUTPUT/kernel_details.csv 2000
    tar -C other -czf job/r1.tar.gz n1_ascend_ms
    md5sum job/r1.tar.gz >job/r1.tar.gz.md5
    ln -s n0_ascend_ms job/latest
    prof-cluster -o out job >by-folder.pp
    assert_equal "$(names by-folder.pp | tr ' ' '\n' | grep -v cluster | sort | xargs)" \
        "n0_ascend_ms n1_ascend_ms"
    prof-cluster -o out job/* | cmp - by-folder.pp
}

@test "a table that is not read is named, without a hint at --family" {
    mkdir tables
    printf 'Device_id,OP Type,Core Type,Count\n0,Add,AI_CORE,3\n' >tables/op_statistic_20260101000000.csv
    refuses 1 "is msprof's table op_statistic, which is not read" prof-decode tables/*
    refuses 1 "is msprof's table op_statistic, which is not read" prof-decode tables
    cp tables/* renamed
    run prof-decode renamed
    assert_contains "$output" "is a table without the columns of op_summary"
    [[ $output != *--family* ]]
    printf '\1\2\3' >raw
    refuses 1 "--family" prof-decode raw
}

@test "a simulator's folder is told which of its files can be read" {
    mkdir -p OPPROF_1/dump OPPROF_1/simulator/core0.veccore0
    echo '[]' | tee OPPROF_1/simulator/{,core0.veccore0/}trace.json
    refuses 1 "trace.json can be read; name OPPROF_1/simulator/trace.json" prof-decode OPPROF_1
    rm OPPROF_1/simulator/trace.json
    refuses 1 "name OPPROF_1/simulator/core0.veccore0/trace.json" prof-decode OPPROF_1
}
