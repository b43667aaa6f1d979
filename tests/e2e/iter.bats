#!/usr/bin/env bats
# prof-iter, and msprof's step_trace.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

# marks TIME:POINT[:FIELDS]...
marks() {
    local time point fields
    for mark; do
        IFS=: read -r time point fields <<<"$mark"
        printf '{"kind":"mark","device":0,"start_ns":%s,"point":"%s"%s}\n' \
            "$time" "$point" "${fields:+,$fields}"
    done
}

# fields KIND JQ-EXPRESSION: for each record of the kind, on one line.
fields() {
    jq -sc "map(select(.kind == \"$1\") | $2)"
}

# ops NAME...: one every 10 ns.
ops() {
    local time=0
    for name; do
        printf '{"kind":"task","device":0,"name":"%s","start_ns":%d,"duration_ns":5}\n' \
            "$name" $((time += 10))
    done
}

@test "without start marks, an iteration lasts from the previous end" {
    {
        marks 10:forward 30:backward 35:iteration_end 42:forward 60:backward 70:iteration_end
        printf '{"kind":"task","device":0,"start_ns":%d}\n' 5 35 36 71
    } | prof-iter -j >out
    assert_equal "$(fields iteration '[.time_ns, .fp_bp_ns, .refresh_ns, .data_aug_ns]' <out)" \
        '[[25,20,5,null],[35,18,10,7]]'
    assert_equal "$(fields task .iteration <out)" '[1,2,2,null]'
}

@test "overlapping reduces pair by tag, and widen step_trace" {
    marks 1000:model_start 2000:reduce_start:'"tag":10000' 3000:reduce_start:'"tag":10002' \
        4000:reduce_end:'"tag":10001' 9000:reduce_end:'"tag":10003' 10000:model_end \
        11000:model_start 12000:model_end | prof-iter >out
    assert_equal "$(prof-slice -j out | fields reduce .duration_ns)" '[2000,6000]'
    assert_equal "$(prof-csv -t step_trace out | cut -d, -f2,6,11- | tr -d '\t')" \
        "Iteration ID,Iteration Time(us),Reduce Start(us),Reduce Duration(us),Reduce Start(us),Reduce Duration(us)
1,9,2.000,2,3.000,6
2,1,N/A,N/A,N/A,N/A"
    assert_equal "$(prof-tojson out | jq -c 'map(select(.ph == "X").name) | sort')" \
        '["Iteration 1","Iteration 2","Reduce_1_0","Reduce_1_1"]'
}

@test "models count apart, and a call gets the iteration that it launches" {
    {
        marks 10:model_start:'"model":1' 20:model_end:'"model":1' 30:model_start:'"model":1' \
            35:model_start:'"model":2' 45:model_end:'"model":2' 50:model_end:'"model":1'
        printf '{"kind":"task","device":0,"start_ns":40,"model":%d}\n' 1 2
        printf '{"kind":"call","start_ns":%d}\n' 5 46 51
    } >in
    assert_equal "$(prof-iter -j in | fields task '[.model, .iteration]')" '[[1,2],[2,1]]'
    assert_equal "$(prof-iter -j in | fields call '[.model, .iteration]')" '[[1,1],[1,2],[null,null]]'
    assert_equal "$(prof-iter -j --model 2 in | fields iteration .model)" '[2]'
}

@test "a late task of a model that never runs again holds nothing back" {
    {
        marks 10:model_start:'"model":1' 20:model_end:'"model":1'
        echo '{"kind":"task","device":0,"start_ns":25,"model":1}'
        echo '{"kind":"watermark","time_ns":30}'
    } | prof-iter -j >out
    assert_equal "$(fields watermark .time_ns <out)" '[30]'
}

@test "steps keep their numbers, and win over the models within them" {
    {
        marks 10:step_start:'"index":7' 11:model_start:'"model":1' 19:model_end:'"model":1' \
            20:step_end:'"index":7'
        echo '{"kind":"task","device":0,"start_ns":15,"model":1}'
    } | prof-iter -j >out
    assert_equal "$(fields iteration '[.model, .iteration]' <out)" '[[null,7],[1,1]]'
    assert_equal "$(fields task .iteration <out)" '[7]'
}

@test "pipelined iterations keep their own passes" {
    marks 10:forward 20:backward 25:forward 30:iteration_end 40:backward 50:iteration_end |
        prof-iter -j >out
    assert_equal "$(fields iteration '[.fp_start_ns, .bp_end_ns, .time_ns]' <out)" \
        '[[10,20,20],[25,40,20]]'
}

