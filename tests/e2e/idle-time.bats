# Why a device is idle: idle_time records, the correction of clocks, and the advice from them.
load helpers

# Times are in microseconds.
# op NAME START DURATION [LAUNCH [MORE FIELDS]]
op() {
    echo "{\"kind\":\"task\",\"device\":0,\"stream\":1,\"thread\":1,\"name\":\"$1\"," \
        "\"start_ns\":$(($2 * 1000)),\"duration_ns\":$(($3 * 1000))${4:+,\"launch_ns\":$((${4:-0} * 1000))}${5:+,$5}}"
}

# host KIND NAME START DURATION [THREAD [MORE FIELDS]]
host() {
    echo "{\"kind\":\"$1\",\"name\":\"$2\",\"start_ns\":$(($3 * 1000))," \
        "\"duration_ns\":$(($4 * 1000)),\"thread\":${5:-1}${6:+,$6}}"
}

parts() {
    prof-overlap -j | jq -r 'select(.kind == "idle_time") |
        "\(.part):\(.detail)\(if .name then ":" + .name else "" end)=\(.time_ns / 1000)"' | sort | xargs
}

# advice FILTER [PATH]
advice() {
    prof-advise -sj "${@:2}" | jq -sc "map(select(.kind == \"advice\")) | $1"
}

