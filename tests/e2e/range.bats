# prof-range.
load helpers

# range NAME START DURATION FIELDS
range() {
    echo "{\"kind\":\"user_range\",\"name\":\"$1\",\"start_ns\":$2,\"duration_ns\":$3,$4}"
}

# ranges_of [FLAG]...: the range of each task on stdin, or -.
ranges_of() {
    prof-range -j "$@" | jq -sr 'map(select(.kind == "task") | .range // "-") | join(" ")'
}

@test "a task gets the range around its launch, whenever it runs" {
    {
        range outer 0 100 '"thread":1'
        range first 0 20 '"thread":1'
        range elsewhere 10 500 '"thread":2'
        range second 50 20 '"thread":1'
        printf '{"kind":"task","start_ns":1000,"thread":1,"launch_ns":%d}\n' 60 0 20 100 19
    } >in
    assert_equal "$(ranges_of in)" "second first outer - first"
    assert_equal "$(ranges_of --outermost in)" "outer outer outer - outer"
    assert_equal "$(ranges_of -m '^(sec|out)' in)" "second outer outer - outer"
    prof-range in >once
    prof-range once | cmp - once
    refuses 1 "no 'user_range' ranges that match" prof-range -m nothing in
}

@test "PyTorch's thread, the stream and the process are asked in turn" {
    {
        range python 0 10 '"thread":1'
        range process 0 50 '"thread":2,"type":"start/end"'
        range device 100 10 '"device":0,"stream":3'
        echo '{"kind":"task","start_ns":100,"device":0,"stream":3,"torch_thread":1,"torch_op_ns":5}'
        echo '{"kind":"task","start_ns":101,"device":0,"stream":3,"thread":9,"launch_ns":20}'
        echo '{"kind":"task","start_ns":102,"device":0,"stream":4,"thread":9,"launch_ns":20}'
    } >in
    assert_equal "$(ranges_of in)" "python device process"
}

@test "ranges nested deeper than memory holds" {
    awk 'BEGIN {
        for (i = 0; i < 100000; i++)
            printf "{\"kind\":\"user_range\",\"name\":\"r%d\",\"thread\":1,\"start_ns\":%d,\"duration_ns\":%d}\n",
                i, i, 2 * (100000 - i)
        for (i = 1; i < 5; i++)
            printf "{\"kind\":\"task\",\"thread\":1,\"launch_ns\":%d}\n", i * 49999
    }' >in
    assert_equal "$(ranges_of in)" "r49999 r99998 r50002 r3"
}

@test "a queued communication op belongs to the range of its PyTorch op" {
    {
        range one 0 10 '"thread":1'
        range two 10 90 '"thread":1'
        echo '{"kind":"comm_op","start_ns":30,"duration_ns":5,"device":0,"thread":2,"call_ns":20,"torch_thread":1,"torch_op_ns":5}'
    } >in
    assert_equal "$(prof-range -j in | jq -r 'select(.kind == "comm_op").range')" one
    assert_equal "$(prof-iter -j --range . in | jq 'select(.kind == "comm_op").iteration')" 1
}