@test "a lost end costs one iteration, and is told" {
    marks 10:forward 20:backward 30:forward 40:backward 50:iteration_end >in
    refuses 0 '1 iteration(s) have no end mark' prof-iter -j in
    assert_equal "$(fields iteration .fp_start_ns <<<"$output")" '[30]'
}

@test "a capture without marks goes on, with a note" {
    prof-decode "$(sample --steps 1 --marks none)" | prof-hwts >in
    refuses 0 'has no step marks' prof-iter -j in
    assert_equal "$(fields task . <<<"$output")" "$(prof-slice -j in | fields task .)"
    run -0 --separate-stderr prof-iter -q -j in
    assert_equal "$stderr" ""
}

@test "raw and joined streams give the same iterations, and twice changes nothing" {
    prof-decode "$(sample --steps 2)" >raw
    prof-hwts raw | prof-iter >once
    local expected
    expected=$(prof-slice -j once | fields iteration .)
    assert_contains "$expected" '"iteration":2'
    assert_equal "$(prof-iter -j raw | fields iteration .)" "$expected"
    prof-iter once | cmp - once
    assert_equal "$(prof-iter raw | prof-hwts | prof-iter -j | fields task .)" \
        "$(prof-slice -j once | fields task .)"
}

@test "an anchor opens each iteration" {
    ops warm A b A b c >in
    prof-iter -j --anchor A in >out
    assert_equal "$(fields iteration '[.start_ns, .time_ns]' <out)" '[[20,20],[40,25]]'
    assert_equal "$(fields task .iteration <out)" '[null,1,1,2,2,2]'
    refuses 1 "no task has the name or op type 'Z'" prof-iter --anchor Z in
    refuses 2 'exclude one another' prof-iter --anchor A --auto in
    prof-decode "$(sample --steps 2)" >raw
    refuses 1 'add prof-hwts' prof-iter -j --auto raw
}

@test "at level 0, an anchor is also the type that a name ends in" {
    ops {,}{aclnnEmbedding_GatherV2AiCore_GatherV2,aclnnAdd_AddAiCore_Add} >in
    assert_equal "$(prof-iter -j --anchor GatherV2 in | fields task .iteration)" '[1,1,2,2]'
}

@test "--auto takes the step and not the layer, and leaves the warm-up out" {
    ops warm up {,,}{a,b,a,b,a,b,a,loss} >in
    refuses 0 '3 iterations, with a period of 8 op(s)' prof-iter -j --auto in
    assert_equal "$(fields task .iteration <<<"$output" | tr -d ,)" '[nullnull111111112222222233333333]'
}

@test "--auto finds a step in which no op is alone of its name" {
    ops {,,,,,}{a,a,b,b,a,b,b,b,a,a,a} >in
    refuses 0 '6 iterations, with a period of 11 op(s)' prof-iter -j --auto in
}

@test "--auto says when nothing repeats" {
    ops a b c a d e b f g c h >in
    refuses 0 'have no repeating period' prof-iter -j --auto in
    assert_equal "$(fields iteration . <<<"$output")" '[]'
}

@test "--auto agrees with the marks of a run on several streams" {
    prof-decode "$(sample --steps 4 --streams 3)" | prof-hwts >in
    assert_equal "$(prof-iter -j --auto in | fields task 'select(.is_op).iteration')" \
        "$(prof-iter -j in | fields task 'select(.is_op).iteration')"
}

@test "--auto finds the three steps of a real LLM run" {
    need_corpus
    prof-decode "$SHARED/corpus/real/fast-qwen" | prof-hwts | prof-iter -j --auto >out
    assert_equal "$(fields task 'select(.is_op).iteration' <out | jq -c 'group_by(.) | map([.[0], length])')" \
        '[[1,1319],[2,1319],[3,1319]]'
}

@test "iterations pass through without a temporary file" {
    prof-decode "$(sample --graph static --steps 12000 --metrics none)" | prof-hwts >in
    for rule in --quiet --anchor=TopK; do
        TMPDIR=/nonexistent prof-iter "$rule" in | prof-slice -j --iteration 9000 >out
        assert_equal "$(fields task 'select(.is_op).iteration' <out)" '[9000,9000,9000]'
    done
}

@test "a selection that cannot be met says why" {
    prof-decode "$(sample)" | prof-iter | prof-hwts >early
    refuses 1 "add prof-iter after prof-hwts" prof-slice -i 2 early
    prof-iter early >stamped
    prof-slice -i 2 stamped | prof-csv -t op_summary | grep -q MatMul
    refuses 1 "no iteration 2 of that model" prof-slice -i 2 --model 7 stamped
    refuses 0 "matches no device" prof-slice --device 7 stamped
}
