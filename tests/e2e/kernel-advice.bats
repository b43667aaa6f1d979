# prof-advise: the findings on kernels.
# shellcheck disable=SC2016,SC2154 # jq's variables; bats sets stderr
load helpers

# found RULE FILTER [INPUT]
found() {
    prof-advise -sj "${@:3}" 2>/dev/null | jq -c --arg rule "$1" "select(.rule == \$rule) | $2" | xargs -r -d '\n'
}

# op NAME STREAM START DURATION [MORE FIELDS]: the task id is the start.
op() {
    printf '{"kind":"task","device":0,"name":"%s","stream":%d,"task":%d,"start_ns":%d,"duration_ns":%d%s}\n' \
        "$1" "$2" "$3" "$3" "$4" "${5:+,$5}"
}

chip() {
    echo '{"kind":"capture","name":"x"}'
    echo '{"kind":"device","device":0,"core_mhz":2000,"aic_cores":20,"aiv_cores":40}'
}

CUBE='"task_type":"AI_CORE"' CPU='"task_type":"AI_CPU"'

@test "one block is found from its count, and from cycles where no count is stated" {
    prof-synth -o stated --cube-blocks 1 >/dev/null
    prof-synth -o hidden --cube-blocks 1 --level 0 --hide-blocks --metrics PipeUtilization >/dev/null
    prof-synth -o full --level 0 --hide-blocks --metrics PipeUtilization >/dev/null
    assert_contains "$(found few_blocks .text stated)" "has 1 block for"
    assert_contains "$(found few_blocks .text hidden)" "cycles show about 1 of"
    assert_equal "$(found few_blocks .name full)" ""
}

@test "few_blocks replaces the advice on pipes, and claims only the time that can be divided" {
    { chip && op mm 1 0 11500 "$CUBE"',"blocks":5,"aic_scalar_ratio":0.9'; } >in
    assert_equal "$(found few_blocks '[.stake_ns, .utilization]' in)" "[7500,0.25]"
    assert_equal "$(found scalar_bound .name in)" ""
    op mm 1 12000 11500 "$CUBE"',"blocks":5' >>in
    assert_equal "$(found few_blocks .stake_ns in)" $((7500 + 8625))
}

@test "few blocks are no fault in a short kernel, beside another kernel, or at a low frequency" {
    { chip && op tiny 1 0 1800 "$CUBE"',"blocks":1'; } >short
    { chip && op a 1 0 9000 "$CUBE"',"blocks":10' && op b 2 1 9000 "$CUBE"',"blocks":10'; } >beside
    { chip && op mm 1 10 100000 "$CUBE"',"aic_total_cycles":1600000'; } >fast
    { cat fast && echo '{"kind":"frequency","device":0,"start_ns":0,"mhz":800}'; } >slow
    assert_equal "$(found few_blocks .name short)$(found few_blocks .name beside)" ""
    assert_equal "$(found few_blocks .utilization fast)" 0.4
    assert_equal "$(found few_blocks .name slow)" ""
}

@test "an export without core counts is judged by the fewest cores of its kind of chip" {
    op Cast 1 0 90000 '"task_type":"AI_VECTOR_CORE","blocks":2,"aiv_total_cycles":300000' >in
    assert_contains "$(found few_blocks .text in)" "2 blocks for at least 40 vector cores"
}

@test "an executor beside its own kernel is no fallback" {
    prof-synth -o run --executor >/dev/null
    assert_equal "$(found info_executor '[.name, .count]' run)" '["PyPTO",5]'
    [[ $(found aicpu_fallback .name run) != *PyPTO* ]]
    { op k 1 0 9000 "$CPU" && op k 2 100 8000 '"task_type":"MIX_AIC","aic_scalar_ratio":0.98'; } >in
    assert_equal "$(found scalar_bound .name in)" ""
}

@test "a fallback claims only the time without a kernel, and names only the types that it has" {
    { op Sort 1 0 9000 "$CPU"',"input_dtypes":"FLOAT16"' && op mm 2 1000 6000 "$CUBE"; } >in
    assert_equal "$(found aicpu_fallback '[.stake_ns, .time_ns]' in)" "[3000,9000]"
    [[ $(found aicpu_fallback .remedy in) != *INT64* ]]
    assert_contains "$(op Sort 1 0 9 "$CPU"',"input_dtypes":"FLOAT;INT64"' | found aicpu_fallback .remedy)" INT64
    assert_contains "$(op Sort 1 0 9 "$CPU" | found aicpu_fallback .remedy)" "collect at level 1"
}

@test "a figure that cannot be true is a warning, and backs no finding" {
    {
        op mm 1 0 9000 "$CUBE"',"cube_utilization_pct":29467,"aic_mte2_ratio":0.9'
        op long 1 10000 900000 "$CPU"
        op next 1 20000 1000 "$CUBE"
        op ratio 1 990000 90000 "$CUBE"',"aic_mte2_ratio":70'
    } >in
    assert_equal "$(found input_impossible_figure '[.name, .cause]' in)" \
        '["long","overrun"] ["ratio","pipe_ratio"] ["mm","cube_utilization"]'
    assert_equal "$(prof-advise -sj in 2>err | jq -c 'select(.stake_ns)')" ""
    assert_contains "$(cat err)" "cube utilization of 29467"
}

@test "ops may overlap on different streams, and as subtasks of one task" {
    { op a 1 0 9000 && op b 2 10 10 && op c 1 20 10 | sed 's/"task":20/"task":0/'; } >in
    assert_equal "$(found input_impossible_figure .name in)" ""
}

@test "the real kernels get the verdicts of their authors" {
    need_corpus
    local real=$SHARED/corpus/real
    assert_equal "$(prof-advise -sj "$real/cannbot-matmul-big/capture" | jq -r 'select(.stake_ns).rule' | head -1)" few_blocks
    assert_equal "$(found aicpu_fallback .name "$real/cannbot-add-pypto/capture")" ""
    assert_equal "$(found input_impossible_figure .name "$real/s4-eye/capture")" '"Eye"'
}
