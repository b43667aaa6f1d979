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
    refuses 1 "calls: has no ops or steps" prof-diff calls calls
    refuses 1 "missing" prof-diff "$(sample)" missing
    refuses 1 "no field 'nmae'" prof-diff --by nmae "$(sample)" calls
}

# ops COUNT PITCH_US NAME:US...: those ops so many times over, with a start every PITCH_US.
ops() {
    jq -nc --argjson count "$1" --argjson pitch "$2" '
        [range($count) as $_ | $ARGS.positional[] | split(":")] | to_entries[] |
        {kind: "task", device: 0, name: .value[0], start_ns: ((.key + 1) * $pitch * 1000),
         duration_ns: (.value[1] | tonumber * 1000)}' --args "${@:3}"
}

# measure NAME FIELDS ARGUMENT...: those fields of one of the run's measures.
measure() {
    prof-diff -j "${@:3}" 2>/dev/null | jq -c "select(.measure == \"$1\") | [$2]"
}

@test "without marks, steps are found from the period, and the gate says what it tested" {
    ops 6 100 a:10 b:20 c:30 >before
    ops 9 100 a:10 b:20 c:30 >longer
    ops 6 200 a:10 b:20 c:30 >slow
    run -0 prof-diff -t --fail-above 3% before longer
    assert_contains "$output" "prof-iter --auto: 6 in A and 9 in B"
    [[ $output =~ gated\ on\ step_time.*op_time\ \+0.0%,\ per\ step ]]
    assert_equal "$(measure op_time '.a_ns, .b_ns' --warmup 2 before - <longer)" "[60000,60000]"
    assert_equal "$(measure compute '.a_ns, .b_ns' before longer)" "[60000,60000]"
    refuses 1 "% slower, and --fail-above allows 3%" prof-diff -t --fail-above 3% before slow
    assert_equal "$(measure step_time .verdict before slow)" '["slower"]'
}

@test "a run without a period that takes twice as long fails the gate" {
    ops 1 100 a:10 b:10 c:10 d:10 >before
    ops 1 200 a:10 b:10 c:10 d:10 >slow
    assert_equal "$(measure elapsed '.a_ns, .b_ns' before slow)" "[310000,610000]"
    refuses 1 "elapsed is 96.8% slower" prof-diff -t --fail-above 3% before slow
    prof-diff --fail-above 3% slow before >/dev/null
}

@test "a run without marks that repeats its calls twice as often fails the gate" {
    ops 6 100 a:10 b:20 >before
    ops 12 100 a:10 b:20 >twice
    assert_equal "$(measure elapsed '.a_ns, .b_ns, .per_step' before twice)" "[1120000,2320000,false]"
    run -1 prof-diff -t --fail-above 3% before twice
    assert_contains "$output" "elapsed is 107.1% slower"
    assert_contains "$output" "with --anchor"
    [[ $output == *$'\n'*"elapsed (whole run)"* ]]
    prof-diff --anchor a --fail-above 3% before twice >/dev/null
    prof-diff --fail-above 3% twice before >/dev/null
}

@test "one stall that doubles the run is not noise" {
    steps 1000 1000 1000 1000 1000 1000 >a
    steps 1000 1000 7000 1000 1000 1000 >stalled
    refuses 1 "step_time is 100.0% slower" prof-diff -t --fail-above 3% a stalled
    assert_equal "$(changes step .step a stalled)" 3
}

@test "periods that hold different work are not compared, and ops that do not match give no margin" {
    ops 30 100 add:10 >three_calls
    ops 10 100 fused_add:20 >one_call
    assert_equal "$(measure op_time '.a_ns, .b_ns, .per_step, .noise, .verdict' three_calls one_call)" \
        '[300000,200000,false,null,"faster"]'
    ops 12 100 a:10 b:10 >short_period
    ops 6 100 a:10 b:10 a:10 b:10 c:1 >long_period
    run -0 prof-diff -t short_period long_period
    assert_contains "$output" "hold different ops"
    assert_contains "$output" "whole run"
}

@test "--anchor cuts both runs into steps" {
    ops 4 100 first:10 a:10 >before
    ops 8 100 first:10 b:5 c:10 >after
    assert_equal "$(measure op_time '.a_ns, .b_ns, .per_step' --anchor first before after)" \
        "[20000,25000,true]"
    refuses 1 "no task has the name or op type 'a'" prof-diff --anchor a before after
}

@test "an added call is a change, though it puts the later calls out of step" {
    { steps 9000000 && ops 1 1000 mm:1 mm:100 mm:1 mm:100 mm:1 mm:100; } >before
    { steps 9000000 && ops 1 1000 mm:20 mm:1 mm:100 mm:1 mm:100 mm:1 mm:100; } >after
    assert_equal "$(changes op '.verdict, .delta_ns' before after)" "slower 20000"
    refuses 1 "op_time is 6.6% slower" prof-diff -t --fail-above 3% before after
}

@test "a loop of one op is compared per call only if the runs differ in length" {
    ops 6 100 mm:10 >six
    ops 9 100 mm:10 >nine
    assert_equal "$(measure op_time '.a_ns, .b_ns' six six)" "[60000,60000]"
    assert_equal "$(measure op_time '.a_ns, .b_ns' six nine)" "[10000,10000]"
}

@test "the same work is not slower because only one run has marks" {
    prof-diff -j --fail-above 3% "$(sample --steps 20)" "$(sample --steps 20 --marks none)" >changes
    assert_equal "$(jq -r 'select(.measure == "step_time").verdict' changes)" same
    # Nothing repeats in a single step, so its marks are used.
    prof-diff -j "$(sample --steps 1)" "$(sample --steps 20 --marks none)" | grep -q '"step_time"'
}
