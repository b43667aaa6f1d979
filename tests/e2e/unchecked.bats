# How prof-advise lists the rules that could not run.
load helpers

@test "rules that need the same setting share a sentence" {
    local purpose
    for purpose in 'check a_rule' 'compare b_ranks' 'check c_rule'; do
        jq -nc --arg p "$purpose" '{kind: "advice", rule: "info_unchecked", cause: "do X", text: "To \($p), do X."}'
    done >in
    assert_equal "$(prof-advise -t in | tail -n 1)" " - To check a_rule, c_rule, and to compare b_ranks, do X."
}
