# profpipe-limits(7): a quick refusal past each limit, and flat memory below them.
# shellcheck disable=SC2016 # the commands are expanded by the shell that runs them
load helpers

# Sanitizers and emulators need terabytes of addresses. Their complaint here is no finding to log.
can_bound_memory() {
    [[ $(head -c 2 "$BIN/prof-decode") != '#!' ]] &&
        (ulimit -v 400000 && ASAN_OPTIONS='' prof-decode --version) &>/dev/null
}

# bounded COMMAND: runs bash text in 400 MB of addresses for each process, and two minutes.
bounded() (
    ! can_bound_memory || ulimit -v 400000
    timeout 120 bash -c "$1" >/dev/null
)

# repeat COUNT CHARACTER
repeat() {
    head -c "$1" /dev/zero | tr '\0' "$2"
}

# flat PROGRAM ARGUMENT...: runs it, and fails if it takes 64 MB.
flat() {
    local peak=$BATS_TEST_TMPDIR/peak.$BASHPID
    /usr/bin/time -f %M -o "$peak" "$@" || return
    (($(<"$peak") < 64 << 10)) || {
        echo "$1 took $(<"$peak") kB" >&2
        return 1
    }
}

need_true_memory() {
    can_bound_memory || skip "memory cannot be measured in this build"
}

@test "an endless line, string or nest of NDJSON is refused by its limit" {
    refuses 1 "over the limit of 16777216 bytes" bounded \
        '{ printf %s "{\"kind\":\"x\",\"a\":\""; yes | tr -d "\n"; } | prof-slice'
    echo "{\"kind\":\"x\",\"a\":\"$(repeat 1048577 a)\"}" >string
    refuses 1 "over the limit of 1048576 bytes" bounded 'prof-slice string'
    echo "{\"kind\":\"x\",\"a\":$(repeat 1000000 '[')" >nest
    refuses 1 "over the limit of 64 levels" bounded 'prof-slice nest'
    echo "{\"kind\":\"x\",\"$(repeat 256 a)\":1}" >name
    refuses 1 "over the limit of 255 bytes" bounded 'prof-slice name'
}

@test "a string of the greatest size passes whole" {
    echo "{\"kind\":\"x\",\"a\":\"$(repeat 1048576 a)\"}" >string
    assert_equal "$(prof-slice string | prof-slice -j | jq 'select(.a).a | length')" 1048576
}

@test "endless new kinds or fields are refused" {
    refuses 1 "over the limit of 1024 kinds" bounded \
        'seq -f "{\"kind\":\"k%.0f\"}" inf | prof-slice'
    refuses 1 "over the limit of 1024 fields" bounded \
        'seq -f "{\"kind\":\"x\",\"f%.0f\":1}" inf | prof-slice'
}

@test "zstd with a huge window or in many layers is refused" {
    echo '{"kind":"x"}' | zstd --long=30 >wide
    refuses 1 "over the limit of 128 MiB" bounded 'prof-slice wide'
    refuses 1 "over the limit of 128 MiB" bounded 'prof-decode wide'
    echo '{"kind":"x"}' | zstd | zstd | zstd | zstd >layered
    refuses 1 "over the limit of 3 layers" bounded 'prof-slice layered'
}

@test "an archive that unpacks without end is refused" {
    truncate -s 100G zeros
    refuses 1 "over the limit of 200 times its size" bounded 'tar c zeros | zstd | prof-decode'
    refuses 1 "over the limit of 200 times its size" bounded \
        'zstd <zeros | prof-decode --family stars_soc'
}

@test "an archive with a member too deep is refused" {
    mkdir -p "$(printf 'a/%.0s' {1..70})"
    refuses 1 "over the limit of 64 folders" bounded 'tar c a | prof-decode'
}

@test "a huge string or nest in a timeline costs its event alone" {
    local good='{"ph":"X","pid":1,"tid":1,"ts":5,"dur":1,"name":"good"}' file
    echo "[{\"ph\":\"X\",\"ts\":1,\"name\":\"$(repeat 20000000 a)\"},$good]" >string
    echo "[{\"ph\":\"X\",\"ts\":1,\"args\":$(repeat 1000000 '[')},$good]" >nest
    for file in string nest; do
        refuses 3 "this event is lost" bounded "prof-decode -j $file >records"
        grep -q '"name":"good"' records
    done
}