# The steps whose idle_time records do not add up to idle_ns.
inexact_steps() {
    jq -sc 'map(select(.kind == "breakdown" or .kind == "idle_time")) | group_by([.rank, .device, .iteration]) |
        map(select((map(.idle_ns // -.time_ns) | add) != 0) | .[0].iteration)'
}

@test "the parts add up to the idle time of each step, also after a second run" {
    local flags
    for flags in '' '--devices 2 --streams 3' '--graph acl' '--ranks 2' '--stall --compile-pause --clock-lag 40'; do
        # shellcheck disable=SC2086
        rm -rf run && prof-synth -o run --steps 3 --layers 1 $flags >/dev/null
        prof-load -qj run >once
        grep -q '"kind":"idle_time"' once
        assert_equal "$(inexact_steps <once)" '[]'
        assert_equal "$(prof-overlap --min-gap 1s -j once | grep '"kind":"idle_time"')" "$(grep '"kind":"idle_time"' once)"
    done
}

@test "a launch early in a long gap does not make it the host's" {
    { op a 0 100 0 && op a 10100 100 103; } >in
    assert_equal "$(parts <in)" "device_stall:stall=9997 late_host:dispatch=3"
    assert_equal "$(prof-overlap -j in | jq -r '.cause // empty')" device
}

@test "time after the launch goes to copies, waits and the device" {
    {
        op a 0 100 0
        op copy 100 300 0 '"is_op":false,"runtime_type":"MEMCPY_ASYNC"'
        op a 402 98 0
        op wait 500 200 0 '"is_op":false,"runtime_type":"EVENT_WAIT"'
        op a 700 100 0
        op a 850 10
    } >in
    assert_equal "$(parts <in)" \
        "copy:copy_task=300 device_stall:between_ops=2 synchronization:stream_wait=200 unknown:no_launch_time=50"
}

@test "an op of a graph is launched with its graph" {
    {
        op a 100 100 0 '"model":4'
        op run 5005 0 5000 '"is_op":false,"runtime_type":"MODEL_EXECUTE"'
        op a 5010 100 0 '"model":4'
    } >in
    assert_equal "$(parts <in)" "late_host:untraced=4810"
    assert_equal "$(grep -v MODEL_EXECUTE in | parts)" "unknown:no_launch_time=4810"
}

@test "the host's time goes to what its launching threads do, the most specific first" {
    {
        op a 0 100 0 && op a 10100 100 10090
        host torch_op 'enumerate(DataLoader)#next' 100 4000
        host torch_op aten::item 200 500
        host torch_op 'Optimizer.step#SGD.step' 4100 3000
        host call aclopCompileAndExecute 5000 1000 2
        host call aclrtSynchronizeEvent 7000 3000 3 # this thread launches nothing
        host torch_op aten::to 7100 2000
        host call aclrtMemcpy 7200 1800
    } >in
    assert_equal "$(parts <in)" "late_host:compilation:aclopCompileAndExecute=1000 \
late_host:data_loader:enumerate(DataLoader)#next=4000 late_host:dispatch:aten::to=200 \
late_host:optimizer:Optimizer.step#SGD.step=2000 late_host:untraced=1000 synchronization:blocking_copy:aten::to=1800"
}

@test "a synchronization also costs the lead that the host lost in it" {
    { op a 0 1000 0 && op a 1800 100 1790 && host torch_op aten::item 500 550; } >in
    assert_equal "$(parts <in)" "late_host:dispatch=250 synchronization:synchronize:aten::item=550"
    assert_equal "$(prof-overlap in | advice '.[0] | [.rule, .cause, .name, .part, .stake_ns]')" \
        '["late_host","synchronize","aten::item","synchronization",550000]'
}

@test "work that waits in the task queue is the queue's" {
    {
        op a 0 100 0 && op a 3100 100 3090
        host torch_queue Conv2D 90 10 1 '"is_dequeue":false,"correlation":7'
        host torch_queue Conv2D 3000 100 2 '"is_dequeue":true,"correlation":7'
    } >in
    assert_equal "$(parts <in)" "late_host:task_queue:Conv2D=3000"
}

@test "dispatch states the launches a second that would be needed" {
    local i
    for i in {0..99}; do op a $((i * 100)) $((i < 99 ? 20 : 100)) $((i * 100 - 5)); done >in
    assert_contains "$(prof-overlap in | advice '.[0].text')" "launches 10000 ops a second, and 48077 would"
}

@test "a step has few records, however many names there are" {
    local i
    for i in {0..49}; do
        op a $((i * 1000)) 100 $((i * 1000)) && host torch_op "Optimizer.step#$i" $((i * 1000 + 100)) 900
    done >in
    assert_equal "$(parts <in | wc -w)" 5
    assert_equal "$(prof-overlap -j in | inexact_steps)" '[]'
}

@test "a pause before a first launch is one-time, unless it comes again" {
    { op a 0 100 0 && op b 90100 100 90090; } >in
    assert_equal "$(parts <in)" "one_time_pause:untraced=90000"
    op b 170200 100 170190 >>in
    assert_equal "$(parts <in)" "late_host:untraced=80000 late_host:untraced=90000"
}

@test "a stall comes first in the advice" {
    prof-synth -o run --steps 3 --layers 1 --stall >/dev/null
    assert_equal "$(advice '.[0] | [.rule, .count, (.stake_ns / 1e6 | round)]' run)" '["device_stall",1,100]'
}

@test "a one-time pause hides no other finding, and an idle chip is not a hot one" {
    prof-synth -o plain --steps 3 --layers 1 >/dev/null
    prof-synth -o run --steps 3 --layers 1 --compile-pause >/dev/null
    assert_equal "$(advice '.[0] | [.rule, .count, (.stake_ns / 1e8 | round)]' run)" '["one_time_pause",1,20]'
    local others='map(select(.stake_ns and .rule != "one_time_pause") | .rule) | unique'
    assert_equal "$(advice "$others" run)" "$(advice "$others" plain)"
}

@test "a summary has each finding about idle time once" {
    prof-synth -o run --steps 3 --layers 1 --stall >/dev/null
    local stall='map(select(.rule == "device_stall") | [.stake_ns, .devices])'
    assert_equal "$(prof-advise run | prof-comm -qs | advice "$stall")" "$(advice "$stall" run)"
    assert_equal "$(prof-load -q run | prof-comm -qs | advice "$stall")" "$(advice "$stall" run)"
}

@test "clocks that disagree are corrected, and others are not" {
    prof-synth -o plain --steps 3 --layers 1 >/dev/null
    assert_equal "$(prof-load -qj plain | jq -c 'select(.kind == "latency_offset" or
        (.kind == "task" and .launch_ns and .latency_ns != .start_ns - .launch_ns))')" ''
    prof-synth -o run --steps 3 --layers 1 --clock-lag 150 >/dev/null
    prof-load -qj run >lagging
    jq -se 'map(select(.kind == "task") | .latency_ns // empty) | min == 0' lagging
    jq -se 'map(.offset_ns // empty) | length == 1 and .[0] > 120000 and .[0] <= 150000' lagging
    assert_contains "$(advice 'map(.rule)' lagging)" info_latency_offset
}

@test "one wrong launch time does not change the latency of other tasks" {
    { op a 0 1 9000 && op a 100 1 90; } >in
    assert_equal "$(prof-overlap --latency -j in | jq 'select(.kind == "task").latency_ns' | xargs)" "0 10000"
}

@test "real runs get their own cause first" {
    need_corpus
    local corpus=$SHARED/corpus
    assert_equal "$(advice '.[0] | [.rule, (.stake_ns / 1e4 | round)]' "$corpus/sweep/add/torch_b32")" '["device_stall",9976]'
    assert_equal "$(advice '.[0] | [.rule, .cause]' "$corpus/exports/torch-host-bound")" '["late_host","dispatch"]'
    assert_equal "$(advice '[.[0].rule, any(.rule == "frequency_drop")]' "$corpus/real/fla-gdr")" '["one_time_pause",false]'
}

@test "clocks that drift apart in a long run make no stall" {
    { op a 10 100 0 && op a 20000000 100 19999500 && op a 20000400 100 19999900; } >in
    assert_equal "$(parts <in)" "late_host:untraced=19999890 unknown:no_launch_time=300"
}

@test "another kernel of a known op has its own first launch" {
    { op a 0 100 0 '"kernel":"half"' && op a 90100 100 90090 '"kernel":"float"'; } >in
    assert_equal "$(parts <in)" "one_time_pause:untraced=90000"
}

@test "copies that no op hides are a finding" {
    { op a 0 100 0 && op c 100 800 0 '"is_op":false,"runtime_type":"MEMCPY_ASYNC"' && op a 900 100 0; } >in
    assert_equal "$(prof-overlap in | advice '.[0] | [.rule, .stake_ns]')" '["exposed_copy",800000]'
}

@test "the pauses of a real run do not hide its kernel findings" {
    need_corpus
    rules=$(prof-advise -s "$SHARED/corpus/real/fla-gdr/capture" | prof-csv -k advice -f rule,name)
    assert_equal "$(sed -n '2s/,.*//p' <<<"$rules")" one_time_pause
    assert_contains "$rules" scalar_bound,ChunkGatedDeltaRuleFwdH
    [[ $rules != *frequency_drop* ]]
}
