# prof-db, read back by the sqlite3 shell.
load helpers

setup() {
    common_setup
    need_command sqlite3
}

derive() {
    prof-decode "$(sample)" | prof-hwts | prof-pmu | prof-overlap
}

@test "ops, calls and metrics are those of the stream" {
    derive >run
    prof-db -o run.db run
    prof-slice -j run >run.json
    local origin
    origin=$(jq -r 'select(.kind == "capture").origin' run.json)
    diff <(jq -r 'select(.kind == "task" and .is_op) |
            [.name, .start_ns, .duration_ns, .stream, .aic_total_cycles] | map(. // "") | join("|")' \
        run.json) <(sqlite3 run.db "select n.value, startNs - $origin, endNs - startNs, streamId,
            (select p.value from TASK_PMU_INFO p join STRING_IDS s on s.id = p.name
             where p.globalTaskId = TASK.globalTaskId and s.value = 'aic_total_cycles')
            from COMPUTE_TASK_INFO join TASK using (globalTaskId) join STRING_IDS n on n.id = name
            order by globalTaskId")
    assert_equal "$(sqlite3 run.db 'select count(*) from CANN_API')" "$(grep -c '"kind":"call"' run.json)"
    assert_equal "$(sqlite3 run.db 'select distinct value from COMPUTE_TASK_INFO join TASK using (globalTaskId)
        join CANN_API c using (connectionId) join STRING_IDS on id = c.name')" launch
    assert_equal "$(sqlite3 run.db "select value from META_DATA where name = 'SCHEMA_VERSION'")" 1.2.0
    assert_equal "$(sqlite3 run.db 'pragma integrity_check')" ok
}

@test "prof-export writes it beside the output folder" {
    prof-export -o out "$(sample)"
    local files=(out/PROF_*/msprof_??????????????.db)
    derive | prof-db >piped.db
    assert_equal "$(sqlite3 "${files[0]}" 'select * from TASK' | wc -l)" \
        "$(sqlite3 piped.db 'select * from TASK' | wc -l)"
}

@test "names stay text, and each is kept once however many there are" {
    jq -nc '{kind: "task", start_ns: 0, name: "x'\''); drop table TASK; -- é"}' >in
    for _ in 1 2; do
        seq -f '{"kind":"call","start_ns":1,"name":"n%.0f"}' 400000 >>in
    done
    prof-db -o run.db in
    assert_equal "$(sqlite3 run.db 'select value from COMPUTE_TASK_INFO join STRING_IDS on id = name')" \
        "x'); drop table TASK; -- é"
    assert_equal "$(sqlite3 run.db "select count(*) from STRING_IDS where value glob 'n[0-9]*'")" 400000
    assert_equal "$(sqlite3 run.db "select count(*) from CANN_API join STRING_IDS on id = name
        where value = 'n399999'")" 2
}

@test "two captures in one file keep their calls apart" {
    derive >run
    prof-db -o one.db run
    prof-db -o two.db run run
    local joined='select count(*) from TASK join CANN_API using (connectionId)'
    assert_equal "$(sqlite3 two.db "$joined")" "$((2 * $(sqlite3 one.db "$joined")))"
}

@test "a failure leaves the earlier file" {
    derive >run
    echo earlier >run.db
    head -c 30000 run >torn
    refuses 1 "torn" prof-db -o run.db torn
    prof-decode "$(sample)" >raw
    refuses 1 "add prof-hwts" prof-db -o run.db raw
    refuses 1 "run.db: cannot write" bash -c 'ulimit -f 20; prof-db -o run.db run'
    assert_equal "$(<run.db)" earlier
    assert_equal "$(find . -name '.profpipe*')" ""
}

@test "calls that share a connection number are not dropped in silence" {
    printf '{"kind":"call","start_ns":%d,"connection":7}\n' 1 2 >in
    refuses 0 "1 rows of CANN_API repeat the key" prof-db -o run.db in
}

@test "an export's levels and modules keep names that today's CANN lacks" {
    prof-db -o old.db <<'END'
{"kind":"capture","name":"old","source":"trace_view.json"}
{"kind":"task","start_ns":1,"duration_ns":1,"device":0,"stream":1,"task":1}
{"kind":"call","start_ns":1,"duration_ns":1,"name":"a","level":"hccl"}
{"kind":"call","start_ns":2,"duration_ns":1,"name":"b","level":"other"}
{"kind":"module_memory","start_ns":1,"device":0,"module":"AML","reserved_bytes":1}
{"kind":"module_memory","start_ns":2,"device":0,"module":"IDEDH","module_id":2,"reserved_bytes":1}
{"kind":"module_memory","start_ns":3,"device":0,"module":"HCCL","module_id":3,"reserved_bytes":1}
{"kind":"module_memory","start_ns":4,"device":0,"module":"AML","reserved_bytes":1}
END
    prof-decode -j old.db >records
    assert_equal "$(jq -r 'select(.kind == "call").level' records | xargs)" "communication other"
    assert_equal "$(jq -r 'select(.kind == "module_memory").module' records | xargs)" "AML IDEDH HCCL AML"
}
