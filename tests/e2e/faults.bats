#!/usr/bin/env bats
# Faults around us leave no half-written file, no temporary file, and every earlier result.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; inner shells expand their own words

load helpers

small() {
    sample --steps 1 --layers 1
}

contents() {
    find "$1" -type f -exec cksum {} + | sort
}

joined() {
    prof-decode "$(sample)" | prof-hwts | prof-pmu | prof-iter | prof-overlap >run
}

# with_room KILOBYTES COMMAND...: no file can grow past that.
with_room() {
    bash -c 'ulimit -f "$0" && exec "$@"' "$@"
}

# as_stranger COMMAND...: held to the files' permissions, as root is not.
as_stranger() {
    if ((EUID == 0)); then
        setpriv --bounding-set=-dac_override,-dac_read_search "$@"
    else
        "$@"
    fi
}

@test "a full disk fails each sink, and spares the earlier result" {
    joined
    mkdir out
    for sink in 'prof-csv -t all -o out' 'prof-tojson -o out/t.json' 'prof-db -o out/t.db' \
        'prof-html -o out/t.html' 'prof-tojson -t all -o out' 'prof-slice --split 100k -o out/pieces'; do
        read -ra words <<<"$sink"
        "${words[@]}" run
        before=$(contents out)
        echo "$sink"
        run -1 with_room 4 "${words[@]}" run
        [[ $output == *'File too large'* || $output == *'I/O error'* ]]
        assert_equal "$(contents out)" "$before"
    done
}

@test "a full disk fails an export, and leaves only whole files" {
    prof-export -o out "$(sample)"
    before=$(contents out)
    run -1 with_room 40 prof-export -o out "$(sample)"
    assert_equal "$(contents out)" "$before"
}

@test "a result behind a link is replaced only by a whole one" {
    joined
    echo earlier >result.json
    ln -s result.json link.json
    run -1 with_room 4 prof-tojson -o link.json run
    assert_equal "$(<result.json)" earlier
    prof-tojson -o link.json run
    [[ -L link.json ]]
    prof-tojson run | cmp - result.json
}

@test "a full or closed stdout is an error" {
    joined
    for command in "prof-decode $(small)" 'prof-csv -k task run' 'prof-tojson run' 'prof-html run' \
        'prof-stat --by name run' 'prof-advise run' "prof-info $(small)" 'prof-diff -t run run' \
        "prof-msprof query -dir $(small)"; do
        echo "$command"
        refuses 1 'No space left' bash -c "$command >/dev/full"
        refuses 1 'Bad file descriptor' bash -c "$command >&-"
    done
}

@test "a full or missing TMPDIR is named, and nothing stays in it" {
    tar cf in.tar -C "$(sample)" .
    mkdir spool
    TMPDIR=spool refuses 1 'spool: cannot spill' with_room 40 prof-export -o out - < <(cat in.tar)
    TMPDIR=gone refuses 1 'gone: cannot spill' prof-export -o out - < <(cat in.tar)
    assert_equal "$(find spool out -type f 2>/dev/null)" ""
}

@test "a sink that is interrupted, or whose input dies, leaves nothing" {
    joined
    mkfifo pipe
    for sink in 'prof-csv -t all -o out' 'prof-tojson -o out/t.json' 'prof-db -o out/t.db'; do
        read -ra words <<<"$sink"
        for signal in INT TERM QUIT; do
            (ulimit -c 0 && exec env --default-signal "${words[@]}") <pipe 3>&- &
            exec 7>pipe
            head -c -100 run >&7
            until [[ -n $(find . -name '.profpipe*') ]]; do sleep 0.02; done
            kill -$signal $!
            wait $! || true
            exec 7>&-
            assert_equal "$sink $signal $(find . -type f)" "$sink $signal ./run"
        done
        run -1 "${words[@]}" < <(head -c -100 run)
        assert_equal "$(find . -type f)" ./run
    done
}

@test "read-only input, through links and among loops, is read and left alone" {
    mkdir -p job/rank0
    cp -rs "$(small)"/* job/rank0
    ln -s .. job/rank0/host/data/up
    ln -s circle job/circle
    chmod -R a-w job
    run as_stranger prof-export -o out job
    chmod -R u+w job
    assert_equal "$status" 0
    prof-export -o plain "$(small)"
    cmp out/*/*/op_summary_* plain/*/*/op_summary_*
}

@test "what cannot be read in one rank costs no other rank" {
    mkdir job
    cp -r "$(small)" job/bad
    cp -r "$(small)" job/good
    for path in job/bad/{host/data/*task_track.slice_0,device_0/{info.json.0,end_info.0,data},host,}; do
        chmod 0 "$path"
        run --separate-stderr as_stranger prof-export -o out job
        chmod 755 "$path"
        assert_equal "$path $status" "$path 3"
        assert_contains "$stderr" "${path%/}: cannot read: Permission denied"
        [[ -s $(echo out/good/*/op_summary_*.csv) ]]
        rm -r out
    done
}

@test "nor does the unreadable metadata of a JOB or PyTorch folder" {
    mkdir job
    cp -r "$(sample --job 2021)" job/old
    prof-synth -o job/torch --torch 2025 --steps 1 --layers 1
    chmod 0 job/torch/*/profiler_info*.json "$(find job/old -name dev_start.log.0)"
    run -3 --separate-stderr as_stranger prof-decode -j job
    assert_equal "$(grep -c 'Permission denied; continuing' <<<"$stderr")" 2
    assert_equal "$(grep -c '^{"kind":"capture"' <<<"$output")" 2
}

@test "many ranks and slices need few open files" {
    mkdir job
    for ((rank = 0; rank < ${FAULTS_RANKS:-40}; rank++)); do
        cp -r "$(sample --steps 1 --layers 1 --slice-size 500)" "job/rank$rank"
    done
    bash -c 'ulimit -n 32 && prof-export -o out job && prof-info job/* >info'
    assert_equal "$(find out -name 'op_summary_*' | wc -l)" "$rank"
}

@test "two exports at once give one whole result" {
    prof-export -o out "$(sample)" 3>&- &
    prof-export -o out "$(sample)"
    wait $!
    prof-export -o alone "$(sample)"
    assert_equal "$(cd out && contents .)" "$(cd alone && contents .)"
}
