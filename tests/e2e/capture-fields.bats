# The fields of a capture are fields of its records, in every command that takes a field.

load helpers

setup() {
    common_setup
    cat >two <<'END'
{"kind":"capture","name":"a","rank":4}
{"kind":"device","device":0}
{"kind":"task","name":"Add","start_ns":0,"duration_ns":10,"is_op":true}
{"kind":"advice","rule":"own","rank":9}
{"kind":"advice","rule":"other"}
{"kind":"capture","name":"b","rank":2}
{"kind":"device","device":1}
{"kind":"task","name":"Mul","start_ns":0,"duration_ns":20,"is_op":true}
END
}

# More tasks than prof-csv holds before it writes its heading.
many_tasks() {
    seq 17000 | sed 's/.*/{"kind":"task","start_ns":&}/'
}

@test "prof-csv writes the capture and the rank of each record" {
    assert_equal "$(prof-csv -f capture,rank,kind,name two | xargs)" \
        'capture,rank,kind,name a,4,task,Add b,2,task,Mul'
    assert_equal "$(prof-csv -k device -f rank,device two | xargs)" 'rank,device 4,0 2,1'
    assert_equal "$(prof-csv -k advice -f rule,rank two | xargs)" 'rule,rank own,9 other,4'
    echo '{"kind":"task","name":"Sub"}' >bare
    assert_equal "$(prof-csv -f name,rank two bare | xargs)" 'name,rank Add,4 Mul,2 Sub,'
    many_tasks >>two
    assert_equal "$(prof-csv -f capture,rank two | uniq -c | xargs)" '1 capture,rank 1 a,4 17001 b,2'
}

@test "prof-csv writes no row for an unknown field, but finds one that appears late" {
    many_tasks >many
    refuses 1 "no field 'rnak'; they have start_ns" prof-csv -f start_ns,rnak many
    assert_equal "$output" ""
    echo '{"kind":"task","start_ns":17001,"late":7}' >>many
    assert_equal "$(prof-csv -f start_ns,late many | sed -n '2p;$p' | xargs)" '1, 17001,7'
}

@test "prof-stat, prof-sort, prof-slice and prof-diff take them too" {
    assert_equal "$(prof-stat --by capture,rank two | prof-csv -f capture,rank | sort | xargs)" \
        'a,4 b,2 capture,rank'
    assert_equal "$(prof-sort --across -k task rank two | prof-csv -f capture,rank | xargs)" \
        'capture,rank b,2 a,4'
    assert_equal "$(prof-slice -w 'rank == 2 && capture == "b"' two | prof-csv -f name | xargs)" \
        'name Mul'
    assert_equal "$(prof-diff -j --by capture,rank two two |
        jq -r 'select(.capture) | "\(.capture),\(.rank)"' | sort | xargs)" 'a,4 b,2'
}

@test "prof-tojson takes fields as prof-csv does" {
    assert_equal "$(prof-tojson -k op -f capture,rank two | jq -c .)" \
        '[{"capture":"a","rank":4},{"capture":"b","rank":2}]'
    refuses 2 "-f needs -k" prof-tojson -f rank two
}

@test "prof-sort writes no record of a single capture for an unknown field" {
    head -n 3 two >one
    refuses 1 "no field 'rnak'" prof-sort -j duration_ns rnak one
    [[ $output != *Add* ]]
}
