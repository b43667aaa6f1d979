# -P: captures side by side, with the bytes of a serial run.
# shellcheck disable=SC2016,SC2154 # for an inner shell; bats sets stderr
load helpers

# make_job [PROF-SYNTH FLAG]...: sets `ranks` to the captures in ./job.
make_job() {
    prof-synth -o job --ranks 4 --steps 3 --layers 1 "$@" >/dev/null
    mapfile -t ranks < <(prof-decode --list job)
}

# same STATUS PROGRAM ARGUMENT...: -P 1 and -P 3 write the same, which is then in ./1 and ./3.
same() {
    local limit status
    for limit in 1 3; do
        rm -rf "$limit" out && mkdir "$limit"
        status=0
        "$2" -P "$limit" "${@:3}" >"$limit/stdout" 2>"$limit/stderr" <"${INPUT:-/dev/null}" || status=$?
        assert_equal "$status" "$1"
        [[ ! -e out ]] || mv out "$limit"
    done
    diff -r 1 3
}

# wrap PROGRAM SCRIPT: an installation in ./bin where the script runs before that program.
wrap() {
    mkdir -p bin
    find "$BIN" \( -name '*prof-export' -o -name '*prof-torch' \) -exec cp -t bin {} +
    ln -s "$BIN"/* bin 2>/dev/null || true
    rm "bin/$1"
    printf '#!/bin/bash\n%s\nexec %q "$@"\n' "$2" "$BIN/$1" >"bin/$1"
    chmod +x "bin/$1"
}

@test "the parts are joined into the stream of one chain, in every encoding" {
    make_job
    local flags label='--label=n=PROF_0*([0-9]+)'
    for flags in -q -z -j; do
        same 0 prof-load --for tasks "$label" "$flags" job
        prof-decode "$label" job | prof-hwts | prof-iter -q "$flags" >expected
        cmp 3/stdout expected
    done
    same 0 prof-load --for tasks "$label" -jz job
    zstd -d <3/stdout | cmp - expected
}

@test "unlike captures, archives, streams and stdin" {
    make_job
    prof-synth -o job --seed 2 --metrics Memory --marks none --layers 1 >/dev/null
    tar -czf "${ranks[1]}.tar.gz" -C job "${ranks[1]##*/}" && rm -r "${ranks[1]}"
    same 0 prof-load -j job
    assert_equal "$(grep -c '^prof-iter: ' 3/stderr) $(grep -c '^{"kind":"end"' 3/stdout)" "5 1"
    prof-decode "$(sample)" >stream
    INPUT=stream same 0 prof-load "${ranks[0]}" - "${ranks[2]}"
    assert_equal "$(prof-csv -k capture 3/stdout | wc -l)" 4
}

@test "very many small captures share their chains" {
    prof-synth -o job --ranks 70 --steps 1 --layers 1 >/dev/null
    wrap prof-hwts 'echo >>started'
    same 0 bin/prof-load --for tasks -j job
    assert_equal "$(wc -l <started)" $((2 * 35))
    prof-decode job | prof-hwts | prof-iter -qj | cmp - 3/stdout
}

@test "advice still compares the ranks" {
    make_job --fault slow-compute --culprit 2
    same 0 prof-load --for report -j job
    assert_equal "$(jq 'select(.rule == "slow_rank").rank' 3/stdout)" 2
}

@test "damage adds up, a refused capture is damage, and all refused is a failure" {
    make_job
    truncate -s -5 "${ranks[0]}"/device_*/data/stars_soc.data*slice_0
    rm -r "${ranks[2]:?}"/*
    same 3 prof-load --for tasks -j job
    { prof-decode job | prof-hwts | prof-iter -qj; } >expected 2>said || true
    cmp 3/stdout expected
    diff <(sort 3/stderr) <(sort said)
    same 3 prof-export -o out job
    assert_contains "$(<3/stderr)" "prof-csv: ${ranks[0]}: 2 parts of the capture are missing or damaged"
    rm -r job/*/*
    same 1 prof-load job
    assert_contains "$(<3/stderr)" "none of the 4 captures could be decoded"
    same 1 prof-export -o out job
}

@test "a failure ends a stream there, but an export goes on" {
    make_job
    wrap prof-pmu "[[ \$PROFPIPE_STDIN_NAME != '${ranks[1]}' ]] || { echo 'prof-pmu: no luck' >&2; exit 1; }"
    same 1 bin/prof-load -qj job
    assert_equal "$(<3/stderr)" "prof-pmu: no luck"
    assert_equal "$(jq -r 'select(.kind == "capture" or .kind == "end").path' 3/stdout)" "${ranks[0]}"
    same 1 bin/prof-export -o out job
    assert_equal "$(find 3/out -name 'op_summary*' | wc -l)" 3
    same 2 prof-load --model x job
    assert_equal "$(wc -l <3/stderr)" 1
    touch file
    same 1 prof-export -o file/out job
    assert_equal "$(sort 3/stderr | uniq -d)" ""
}

