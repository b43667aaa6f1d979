# Timelines as people have them: spliced, merged, and written by other programs.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

slice() {
    printf '{"ph":"X","name":"%s","pid":1,"tid":1,"ts":%s,"dur":1}' "$1" "$2"
}

edge() {
    printf '{"ph":"%s","tid":%s,"ts":%s%s}\n' "$1" "$2" "$3" "${4:+,$4}"
}

# One field or expression of each event, on one line.
each() {
    jq -r "select(.kind == \"event\") | $1" | paste -sd ' '
}

compute() {
    prof-hwts | prof-overlap | prof-csv -k breakdown -f compute_ns | tail -n +2 | xargs
}

# 0.json and 1.json: the vendor's timelines of two ranks, each on device 0 of its host.
two_ranks() {
    prof-synth -o job --ranks 2 --host-size 1 --steps 2 --layers 1 >/dev/null
    local folder rank=0
    for folder in $(find job -name 'PROF_*' | sort); do
        prof-decode "$folder" | prof-hwts | prof-tojson --epoch >$rank.json
        rank=$((rank + 1))
    done
    want=$(prof-decode job | compute)
    [[ $want == *' '* ]]
}

# Joins them, after a jq filter on each event, which knows its $rank.
merge() {
    jq -s "[to_entries[] | .key as \$rank | .value[] | $1]" 0.json 1.json
}

@test "a splice loses no whole event, whatever its form" {
    local a b form
    a=$(slice a 1) b=$(slice b 2)
    for form in "[$a],$b]" "[$a]$b]" "[$a],[$b]" "[$a,[$b]" "[${a}[$b]" "[[$a],[$b]]" "[$a]]],$b" \
        "{\"traceEvents\":[$a]},$b]}" "{\"traceEvents\":[$a],$b]}" "{\"traceEvents\":[$a]}$b" \
        "{\"traceEvents\":[$a,{\"v\":1,\"traceEvents\":[$b]}" "{\"traceEvents\":[$a],\"x\":[$b]"; do
        run -3 --separate-stderr prof-decode -j <<<"$form"
        assert_equal "$form: $(each .name <<<"$output")" "$form: a b"
    done
}

