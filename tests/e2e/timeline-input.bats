# Timelines as input to prof-decode.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

vendor_timeline() {
    prof-decode "$(sample)" | prof-hwts | prof-overlap | prof-tojson --epoch
}

# The distinct events, with times to the nanosecond and members in one order.
events() {
    jq -cS '.[] | if .dur then .dur = (.dur * 1000 | round) else . end
        | if .ts | type == "string" then .ts |= (if test("[.]") then . else . + ".000" end)
          else . end' "$@" | sort -u
}

names() {
    jq -r 'select(.kind == "event").name' | paste -sd ' '
}

slice() {
    printf '{"ph":"X","name":"%s","pid":1,"tid":1,"ts":%s,"dur":1}' "$1" "$2"
}

@test "every event of a timeline comes back, through prof-hwts too" {
    vendor_timeline >in.json
    prof-decode in.json | prof-hwts | prof-overlap | prof-tojson --epoch >out.json
    diff <(events in.json) <(events out.json)
    assert_equal "$(jq length out.json)" "$(jq length in.json)"
}

@test "so does every event of the real ones" {
    need_corpus
    local file
    for file in "$SHARED"/corpus/exports/torch-ranks/rank0*/*/trace_view.json \
        "$SHARED"/corpus/exports/msprof-202[45]/msprof*.json; do
        prof-decode "$file" | prof-tojson --epoch >out.json
        diff <(events "$file") <(events out.json)
    done
}

@test "plain, gzip, zstd, a pipe, an object, a byte order mark and a folder read alike" {
    vendor_timeline >in.json
    prof-decode in.json | prof-tojson >expected
    gzip -k in.json
    zstd -q in.json
    mkdir -p PROF_x/mindstudio_profiler_output
    cp in.json PROF_x/mindstudio_profiler_output/msprof_20260101000000.json
    { printf '\xEF\xBB\xBF\r\n{"kind":"x", "traceEvents":' && cat in.json && echo '}'; } >object.json
    for input in in.json.gz in.json.zst object.json PROF_x; do
        prof-decode "$input" | prof-tojson | cmp - expected
    done
    prof-decode < <(cat in.json.gz) | prof-tojson | cmp - expected
}

@test "times keep every digit, as strings or numbers, and come out in order" {
    echo "[$(slice c '"1736408883733616.143"'), $(slice b 1736408883733616.142),
           $(slice a 1.736408883733616141e15)]" >in.json
    run -0 prof-decode -j in.json
    assert_equal "$(jq -r '.origin // .start_ns // empty' <<<"$output" | paste -sd ' ')" \
        '1736408883733616141 0 1 2'
}

@test "shifting to the viewers' origin and back keeps every digit" {
    local times='.[] | select(.ph == "X") | [.ts, .dur, .name] | @text'
    vendor_timeline >in.json
    prof-decode in.json | prof-tojson | prof-decode | prof-tojson --epoch >back.json
    diff <(jq -r "$times" in.json | sort) <(jq -r "$times" back.json | sort)
}

@test "tasks, calls and steps also come as their kinds, and are drawn once" {
    local fields='select(.kind == "task" or .kind == "call")
        | [.kind, .name, .duration_ns, .stream, .task, .is_op, .level] | @text'
    vendor_timeline | jq -c '. + [{ph: "X", name: "ProfilerStep#7", pid: 1, tid: 1, dur: 900,
        ts: first(.[].ts // empty)}]' >in.json
    prof-decode in.json >run.pp
    diff <(prof-decode "$(sample)" | prof-hwts -j | jq -r "$fields" | sort) \
        <(prof-decode -j run.pp | jq -r "$fields" | sort)
    assert_equal "$(prof-iter -j run.pp | jq -c 'select(.kind == "iteration")
        | [.iteration, .start_ns, .start_ns + .duration_ns]')" \
        "$(prof-decode -j run.pp | jq -sc 'map(select(.kind == "task" and .step))
            | [7, .[0].start_ns, (map(.start_ns + .duration_ns) | max)]')"
    local count='map(select(.args["Task Id"])) | length'
    assert_equal "$(prof-tojson run.pp | jq "$count")" "$(jq "$count" in.json)"
    assert_equal "$(prof-slice -k task run.pp | prof-tojson | jq "$count")" "$(jq "$count" in.json)"
}

@test "odd members, values and phases are kept, however many arguments there are" {
    jq -nc '[{ph: "i", s: "g", name: "a\"\n", pid: 1, tid: 2, ts: "5.000", cname: "bad",
              args: {n: null, t: true, f: 0.1, deep: {a: [1, {b: "\\"}]}, "k\"": "", name: 1}},
             {ph: "b", name: "x", cat: "c", id: "0x1f", pid: 1, tid: 2, ts: "6.000", args: {}},
             {ph: "s", name: "F40033060041944727551", id: "40033060041944727551", pid: 1, tid: 2,
              ts: "6.000"},
             {ph: "M", name: "process_uptime", pid: 1, tid: 0, args: {s: 3}},
             {ph: "C", name: "wide", pid: 1, tid: 0, ts: "7.000",
              args: ([range(1500) | {key: "k\(.)", value: .}] | from_entries)}]' >in.json
    prof-decode in.json | prof-tojson --epoch >out.json
    diff <(events in.json) <(events out.json)
}

@test "a broken timeline is salvaged, with exit 3" {
    local a b
    a=$(slice a 1) b=$(slice b 2)
    salvaged() {
        run -3 --separate-stderr prof-decode -j <<<"$1"
        assert_contains "$stderr" "$2"
        assert_equal "$(names <<<"$output")" 'a b'
    }
    salvaged "{\"traceEvents\":[$a,$b," 'without its closing bracket'
    salvaged "[$a,$b,]" 'between events'
    salvaged "[,$a,,$b]" 'stdin: offset 1: bad JSON'
    salvaged "[$a$b]" 'between events'
    salvaged "[$a,$b,${a:0:21}" 'ends inside an event'
    salvaged "[$a,{\"ph\":\"X\",\"args\":{\"x\":oops}}, $b]" 'this event is lost'
    salvaged "[$a,3,{\"name\":\"c\"},$b]" 'has no "ph"'
    salvaged "[$a,$(slice c '"soon"'),$b]" 'a time that is not a number'
    for packer in gzip zstd; do
        vendor_timeline | "$packer" >whole
        head -c -2000 whole >torn
        run -3 bash -o pipefail -c 'prof-decode torn | prof-tojson >out.json'
        (($(jq length out.json) > 100))
    done
}

@test "Python's words for what is no number lose no event" {
    echo '{"traceEvents": [{"ph": "C", "ts": 1, "x": Infinity, "args": {"a": NaN, "b": -Infinity,
        "c": 1}}]}' | prof-decode | prof-tojson >out.json
    assert_equal "$(jq -c '.[-1] | [.x, .args]' out.json)" \
        '["Infinity",{"a":"NaN","b":"-Infinity","c":1}]'
}

@test "-Infinity keeps its sign where a read ends just after it" {
    local start='[{"ph":"C","ts":1,"args":{"a":' power
    for power in {12..20}; do
        printf '%-*s-Infinity}}]' $((2 ** power - 1)) "$start" >in.json
        assert_equal "$(prof-decode -j in.json | jq -r '."args.a" // empty')" -Infinity
    done
}

@test "JSON that is no timeline is refused" {
    refuses 1 'holds no trace events' prof-decode <<<'[]'
    refuses 1 'holds no trace events' prof-decode <<<'[{"Op Name": "Add"}]'
}

@test "a timeline saved as UTF-16 gives the same records" {
    prof-decode "$(sample)" | prof-hwts | prof-tojson >plain
    iconv -t UTF-16 plain | prof-decode -j | cmp - <(prof-decode -j <plain)
}

@test "without CANN's calls, a flow still tells when its task was launched, and is kept" {
    local launches='select(.kind == "task" and .is_op) | [.start_ns - .call_ns, .thread]'
    prof-decode "$(sample)" | prof-hwts | prof-tojson --epoch >whole.json
    jq 'map(select(.name | contains("@") | not))' whole.json >bare.json
    diff <(prof-decode -j whole.json | jq -c "$launches") <(prof-decode -j bare.json | jq -c "$launches")
    assert_equal "$(prof-decode bare.json | prof-slice --from 0 | prof-tojson | grep -c HostToDevice)" \
        "$(grep -c '"cat": "HostToDevice"' bare.json)"
}

@test "a thread that has only a name does not take another's number" {
    echo '[{"ph":"X","pid":1,"tid":2,"ts":1,"dur":1},{"ph":"X","pid":1,"tid":"s","ts":2,"dur":1}]' |
        prof-decode | prof-tojson --epoch >out.json
    assert_equal "$(jq 'map(select(.ph == "X").tid) | unique | length' out.json)" 2
}
