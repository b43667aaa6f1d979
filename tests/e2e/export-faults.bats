# Tables and databases that are damaged, or that state less than they might.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

# table START-HEADING START...: ops of 100 us on one stream. With 150 us between starts, the waits
# are right.
table() {
    local start
    echo "Stream ID,Op Name,Task Type,$1,Task Duration(us),Task Wait Time(us)"
    for start in "${@:2}"; do
        echo "5,conv,AI_CORE,$start,100.0,50.0"
    done
}

starts() {
    prof-decode "$1" | prof-csv -k task -f start_ns | tail -n +2 | xargs
}

iterations() {
    prof-decode "$1" | prof-hwts | prof-iter | prof-csv -k iteration -f model,iteration,time_ns |
        tail -n +2 | xargs
}

database() {
    prof-export -o out "$(sample --steps 2 --layers 1)"
    mv out/*/msprof_*.db run.db
}

@test "waits and durations settle the unit of a start" {
    table 'Task Start Time' 73000000000.28 73000000150.28 73000000300.28 >us.csv
    table 'Task Start Time' 73000000000 73000000300 73000000150 >whole-us.csv
    table 'Task Start Time' 73000000000000 73000000150000 73000000300000 >ns.csv
    table 'Task Start Time' 7300000000000 7300000015000 7300000030000 >ticks.csv
    table 'Task Start Time' 1700000000000{000,150,300}.281 >epoch-us.csv
    table 'Task Start Time' 1700000000000{000,150,300}281 >epoch-ns.csv
    cut -d, -f1-5 whole-us.csv >us-no-waits.csv
    cut -d, -f1-5 ns.csv >ns-no-waits.csv
    for file in *.csv; do
        assert_equal "$file $(starts "$file")" "$file 0 150000 300000"
    done
}

@test "the unit of a start holds past the rows that settled it" {
    table 'Task Start Time' $(seq 73000000000 150 73000300000) >us.csv
    table 'Task Start Time' $(seq 73000000000000 150000 73000300000000) >ns.csv
    assert_equal "$(starts us.csv)" "$(seq 0 150000 300000000 | xargs)"
    assert_equal "$(starts ns.csv)" "$(starts us.csv)"
}

@test "a start that fits no unit is refused" {
    table 'Task Start Time' 73000.00 73000.15 73000.30 >ms.csv
    refuses 1 "'Task Start Time' states no unit" prof-decode ms.csv
}

@test "a name that looks like a formula comes back without its guard" {
    table 'Task Start Time(us)' 1000 | sed 's/conv/=1+1/' >plain.csv
    prof-decode plain.csv | prof-csv -t op_summary >guarded.csv
    assert_contains "$(cat guarded.csv)" "'=1+1"
    assert_equal "$(prof-decode -j guarded.csv | jq -r 'select(.kind == "task").name')" =1+1
}

@test "a row of totals is no op" {
    { table 'Task Start Time(us)' 1000 1150 && echo ',,,2150,200,100'; } >total.csv
    refuses 3 'line 4: has no op name' prof-decode -j total.csv
}

@test "a lone start of 0 in a table is damage, not the origin" {
    table 'Task Start Time(us)' 1700000000000000.281 0 1700000000000150.281 >epoch.csv
    table 'Task Start Time' 0 1700000000000000281 1700000000000150281 >unitless.csv
    table 'Task Start Time(us)' 1700000000000000.281 17000 1700000000000150.281 >short.csv
    for file in *.csv; do
        refuses 3 "the task 'conv' starts at" prof-decode -j "$file"
        assert_equal "$(jq 'select(.kind == "task").start_ns' <<<"$output" | xargs)" '0 150000'
    done
    table 'Task Start Time(us)' 73000000000 0 73000000150 73000000300 >boot.csv
    refuses 3 'its timestamp was lost' prof-decode -j boot.csv
    table 'Task Start Time(us)' 0 150 300 450 >from-zero.csv
    run -0 starts from-zero.csv
    assert_equal "$output" '0 150000 300000 450000'
}

@test "a lone time of 0 in a database is damage, not the origin" {
    need_command sqlite3
    database
    origin() { jq -r 'select(.kind == "capture") | "\(.origin) \(.first_ns)"'; }
    for change in 'TASK SET startNs' 'TASK SET endNs' 'CANN_API SET startNs'; do
        cp run.db bad.db
        sqlite3 bad.db "UPDATE $change = 0 WHERE rowid = (SELECT max(rowid) FROM ${change%% *})"
        refuses 3 lost prof-decode -j bad.db
        assert_equal "$(origin <<<"$output")" "$(prof-decode -j run.db | origin)"
    done
}

@test "every hole of zeros in a table is told, and the rows after it are read" {
    table 'Task Start Time(us)' $(seq 1000 150 4000) | sed 's/conv/"co,nv"/' >clean.csv
    for block in $(seq 5 40); do
        cp clean.csv hole.csv
        dd if=/dev/zero of=hole.csv bs=21 seek="$block" count=1 conv=notrunc status=none
        refuses 3 'has a hole of zero bytes' prof-decode -j hole.csv
        (($(grep -c '"name":"co,nv"' <<<"$output") >= 19))
    done
    run -3 --separate-stderr prof-info hole.csv
    assert_contains "$output" damaged
}

@test "Infer ID gives the iterations of each model, under their own numbers" {
    cat >ops.csv <<'END'
Model ID,Infer ID,Op Name,Task Type,Task Start Time(us),Task Duration(us)
1,3,a,AI_CORE,1300,10
1,2,a,AI_CORE,1000,10
1,2,b,AI_CORE,1050,20
2,1,c,AI_CORE,1100,30
1,3,b,AI_CORE,1310,30
END
    assert_equal "$(iterations ops.csv)" '1,2,70000 2,1,30000 1,3,40000'
    sed -E '2,$s/^.,./4294967295,1/' ops.csv >single-ops.csv
    assert_equal "$(prof-decode -j single-ops.csv | jq -c 'select(.kind == "mark")')" ''
}

@test "step_trace gives the bounds of the iterations whose ops were exported" {
    mkdir export
    cat >export/op_summary_0_1_2.csv <<'END'
Model ID,Infer ID,Op Name,Task Type,Task Start Time(us),Task Duration(us)
1,2,a,AI_CORE,9001000,10
END
    cat >export/step_trace_0_1_2.csv <<'END'
Iteration ID,FP Start,BP End,Iteration End,Iteration Time(us),Model ID,Reduce Start,Reduce Duration(us)
1,N/A,N/A,9000900,400,1,9000800,20
2,N/A,N/A,9001400,450,1,9001200,18446744073709531.616
END
    assert_equal "$(iterations export)" 1,2,450000
}

@test "a database that is exported again keeps the name of its chip" {
    need_command sqlite3
    database
    prof-export -o again run.db
    assert_equal "$(sqlite3 again/*/msprof_*.db 'SELECT name FROM NPU_INFO')" Ascend910B
}

@test "shapes and types of PyTorch's ops are read right under either heading" {
    need_command sqlite3
    database
    sqlite3 run.db "CREATE TABLE CONNECTION_IDS (id, connectionId);
        INSERT INTO STRING_IDS VALUES (9001, 'aten::add'),
            (9002, 'float;' || char(13, 10) || 'Scalar'), (9003, '2,3;' || char(13, 10));
        CREATE TABLE PYTORCH_API (startNs, endNs, connectionId, name, type, inputDtypes, inputShapes);
        INSERT INTO PYTORCH_API SELECT min(startNs), max(endNs), -1, 9001, 50001, 9002, 9003 FROM TASK;
        INSERT INTO PYTORCH_API SELECT max(startNs), max(endNs), -1, 9001, 50001, 9003, 9002 FROM TASK"
    assert_equal "$(prof-decode run.db | prof-csv -k torch_op -f input_shapes,input_dtypes | tail -n +2)" \
        $'"2,3;",float;Scalar\n"2,3;",float;Scalar'
}
