# prof-overlap's breakdowns and gaps.
load helpers

# record KIND START DURATION [MORE FIELDS]
record() {
    echo "{\"kind\":\"$1\",\"device\":0,\"start_ns\":$2,\"duration_ns\":$3${4:+,$4}}"
}

# fields KIND FIELDS [FLAG]...: those fields of what prof-overlap makes of stdin.
fields() {
    prof-overlap -j "${@:3}" | jq -sc "map(select(.kind == \"$1\") | [$2])"
}

@test "a run without steps has one breakdown, from its first op to its last" {
    {
        echo '{"kind":"capture","rank":3}'
        record task 0 5 '"is_op":false'
        record task 10 20
        record task 15 5
        record task 70 10
        record comm_op 25 20 '"name":"hcom_receive_1"'
        record task 90 5 '"is_op":false'
    } >in
    assert_equal "$(fields breakdown '.rank, .iteration, .elapsed_ns, .compute_ns, .exposed_comm_ns,
        .idle_ns, .comm_ns, .overlapped_ns, .bubble_ns' <in)" "[[3,null,70,30,15,25,20,5,20]]"
}

@test "steps share out the time, and work outside them is in none" {
    {
        record iteration 100 100 '"iteration":1'
        record iteration 200 100 '"iteration":2'
        for start in 0 110 150 220 500; do record task $start 10; done
    } >in
    assert_equal "$(fields breakdown '.iteration, .compute_ns, .idle_ns, .preparing_ns' <in)" \
        "[[1,20,90,10],[2,10,0,20]]"
}

@test "an op's stamp outweighs its time" {
    {
        record iteration 0 10 '"iteration":1'
        record iteration 10 10 '"iteration":2'
        record task 5 20 '"iteration":1'
        record task 30 20 '"iteration":1'
        record task 55 20 '"iteration":2'
        record task 80 1 '"iteration":3'
    } >in
    assert_equal "$(fields breakdown '.iteration, .compute_ns, .idle_ns' <in)" \
        "[[1,40,5],[2,20,0],[3,1,0]]"
}

@test "each gap has its cause" {
    {
        record task 0 100 '"name":"a","stream":1'
        record task 200 100 '"name":"b","stream":1,"launch_ns":190'
        record task 250 140 '"is_op":false,"stream":2,"runtime_type":"EVENT_WAIT"'
        record task 400 100 '"name":"c","stream":2,"launch_ns":0'
        record comm_op 450 120
        record task 600 100 '"name":"d","stream":1,"launch_ns":590'
        record task 700 80 '"is_op":false,"stream":1,"runtime_type":"MEMCPY_ASYNC"'
        record task 800 100 '"name":"e","stream":1,"launch_ns":0'
        record task 900 100 '"is_op":false,"stream":2,"runtime_type":"EVENT_WAIT"'
        record task 1000 100 '"name":"f","stream":1,"launch_ns":0'
        record task 1200 100 '"name":"g"'
        record task 1349 100 '"name":"h"'
    } >in
    assert_equal "$(fields gap '.previous + .next, .cause' --min-gap 50 <in | tr -d '"')" \
        "[[ab,host],[bc,stream],[cd,communication],[de,copy],[ef,device],[fg,unknown]]"
    assert_equal "$(fields gap '.host_ns, .wait_ns, .comm_ns, .copy_ns' --min-gap 50 <in |
        jq -c '.[:4]')" "[[90,0,0,0],[0,90,0,0],[90,0,70,0],[0,0,0,80]]"
    refuses 2 "takes a time" prof-overlap --min-gap soon in
}

@test "--latency times each task from its launch, also after an earlier run" {
    { record task 100 1 '"launch_ns":70,"call_ns":60' && record task 200 1 '"call_ns":195' &&
        record task 300 1; } | prof-overlap >once
    assert_equal "$(fields task .latency_ns --latency <once)" "[[30],[5],[null]]"
    assert_equal "$(fields breakdown .compute_ns --latency <once)" "[[3]]"
}

@test "PyTorch's exports give their own step_trace_time.csv, but for its rounding" {
    need_corpus
    local folder
    for folder in "$SHARED"/corpus/exports/{torch-ranks,qwen}/*_ascend_pt; do
        prof-decode "$folder" | prof-hwts | prof-iter -q |
            fields breakdown '.compute_ns, .exposed_comm_ns, .overlapped_ns, .comm_ns, .idle_ns' >ours
        tail -n 1 "$folder/ASCEND_PROFILER_OUTPUT/step_trace_time.csv" |
            jq -Re --slurpfile ours ours '[(split(",")[-9:-4] | map(tonumber * 1000)), $ours[0][0]] |
                transpose | map(.[0] - .[1] | fabs) | max < 50'
    done
}

@test "the raw Qwen capture gives the figures of PyTorch's step_trace_time.csv" {
    need_corpus
    assert_equal "$(prof-decode "$SHARED/corpus/real/fast-qwen/capture" | prof-hwts |
        fields breakdown '.compute_ns, .exposed_comm_ns, .idle_ns, .elapsed_ns')" \
        "[[44875880,0,30068620,74944500]]"
}
