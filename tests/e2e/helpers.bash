# What every bats file starts with, by `load helpers`: the built programs first on PATH,
# pipefail, and an empty working folder for each test. A file that defines its own setup()
# calls common_setup from it.
# shellcheck shell=bash disable=SC2034,SC2154 # the tests use ROOT and SHARED; bats sets output

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
SHARED=${PROFPIPE_SHARED:-$ROOT/../shared}
BIN=${PROFPIPE_BUILD:-$ROOT/build}/bin
export PATH=$BIN:$PATH LC_ALL=C.UTF-8

common_setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

setup() {
    common_setup
}

# Skips the test without the real captures in $SHARED/corpus.
need_corpus() {
    [[ -d $SHARED/corpus ]] || skip "no corpus in ../shared"
}

need_command() {
    command -v "$1" >/dev/null || skip "no $1"
}

# Skips the test unless $SHARED/tools/compare can run.
need_compare() {
    need_corpus
    need_command python3
}

# sample [PROF-SYNTH FLAG]...: prints the path of a generated capture. Tests that ask with the
# same flags share it, so they must not change it.
sample() {
    local folder
    folder=$BATS_RUN_TMPDIR/sample-$(cksum <<<"$*" | tr ' ' -)
    if [[ ! -s $folder.path ]]; then
        prof-synth -o "$folder" --truth "$folder.truth" "$@" >"$folder.path" || return
    fi
    cat "$folder.path"
}

# sample_truth [PROF-SYNTH FLAG]...: prints the path of that capture's truth file.
sample_truth() {
    echo "$(dirname "$(sample "$@")").truth"
}

# Filters NDJSON: removes the one field in which two copies of a capture differ.
without_path() {
    sed -E '/^\{"kind":"capture"/s/,"path":"([^"\\]|\\.)*"//'
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [[ $1 == "$2" ]] && return
    printf 'expected: %s\nactual:   %s\n' "$2" "$1" >&2
    return 1
}

# assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
    return 1
}

# refuses STATUS MESSAGE COMMAND...: the command exits with STATUS and says MESSAGE on stderr.
refuses() {
    run "-$1" --separate-stderr "${@:3}"
    assert_contains "$stderr" "$2"
}