@test "a splice loses no whole event, wherever it cuts" {
    local torn='{"ph":"i","name":"t{","ts":9,"args":{"d":[{"e":1}]}}' a b at
    a=$(slice a 1) b=$(slice b 2)
    for ((at = 1; at < ${#torn}; at++)); do
        echo "[$a,${torn:0:at}$b]" >"head$at.json"
        echo "[$a,${torn:0:at}[$b]" >"list$at.json"
        echo "[$a]${torn:at},$b]" >"tail$at.json"
    done
    run -3 --separate-stderr prof-decode -j ./*.json
    assert_equal "$(grep -c '"kind":"event".*"name":"[ab]"' <<<"$output")" $((6 * (at - 1)))
    assert_equal "$(jq -r 'select(.kind == "note" and .damage).file' <<<"$output" | sort -u | wc -l)" $((3 * (at - 1)))
}

@test "an array needs no closing bracket, but a torn event is lost" {
    local end
    for end in '' ',' $',\n'; do
        run -0 --separate-stderr prof-decode -j <<<"[$(slice a 1)$end"
        assert_equal "$(each .name <<<"$output")" a
    done
    for end in ',{' ',{"ph":"X"' ',"ph'; do
        run -3 prof-decode -j <<<"[$(slice a 1)$end"
    done
    echo "[$(slice a 1)" | zstd | head -c -2 >cut.zst
    run -3 prof-decode -j cut.zst
}

@test "raw bytes and backslashes in a string lose no event, but a block of zeros is damage" {
    printf '{"file":"C:\\x","traceEvents":[%s,%s]}' "$(slice $'a\x01\n\\"' 1)" "$(slice 'D:\users' 2)" >in.json
    run -0 --separate-stderr prof-decode -j in.json
    assert_equal "$(each '.name | tojson' <<<"$output")" '"a\u0001\n\"" "D:\\users"'
    echo "[$(slice a@@@@b 1),$(slice c 2)]" | tr @ '\0' >in.json
    run -3 --separate-stderr prof-decode -j in.json
    assert_equal "$(each .name <<<"$output")" c
}

@test "B and E are slices: nested, by thread, in any order, with the arguments of both" {
    {
        edge B 1 0 '"name":"outer","args":{"x":1,"y":1}'
        edge B 2 1 '"name":"other"'
        edge B 1 2 '"name":"inner"'
        edge E 1 5
        edge E 1 9 '"args":{"y":"two","z":3}'
        edge E 2 20
    } >edges
    for order in cat tac; do
        "$order" edges | jq -s . | prof-decode -j >out
        assert_equal "$(each '"\(.name):\(.phase):\(.duration_ns)"' <out)" \
            'outer:X:9000 other:X:19000 inner:X:3000'
        assert_equal "$(prof-tojson out | jq -cS '.[] | select(.name == "outer").args')" \
            '{"x":1,"y":"two","z":3}'
    done
}

@test "a B or E without the other is kept and told" {
    { edge E 1 0 && edge B 1 1 '"name":"a"' && edge B 1 2 '"name":"b"' && edge E 1 4 '"name":"a"'; } |
        jq -s . >in.json
    run -0 --separate-stderr prof-decode -j in.json
    assert_equal "$(each '"\(.phase):\(.duration_ns)"' <<<"$output")" 'E:null X:3000 B:null'
    assert_contains "$stderr" '1 B event(s) have no E'
    assert_contains "$stderr" '1 E event(s) have no B'
}

@test "a time of 0 is damage among times of the wall clock, and only there" {
    run -3 --separate-stderr prof-decode -j <<<"[$(slice a 1780000000000000),$(slice lost 0)]"
    assert_equal "$(each '.name, .start_ns' <<<"$output")" 'a 0'
    assert_contains "$stderr" "'lost' has a time near 0"
    run -0 prof-decode -j <<<"[$(slice a 5000000),$(slice b 0)]"
    assert_equal "$(each .name <<<"$output")" 'b a'
}

@test "baseTimeNanoseconds counts, before or after the events, for each document" {
    echo "{\"baseTimeNanoseconds\":1780000000000000001,\"traceEvents\":[$(slice a 1000)]}" >a.json
    echo "{\"traceEvents\":[$(slice b 10)],\"baseTimeNanoseconds\":1780000000001000001}" >b.json
    assert_equal "$(prof-decode -j a.json b.json | jq -r '.origin // empty' | xargs)" \
        '1780000000001000001 1780000000001010001'
    assert_equal "$(cat b.json a.json | prof-decode -j | each '.name, .start_ns')" 'a 0 b 10000'
}

@test "prof-info tells of the kernels of a GPU trace" {
    echo '[{"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":1,"dur":1}]' >gpu.json
    run -0 prof-info gpu.json
    assert_contains "$output" '1 op'
    assert_contains "$output" 'the capture is complete'
}

@test "the ranks of our own timeline keep their figures" {
    two_ranks
    prof-decode job | prof-hwts | prof-tojson | prof-decode >both.pp
    assert_equal "$(compute <both.pp)" "$want"
    assert_equal "$(prof-decode -j both.pp | jq 'select(.kind == "capture").rank' | xargs)" '0 1'
    assert_equal "$(prof-tojson both.pp | prof-decode | compute)" "$want"
    assert_equal "$(prof-decode 0.json 1.json | prof-tojson | prof-decode | compute)" "$want"
}

# shellcheck disable=SC2016 # jq's variables
@test "so do the ranks that a script has merged" {
    two_ranks
    local filter rename='if .name == "process_name" then .args.name'
    for filter in . '.pid = .pid % 1024 + 1024 * $rank' \
        ".pid = .pid * 10 + \$rank | $rename += \"_\(\$rank)\" else . end" \
        ".pid = \"\(\$rank)/\(.pid)\" | $rename |= \"[Rank \(\$rank)] \(.)\" else . end"; do
        assert_equal "$filter: $(merge "$filter" | prof-decode | compute)" "$filter: $want"
    done
    assert_equal "$(merge . | jq 'sort_by(.ts)' | prof-decode | compute)" "$want"
    assert_equal "$(cat 0.json 1.json | prof-decode | compute)" "$want"
}

# shellcheck disable=SC2016 # jq's variables
@test "ranks that cannot be told apart are refused" {
    two_ranks
    merge '.pid %= 1024' >same-pids.json
    refuses 1 'cannot be separated' prof-decode same-pids.json
    merge '.pid = .pid % 1024 + 1024 * $rank' | jq 'sort_by(.ts)' >mixed.json
    refuses 1 'which processes belong together' prof-decode mixed.json
}

@test "the processes of DPUs are not other ranks" {
    jq -n '["CPU", "DPU 0", "DPU 1"] | to_entries | map({pid: .key, ph: "M"} as $m
        | $m + {name: "process_name", args: {name: "CANN"}},
          $m + {name: "process_labels", args: {labels: .value}}, $m + {ph: "X", ts: 1, dur: 1})' >in.json
    assert_equal "$(prof-decode -j in.json | grep -c '"kind":"capture"')" 1
}
