# prof-diff.
load helpers

# edit FILTER [PROF-SYNTH FLAG]...: the sample's stream, with the jq filter run on each task.
edit() {
    prof-decode "$(sample "${@:2}")" | prof-hwts -j | jq -c "if .kind == \"task\" then $1 else . end"
}

# changes SCOPE FIELDS ARGUMENT...: those fields of what is not the same.
changes() {
    prof-diff -j "${@:3}" |
        jq -src "map(select(.scope == \"$1\" and .verdict != \"same\") | [$2] | join(\" \")) | sort[]"
}

steps() {
    local i=0 time
    for time; do
        i=$((i + 1))
        echo "{\"kind\":\"iteration\",\"iteration\":$i,\"start_ns\":${i}0000,\"duration_ns\":$time}"
    done
}

@test "runs that differ by chance and in length are the same" {
    prof-diff -j --fail-above 0.5% "$(sample)" "$(sample --seed 2 --steps 7)" >out
    assert_equal "$(jq -sc 'map(select(.scope == "op").verdict) | unique' out)" '["same"]'
    assert_equal "$(jq -sc 'map(select(.scope == "step").verdict[:1]) | add' out)" '"sssssaa"'
}

@test "ops that were added, removed, slowed and sped up are found through the noise" {
    edit 'if .op_type == "Gelu" then .op_type = "Swish"
        elif .op_type == "ApplyAdamW" then .duration_ns = (.duration_ns * 1.1 | floor)
        elif .op_type == "RmsNormGrad" then .duration_ns = (.duration_ns * 0.9 | floor)
        else . end' --seed 2 >after
    assert_equal "$(changes op '.verdict, .op_type' --by op_type "$(sample)" after)" \
        "$(printf '%s\n' 'added Swish' 'faster RmsNormGrad' 'removed Gelu' 'slower ApplyAdamW')"
    run -0 prof-diff -t -n 3 --by op_type "$(sample)" after
    assert_contains "$output" "ops: 4 changed (-n shows more than 3)"
    [[ $output =~ slower[^$'\n']*ApplyAdamW && $output != *RmsNormGrad* ]]
}

@test "the gate sees a small slowdown of ops with many shapes, without steps" {
    edit . --marks none --level 0 >before
    edit '.duration_ns = (.duration_ns * 1.05 | floor)' --marks none --level 0 --seed 2 >after
    refuses 1 "op_time is" prof-diff -j --fail-above 3% before after
    assert_contains "$output" '"kind":"end"'
    prof-diff --fail-above 7% before after >/dev/null
    prof-diff --fail-above 3% after before >/dev/null
}

@test "the same change of the mean counts only where the steps are steady" {
    steps 1000 1000 1000 1000 1000 1000 >a
    steps 1100 1101 1099 1100 1100 1100 >steady
    steps 800 1400 900 1300 1000 1200 >noisy
    assert_equal "$(changes run '.measure, .verdict, .change' a steady)" "step_time slower 0.1"
    refuses 1 "step_time is 10.0% slower" prof-diff -t --fail-above 3% a steady
    assert_equal "$(changes run .measure --fail-above 3% a noisy)" ""
}

@test "--warmup leaves the first steps out" {
    steps 9000 1000 1000 >a
    steps 2000 1000 1000 >b
    assert_equal "$(prof-diff -j --warmup 1 a b | jq -c 'select(.measure) | [.a_ns, .b_ns]')" \
        "[1000,1000]"
    refuses 1 "leaves no step" prof-diff --warmup 3 a b
}

@test "what cannot be compared is refused" {
    echo '{"kind":"call","start_ns":1}' >calls
    refuses 2 "name two runs" prof-diff calls
    refuses 2 "such as 3%" prof-diff --fail-above 0.03 calls calls
    refuses 1 "calls: has neither ops nor steps" prof-diff calls calls
    refuses 1 "missing" prof-diff "$(sample)" missing
    refuses 1 "no field 'nmae'" prof-diff --by nmae "$(sample)" calls
}