@test "a table with too many columns is refused, and a huge cell costs its row" {
    local headings="Device_id,Task ID,Stream ID,Op Name,OP Type,Task Start Time(us),Task Duration(us)"
    echo "$headings,$(seq -s , -f c%.0f 600)" >op_summary_1.csv
    refuses 1 "over the limit of 512 columns" bounded 'prof-decode op_summary_1.csv'
    printf '%s\n0,1,2,%s,Add,1.0,1.0\n0,2,2,good,Add,3.0,1.0\n' "$headings" "$(repeat 200000 a)" \
        >op_summary_2.csv
    refuses 3 "over the limit of 128 KiB" bounded 'prof-decode -j op_summary_2.csv >records'
    grep -q '"name":"good"' records
}

@test "a condition nested too deep is refused" {
    refuses 2 "limit of 64" bounded "prof-slice -w '$(repeat 50000 '(')' </dev/null"
}

@test "more names than fit in memory each reach their task" {
    local capture
    capture=$(prof-synth -o big --tasks 90000 --names 90000 --metrics none --truth truth)
    prof-decode "$capture" | prof-hwts | prof-slice -j -k task -w is_op >tasks
    local names='select(.kind == "task" and .op_type).name'
    jq -r "$names" truth | sort >expected
    (($(uniq expected | wc -l) > 70000))
    jq -r "$names" tasks | sort | cmp - expected
}

@test "more groups than fit in memory are each summed once" {
    local round
    for round in 1 2 3; do
        seq -f "{\"kind\":\"call\",\"level\":\"acl\",\"thread\":1,\"name\":\"f%.0f\",\"start_ns\":$round,\"duration_ns\":${round}000}" 40000
    done | prof-csv -t api_statistic >table
    assert_equal "$(tail -n +2 table | cut -d , -f 4- | uniq -c | xargs)" "40000 6,3,2,1,3,0.667"
}

@test "memory stays flat under a wait that spans the run, lost launches and many names" {
    need_true_memory
    local capture
    capture=$(prof-synth -o big --tasks 400000 --names 400000 --metrics none --level 0 \
        --long-wait --unrun --unfinished --streams 64 --wrap 1000)
    flat prof-decode "$capture" | flat prof-hwts | flat prof-iter | flat prof-overlap >run
    flat prof-tojson run | tail -c 2 | grep -q ']'
    flat prof-stat -k task --by name run | flat prof-sort -r total_ns | flat prof-csv >table
    (($(wc -l <table) > 300000))
}

@test "memory stays flat with 100 MB of long names, in a raw capture and in NDJSON" {
    need_true_memory
    local capture names
    capture=$(prof-synth -o long --tasks 400 --names 400 --metrics none)
    names=$(echo "$capture"/host/data/*hash_dic.slice_0)
    repeat 250000 x >padding
    awk 'NR == 1 { padding = $0; next } /node_/ { $0 = $0 padding } 1' padding "$names" >padded
    mv padded "$names"
    echo "filesize:$(stat -c %s "$names")" >"$names.done"
    flat prof-decode "$capture" | flat prof-hwts | flat prof-slice -j -k task >tasks
    (($(stat -c %s tasks) > 90000000))
    flat prof-iter --auto tasks | flat prof-classify | flat prof-overlap | flat prof-db -o run.db
    flat prof-stat --by name tasks | flat prof-sort name | flat prof-csv -f name | tr -d x >actual
    (($(grep -c node_ actual) > 360))
    tail -n +2 actual | grep node_ | sed 's/$/x/' | LC_ALL=C sort -cu # one x sorts like many
    flat prof-tojson tasks | tail -c 2 | grep -q ']'
}

@test "a timeline of 100,000 streams has flat memory, and each piece names its lanes" {
    need_true_memory
    seq 100000 | awk '{ printf "{\"kind\":\"task\",\"name\":\"op\",\"device\":0,\"stream\":%d,\"start_ns\":%d000,\"duration_ns\":500}\n", $1, $1 }' |
        prof-slice >run
    flat prof-perfetto run >trace
    flat prof-tojson run | grep -o '"tid":[0-9]*,"args":{"name":"Stream [0-9]*"' >whole
    assert_equal "$(wc -l <whole)" 100000
    flat prof-slice --split 10M -o pieces run
    cat pieces/* | grep -o '"tid":[0-9]*,"args":{"name":"Stream [0-9]*"' | cmp - whole
}