@test "an export has the files of each capture alone, and numbers captures of one name" {
    make_job
    same 0 prof-export -o out job
    prof-export -o alone "${ranks[3]}"
    diff -r alone/* "3/out/${ranks[3]##*/}"
    mkdir a b && mv "${ranks[0]}" a/rank && mv "${ranks[1]}" b/rank
    same 0 prof-export -o out a b
    assert_equal "$(cd 3/out && echo *)" "rank rank.2"
}

@test "prof-torch writes the same files, and counts the folders that fail" {
    make_job --torch 2025
    same 0 prof-torch -t text,db -o out job
    assert_equal "$(find 3/out -name analyse.done | wc -l)" 4
    rm -r "${ranks[1]:?}"/*
    same 1 prof-torch -o out job
    assert_contains "$(<3/stderr)" "1 of 4 folders failed"
}

@test "captures do run side by side, and the default follows the affinity" {
    make_job
    # Each waits until three have started.
    wrap prof-hwts 'echo >>started; until (($(wc -l <started) >= 3)); do sleep 0.02; done'
    timeout 600 bin/prof-load -qP3 job >/dev/null
    wrap prof-hwts 'mkdir running || exit 1; sleep 0.1; rmdir running'
    taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" bin/prof-load -q job >/dev/null
    refuses 2 "a whole number above 0" prof-load -P 0 job
    refuses 2 "a whole number above 0" prof-export -P x job
}

@test "output that cannot wait in a file is made again at its turn" {
    make_job
    prof-load -qj -P 1 job >expected
    (ulimit -f 8 && prof-load -qj -P 3 job) | cmp - expected
}

@test "many pipelines share the memory that a user has for pipes" {
    need_command perl
    (($(getconf PAGESIZE) == 4096)) || skip "the sizes are for pages of 4 KiB"
    make_job --ranks 16 --steps 1
    wrap prof-iter "perl -e 'print fcntl(STDIN, 1032, 0), qq(\n)' >>sizes" # F_GETPIPE_SZ
    bin/prof-load --for tasks -P 16 job >/dev/null
    assert_equal "$(sort -u sizes)" $((256 << 10))
}

@test "head ends it quietly" {
    make_job --steps 200 # the first capture must not fit in the pipe
    run -0 bash -c 'prof-load -j -P 3 job | head -n 1'
    assert_equal "$output" '{"kind":"begin","version":1}'
}

@test "a signal stops every worker and leaves no file" {
    make_job --torch 2025
    wrap prof-pmu 'echo $$ >>pids; exec sleep 600'
    local command front status pid
    mkdir tmp
    for command in prof-load 'prof-export -o out' 'prof-torch -o out'; do
        : >pids
        # shellcheck disable=SC2086 # a program and its options
        TMPDIR=$PWD/tmp bin/$command -P 3 job >/dev/null 3>&- &
        front=$! status=0
        until (($(wc -l <pids) == 3)); do sleep 0.02; done
        kill "$front"
        wait "$front" || status=$?
        assert_equal "$status" 143
        for pid in $(<pids); do [[ ! -e /proc/$pid ]]; done
        assert_equal "$(find . -name '.profpipe*' -o -path './tmp/*')" ""
    done
}

@test "a sink that is given a folder names it" {
    cp -r "$(sample)" torn
    truncate -s -5 torn/device_*/data/stars_soc.data*slice_0
    refuses 3 "prof-csv: torn: 2 parts of the capture are missing or damaged" prof-csv -k task torn
    refuses 3 "prof-csv: stdin: 2 parts" bash -c 'prof-load torn | prof-csv -k task'
}

@test "--into refuses a sink that writes the same file for each capture" {
    make_job
    local sink=(--into prof-csv --into=-ttask_time --into=--output=out)
    refuses 1 "--into prof-csv: each capture would overwrite" prof-load "${sink[@]}" job
    [[ ! -e out ]]
    prof-load "${sink[@]}" --into=--vendor-layout job
    assert_equal "$(find out -name 'task_time*.csv' | wc -l)" 4
    prof-load "${sink[@]}" "${ranks[0]}"
    [[ -s out/task_time.csv ]]
}

@test "a sink for each capture may name standard output" {
    prof-synth -o two --ranks 2 --steps 1 --layers 1 >/dev/null
    local sink=(-q -P 1 --into prof-csv --into=--kind=task)
    prof-load "${sink[@]}" two >plain
    [[ -s plain ]]
    prof-load "${sink[@]}" --into=-o- two | cmp - plain
}
