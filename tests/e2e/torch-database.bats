# The PyTorch profiler's two databases.
load helpers

OUTPUTS=ASCEND_PROFILER_OUTPUT

generate() {
    prof-synth --torch 2025 --stacks --memory --gc --ranks 2 --steps 3 --layers 1 -o job >/dev/null
}

# The records of PyTorch's side, without the fields that the database has no column for.
torch_records() {
    prof-decode -j "$1" | jq -cS 'select(.kind | test("^(torch_(op|queue|memory|block)|python_call|gc_pause)$"))
        | del(.id, .parent_id, .action, .address, .modules, .flops, ._echo)
        | if .kind == "torch_memory" then del(.size_bytes, .thread)
          elif .kind == "torch_block" then del(.thread, .component) else . end' | sort
}

@test "the database reads back to the same records" {
    generate
    prof-torch -o out --type db job
    torch_records job/rank_1_ascend_pt >raw
    assert_equal "$(jq -r .kind raw | sort -u | wc -l)" 6
    torch_records out/rank_1_ascend_pt | diff raw -
    assert_equal "$(sqlite3 out/rank_1_ascend_pt/$OUTPUTS/ascend_pytorch_profiler_1.db \
        "select json_extract(value, '\$.hccl_world_group.group_rank') from META_DATA
         where name = 'parallel_group_info'; select count(*) from STEP_TIME")" $'1\n3'
}

@test "an op is linked to its launch and to its backward op" {
    cat >in <<'END'
{"kind":"torch_op","start_ns":10,"duration_ns":50,"name":"outer","thread":1,"sequence":4}
{"kind":"torch_op","start_ns":10,"duration_ns":20,"name":"inner","thread":1,"sequence":4}
{"kind":"torch_op","start_ns":90,"duration_ns":5,"name":"back","thread":2,"sequence":4,"is_backward":true}
{"kind":"call","start_ns":15,"duration_ns":1,"name":"launch","level":"node","thread":1,"connection":7}
{"kind":"call","start_ns":40,"duration_ns":1,"name":"launch","level":"node","thread":1,"connection":8}
END
    prof-db --torch-layout -o out.db in
    assert_equal "$(sqlite3 out.db 'select value, c.connectionId from PYTORCH_API a
        join CONNECTION_IDS c on c.id = a.connectionId join STRING_IDS s on s.id = a.name
        order by 1, 2' | xargs)" "back|1342177281 inner|7 outer|8 outer|1342177281"
    prof-db -o plain.db in
    assert_equal "$(sqlite3 plain.db '.tables PYTORCH%')" ""
}

@test "analysis.db has the figures of the text files" {
    generate
    prof-torch --type text,db job/rank_0_ascend_pt
    cd job/rank_0_ascend_pt/$OUTPUTS
    assert_equal "$(sqlite3 -csv analysis.db 'select * from StepTraceTime' | tr -d '\r')" \
        "$(tail -n +2 step_trace_time.csv)"
    assert_equal "$(sqlite3 analysis.db 'select step, elapse_time from CommAnalyzerTime')" \
        "$(jq -r 'to_entries[] | "\(.key)|\(.value.collective["Total Op Info"]["Communication Time Info"]["Elapse Time(ms)"])"' communication.json)"
}

@test "databases that stand in for a deleted FRAMEWORK are kept" {
    generate
    local folder=job/rank_0_ascend_pt
    prof-torch --type db $folder
    torch_records $folder >before
    rm $folder/FRAMEWORK/*
    for type in text db text; do
        prof-torch --type $type $folder
        rm -rf $folder/FRAMEWORK
    done
    ls $folder/$OUTPUTS/{analysis.db,ascend_pytorch_profiler_0.db}
    torch_records $folder | diff before -
}
