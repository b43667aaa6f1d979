# Numbers at the ends of their range, as fuzzing found them. The sanitized build sees overflows.

load helpers

MOST=9223372036854775807

@test "the database's ids of communication ops stop at the end of their range" {
    need_command sqlite3
    for name in a b; do
        echo "{\"kind\":\"capture\",\"name\":\"$name\"}"
        echo "{\"kind\":\"comm_op\",\"start_ns\":1,\"duration_ns\":1,\"device\":0,\"op\":$MOST}"
    done | prof-db -o run.db
    assert_equal "$(sqlite3 run.db 'SELECT min(opId) FROM COMMUNICATION_OP')" $MOST
}

@test "a collection that ends long before its frequency was logged is still drawn" {
    prof-tojson --epoch >out.json <<END
{"kind":"capture","exporter":"python"}
{"kind":"device","device":0,"begin_ns":0,"end_ns":-$MOST,"shows_frequency":true}
{"kind":"frequency","start_ns":5,"device":0,"mhz":1800.0}
END
    assert_equal "$(jq 'map(select(.ph == "C")) | length' out.json)" 2
}
