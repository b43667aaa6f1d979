#!/usr/bin/env bats
# Idle time that Python's garbage collector or a Python function explains.

load helpers

# call START_MS DURATION_MS NAME [THREAD]
call() {
    jq -nc --arg name "$3" "{kind: \"python_call\", start_ns: ($1 * 1e6), duration_ns: ($2 * 1e6),
        name: \$name, thread: ${4-1}}"
}

# Two ops of 1 ms, launched by thread 1. The device is idle from 2 ms to 22 ms.
ops() {
    for ms in 1 22; do
        echo "{\"kind\":\"task\",\"start_ns\":${ms}000000,\"duration_ns\":1000000,\"device\":0,\"stream\":1,\"name\":\"Add\",\"thread\":1,\"launch_ns\":${ms}000000}"
    done
}

causes() {
    prof-overlap -j | jq -r 'select(.kind == "idle_time") | "\(.detail) \(.time_ns / 1e6) \(.name)"'
}

@test "the innermost function of the user gets its time, and its caller the rest" {
    assert_equal "$({
        call 0 30 'main.py(3): train' && call 2 19 'log.py(1): flush' 2 &&
            call 3 15 'data.py(9): prepare' && call 4 12 '<built-in method sort of list object at 0x1f>' && ops
    } | causes)" 'python 12 data.py(9): prepare > <built-in method sort of list object>
python 8 main.py(3): train'
}

@test "a collection counts before the function that it interrupts" {
    assert_equal "$({
        call 0 30 'main.py(3): train' && echo '{"kind":"gc_pause","start_ns":5000000,"duration_ns":14000000}' && ops
    } | causes)" $'gc 14 null\npython 6 main.py(3): train'
}

@test "the budget and the finding name the function" {
    { call 0 30 'main.py(3): train' && call 2 20 'data.py(9): prepare' && ops; } | prof-overlap | prof-advise -j >advice
    assert_equal "$(jq -r 'select(.kind == "budget" and .part == "late_host") | "\(.time_ns) \(.detail)"' advice)" \
        '20000000 data.py(9): prepare'
    assert_equal "$(jq -r 'select(.rule == "late_host") | "\(.cause) \(.name)"' advice)" 'python data.py(9): prepare'
}
