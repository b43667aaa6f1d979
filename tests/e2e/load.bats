# prof-load: the usual chain, its steps and its exit status.
# shellcheck disable=SC2016,SC2154 # for an inner shell; bats sets stderr
load helpers

sources() {
    prof-csv -k iteration -f source | sed 1d | uniq -c | xargs
}

# ops NAME...: a stream that does not say whether it has marks.
ops() {
    local name time=0
    for name; do
        printf '{"kind":"task","is_op":true,"name":"%s","device":0,"start_ns":%d,"duration_ns":5}\n' \
            "$name" $((time += 10))
    done
}

@test "it is the usual chain, from a folder, an archive on stdin or a stream" {
    prof-decode "$(sample)" | prof-hwts | prof-pmu | prof-iter | prof-classify | prof-roofline |
        prof-mem -q | prof-overlap --latency | prof-comm -qj | sort >expected
    prof-load -j "$(sample)" 2>said | sort | cmp - expected
    assert_equal "$(<said)" "prof-iter: $(basename "$(sample)"): steps come from marks"
    tar -C "$(dirname "$(sample)")" -c . | prof-load -j | without_path | sort |
        cmp - <(without_path <expected | sort)
    prof-decode "$(sample)" >raw
    prof-load -qzj raw | zstd -d | sort | cmp - expected
}

@test "each capture gets its steps from marks, or else from the ops that repeat" {
    assert_equal "$(prof-load "$(sample)" "$(sample --marks none --seed 2)" 2>said |
        prof-csv -k iteration -f source | grep -c '^auto')" 5
    assert_equal "$(grep -c 'from marks' said) $(grep -c 'as by --auto: 5 steps' said)" "1 1"
    # Generated captures have the same host and start, so prof-decode takes them for copies.
    assert_equal "$(grep -vc 'a capture is counted 2 times' said)" 2
    assert_equal "$(ops a b c a b c a b c | prof-load | sources)" "3 auto"
    assert_equal "$(ops a b c a b c a b c | prof-load | prof-csv -k task -f iteration | xargs)" \
        "iteration 1 1 1 2 2 2 3 3 3"
    assert_equal "$(ops a b c a b c | prof-load --anchor b | prof-load | sources)" "2 anchor"
    prof-load --no-auto -j "$(sample --marks none --seed 2)" >out
    run -1 grep '"kind":"iteration"' out
}

@test "no steps and no message where nothing repeats, or only a kernel or a layer does" {
    for names in 'a b c d' 'a a a a a a' 'in a b a b a b a b a b out'; do
        # shellcheck disable=SC2086 # several names
        ops $names | prof-load -j >out 2>said
        assert_equal "$(<said)" ""
        run -1 grep '"iteration"' out
        grep -q '"kind":"breakdown"' out
    done
}

@test "it exits as the worst stage does, and only the first failure is heard" {
    run -1 --separate-stderr prof-load missing
    assert_equal "$(wc -l <<<"$stderr")" 1
    refuses 2 "unknown option --fast" prof-load --fast
    refuses 2 "--model takes an integer" prof-load --model x "$(sample)"
    refuses 1 "no task has the name" prof-load -j --anchor 'a b' "$(sample)"
    assert_equal "$(wc -l <<<"$stderr")" 1
    printf '%s\n' '{"kind":"begin","version":1}' "$(ops a)" '{"kind":"end","damage":1}' >damaged
    run -3 prof-load -j damaged
}

@test "head ends it quietly, and it runs through a link without PATH" {
    ln -s "$BIN/prof-load" linked
    run -0 bash -c './linked -j "$1" | head -n 1' - "$(sample --steps 100)"
    assert_equal "$output" '{"kind":"begin","version":1}'
    assert_equal "$(PATH=/nowhere "$BIN/prof-load" "$(sample)" | sources)" "5 model"
}

@test "a report has steps without marks, and the vendor's tables do not" {
    make -sf "$BIN/../share/profpipe/report.mk" CAPTURES="$(dirname "$(sample --marks none)")"
    assert_equal "$(sources <"$(echo prof-report/*/run.pp)")" "5 auto"
    prof-export "$(sample --marks none)"
    assert_equal "$(find prof-out prof-report -name 'op_summary*' | wc -l)" 2
    assert_equal "$(find prof-out prof-report -name 'step_trace*')" ""
}
