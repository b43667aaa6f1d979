# communication.json and communication_matrix.json in the PyTorch profiler's layout.
load helpers

# op NUMBER NAME STEP BYTES NS: an op that sends BYTES to rank 1 in NS, after waiting 1 us.
op() {
    jq -nc --argjson n "$1" --arg name "$2" --argjson step "$3" --argjson bytes "$4" --argjson ns "$5" '
        {device: 0, op: $n} as $id | ($n * 1000000) as $t |
        {kind: "comm_op", start_ns: $t, duration_ns: ($ns + 1000), $name, group: "g", group_id: "77",
         tasks: 2, iteration: $step} + $id,
        ({start_ns: $t, duration_ns: 1000, name: "Notify_Wait"},
         {start_ns: ($t + 1000), duration_ns: $ns, name: "Memcpy", size_bytes: $bytes, link: "HCCS",
          transport: "SDMA", src: 0, dst: 1} | {kind: "comm_task", plane: 0} + $id + .)
    ' | jq -c 'del(.. | nulls)'
}

@test "ops are split by step and by p2p, and each half has its total" {
    {
        echo '{"kind":"iteration","start_ns":0,"duration_ns":1,"iteration":3,"source":"step"}'
        echo '{"kind":"iteration","start_ns":0,"duration_ns":1,"iteration":1,"source":"model"}'
        op 1 hcom_allReduce__077_0_1 4 2000000 100000
        op 2 hcom_send__077_1_1 4 1000000 100000
        op 3 hcom_allReduce__077_2_1 4 2000000 200000
        op 4 hcom_allGather__077_3_1 5 1000000 100000
        op 5 hcom_allGather__077_4_1 null 1000000 100000
    } >in
    refuses 0 "1 communication op(s) are outside all steps" prof-comm --torch-layout -o out in
    assert_equal "$(jq -c 'map_values(map_values(keys_unsorted | map(sub("__077"; ""))))' out/communication.json)" \
        '{"step3":{"p2p":[],"collective":[]},"step4":{"p2p":["hcom_send_1_1@77","Total Op Info"],"collective":["hcom_allReduce_0_1@77","hcom_allReduce_2_1@77","Total Op Info"]},"step5":{"p2p":[],"collective":["hcom_allGather_3_1@77","Total Op Info"]}}'
    assert_equal "$(jq -c '.step4.collective["Total Op Info"] | [.["Communication Time Info"][], .["Communication Bandwidth Info"].HCCS[]]' out/communication.json)" \
        '[0.302,0.3,0.002,0.002,0,0.0066,0.0066,0.3,4,{"2.0":[2,0.3]}]'
    assert_equal "$(jq -c keys out/communication_matrix.json)" '["step4","step5"]'
}

@test "the matrix ranks the ops of each link by bandwidth" {
    local n=0 ns
    for ns in 400000 100000 500000 200000 250000; do
        n=$((n + 1))
        op $n "hcom_reduceScatter__077_${n}_1" null 1000000 $ns
    done >in
    prof-comm --torch-layout -o out in
    assert_equal "$(jq -r '.step.collective | to_entries[] | "\(.key) \(.value["0-1"] | "\(.["Bandwidth(GB/s)"]) \(.["Op Name"])")"' out/communication_matrix.json)" \
        "reduce-top1@77 10 hcom_reduceScatter__077_2_1
reduce-middle@77 4 hcom_reduceScatter__077_5_1
reduce-bottom1@77 2 hcom_reduceScatter__077_3_1
reduce-total@77 3.4483 null
reduce-bottom2@77 2.5 hcom_reduceScatter__077_1_1
reduce-bottom3@77 4 hcom_reduceScatter__077_5_1"
}

@test "with one step, every op belongs to it" {
    { op 1 hcom_broadcast__077_0_1 null 8 100 && op 2 hcom_broadcast__077_1_1 9 8 100; } >in
    prof-comm --torch-layout -o out in
    assert_equal "$(jq -c 'map_values(.collective | length)' out/communication.json)" '{"step9":3}'
}

@test "the layout needs a folder and one capture" {
    refuses 2 "needs -o" prof-comm --torch-layout
    refuses 1 "only one capture" prof-comm --torch-layout -o out "$(sample)" "$(sample --steps 2)"
}

@test "the hashes of groups are taken from the export, whose timeline has only their names" {
    local flags=(--ranks 2 --steps 1 --layers 1) rank=a_ascend_pt/ASCEND_PROFILER_OUTPUT captures
    mapfile -t captures <<<"$(sample "${flags[@]}")"
    prof-comm --torch-layout -o $rank "${captures[0]}"
    prof-tojson --torch-layout -o $rank/trace_view.json "${captures[0]}"
    prof-comm --torch-layout -o again a_ascend_pt
    local keys='map(.collective | keys) | flatten'
    assert_equal "$(jq -c "$keys" again/communication.json)" "$(jq -c "$keys" $rank/communication.json)"
    jq -e "$keys | any(test(\"@[0-9]{10}\"))" again/communication.json
}

@test "both files of a real job are the vendor's" {
    need_corpus
    local job=$SHARED/corpus/exports/torch-ranks file
    prof-torch -o out "$job"
    for file in rank{0,1}_ascend_pt/ASCEND_PROFILER_OUTPUT/communication{,_matrix}.json; do
        assert_equal "$(jq -c --slurpfile ours "out/$file" '
            def leaves: [paths(type != "object" and type != "array" or length == 0)] | sort;
            . as $theirs | (leaves == ($ours[0] | leaves)),
            (leaves[] as $path | [($theirs, $ours[0]) | getpath($path)] |
             select(.[0] != .[1] and (.[0] - .[1] | fabs) > ([1.1e-4, ([.[0] * 2e-4, 0.3] | min)] | max)) | $path)' \
            "$job/$file")" true
    done
}
