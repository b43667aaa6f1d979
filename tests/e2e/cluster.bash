# What the tests of prof-cluster share, whichever engine they run on.
# shellcheck shell=bash disable=SC2016,SC2034,SC2119,SC2120

# A shell that evaluated this name would leave a file called "evaluated".
ODD_NAME='-a b'\''c"d $(touch evaluated) `touch evaluated`;{} {1} %j \n é'

# make_job FOLDER RANKS
make_job() {
    prof-synth -o "$BATS_TEST_TMPDIR/new-job" --ranks "$2" --host-size 2 --fault slow-compute >/dev/null
    mv -- "$BATS_TEST_TMPDIR/new-job" "$1"
}

# All that a stream says, but its budget, advice and the stages it has passed, by capture and kind.
records() {
    prof-slice -j "$@" | jq -c 'select(.kind != "advice" and .kind != "budget") |
        del(.path, .stages, .slice_done, .advise_done)' |
        awk -F '"' '$4 == "capture" { n++ } { print n + 0, $4, $0 }' | sort -s -k 1,1n -k 2,2
}

on_one_machine() {
    prof-load -q -- "$@" | prof-comm -sm | records
}

# break_rank FOLDER: leaves its last capture without anything to decode, and prints its name.
break_rank() {
    local captures=("$1"/PROF_*)
    rm -r -- "${captures[-1]:?}"/*
    echo "${captures[-1]##*/}"
}

failures() {
    { prof-slice -j "$1" || (($? == 3)); } | jq -r 'select(.code // "" | startswith("failed_")).text'
}

assert_nothing_evaluated() {
    assert_equal "$(find "$BATS_TEST_TMPDIR" "$BATS_FILE_TMPDIR" -name evaluated)" ""
}

# Every other host is this one, and has no $SHELL, as in a container. The host "mute" runs nothing.
stand_in_for_ssh() {
    mkdir bin
    cat >bin/ssh <<'END'
#!/bin/sh
[ "$1" != mute ] || exit 0
shift
[ "$1" != -- ] || shift
exec env -u SHELL sh -c "$*"
END
    chmod +x bin/ssh
    PATH=$PWD/bin:$PATH
    unset PARALLEL_SSH
}
