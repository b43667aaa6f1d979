# What the files in cases/ are written with. They are sourced once for each input, and have:
#
#   $CAPTURE                        the capture
#   $OUT                            a folder that is empty at the start of each run
#   $ROUND                          a folder that lasts as long as this input
#   prepare FILE COMMAND            saves the command's output as $ROUND/FILE, once and untimed
#   measure NAME COMMAND [EXPORTS]  times a pipeline and prints its row; EXPORTS is the msprof
#                                   job that it replaces: "summary" or "summary timeline"
#   against NAME COMMAND            times a peer of the case before; its speedup is ours over it
#   relative_to NAME MICROSECONDS   prints the time of the case before, in times of another's;
#                                   each case leaves its time in $best_us
#   cpu_row NAME COMMAND            prints a row with the CPU time of one run; sets cpu_ms, peak_mb
#   only_once FUNCTION              calls it for the first input alone
#
# Commands are bash text in single quotes, and their stdout is thrown away.
# shellcheck shell=bash

MEMORY_LIMIT_MB=64
SLOW_PEER_US=30000000 # a slower peer runs only once
OVER_LIMIT=
export CAPTURE ROUND=$WORK/round OUT=$WORK/out
declare -A msprof_us has_run

die() {
    echo "bench: $*" >&2
    exit 1
}

only_once() {
    [[ -n ${has_run[$1]-} ]] || "$1"
    has_run[$1]=yes
}

# Stand-ins for the programs, each of which logs its peak memory. The pipelines are copied,
# so that they find the stand-ins next to themselves.
make_metered_programs() {
    local program name time
    time=$(type -P time) || die "GNU time is missing; on Debian: .ci/install test"
    mkdir "$WORK/metered"
    for program in "$BIN"/*; do
        name=${program##*/}
        if [[ $(head -c 2 "$program") == '#!' ]]; then
            cat "$program"
        else
            printf '#!/usr/bin/env bash\nexec %q -qa -o %q -f "%s %%M" %q "$@"\n' \
                "$time" "$WORK/peaks" "$name" "$program"
        fi >"$WORK/metered/$name"
    done
    chmod +x "$WORK"/metered/*
}

# run_once FOLDER-OF-PROGRAMS COMMAND: sets elapsed_us.
run_once() {
    rm -rf "$OUT" && mkdir "$OUT"
    local start=${EPOCHREALTIME/./}
    PATH=$1:$PATH bash -eo pipefail -c "$2" >/dev/null 2>"$WORK/stderr" </dev/null ||
        die "failed: $2"$'\n'"$(tail -n 20 "$WORK/stderr")"
    elapsed_us=$((${EPOCHREALTIME/./} - start))
}

# time_best COMMAND: sets best_us.
time_best() {
    local run
    for ((run = 0; run < ${BENCH_RUNS:-3}; run++)); do
        run_once "$BIN" "$1"
        best_us=$((run == 0 || elapsed_us < best_us ? elapsed_us : best_us))
    done
}

# enlarged CASE TIMES SYNTH-FLAG...: sets CAPTURE to a real capture repeated, or else to one that
# is generated, and `made_by` to which.
enlarged() {
    local real=("$SHARED/corpus/real/$1"/capture/PROF_*)
    if [[ ! -d ${real[0]} || ! -x $SHARED/tools/enlarge ]] || ! command -v python3 >/dev/null; then
        CAPTURE=$("$BIN/prof-synth" -o "$ROUND/capture" "${@:3}") made_by="prof-synth ${*:3}"
    elif (($2 == 1)); then
        CAPTURE=${real[0]} made_by=$1
    else
        "$SHARED/tools/enlarge" "${real[0]}" "$2" "$ROUND/capture" >/dev/null
        CAPTURE=$ROUND/capture/${real[0]##*/} made_by="$1 x$2"
    fi
}

make_capture() {
    case $1 in
    counters) enlarged fla-gdr 1000 --tasks 127000 ;;
    kernel) enlarged harness-kernel 1 --steps 1 --layers 1 ;;
    wraps-*) enlarged none 0 --tasks "${1#wraps-}" --streams 64 --wrap 1000 ;;
    *[!0-9]*) CAPTURE=$(realpath "$1") made_by=${CAPTURE##*/} ;;
    *) enlarged fast-qwen $((($1 + 3999) / 4000)) --tasks "$1" --level 0 ;;
    esac
}

# shellcheck disable=SC2016 # commands are expanded when they run
start_round() {
    rm -rf "$ROUND" && mkdir "$ROUND"
    msprof_us=()
    make_capture "$1"
    sync -f "$ROUND"
    time_best 'find "$CAPTURE" -type f -exec cat {} + | cat'
    cat_us=$best_us
    printf '\n%s: %s MB, which cat sends down a pipe in %s s; %s cores\n' "$made_by" \
        "$(du -sm "$CAPTURE" | cut -f 1)" "$(ratio "$cat_us" 1000000 3)" "$(nproc)"
    print_row case seconds 'x cat' speedup 'peak MB (speedup is over msprof)'
}

ratio() {
    awk -v a="$1" -v b="$2" "BEGIN { printf \"%.$3f\", a / b }"
}

print_row() {
    printf '%-24s %8s %7s %8s  %s\n' "$@"
}

# Times one of msprof's exports, once a round. It writes into the capture, so it gets a copy,
# and its later exports reuse what the first has parsed.
time_msprof() {
    [[ -z ${msprof_us[$1]-} ]] || return 0
    if [[ ! -d $ROUND/msprof ]]; then
        mkdir "$ROUND/msprof" && cp -r "$CAPTURE" "$ROUND/msprof" && chmod -R u+w "$ROUND/msprof"
    fi
    run_once "$BIN" "$(printf '%q ' "$(type -P time)" -o "$WORK/peaks" -f 'largest %M' \
        python3 "$MSPROF_PY" export "$1" -dir "$ROUND/msprof")"
    # It exits with 0 even when it has done nothing.
    local made=op_summary
    [[ $1 == summary ]] || made=msprof
    compgen -G "$ROUND/msprof/*/mindstudio_profiler_output/${made}_*" >/dev/null ||
        die "msprof export $1 wrote nothing"
    msprof_us[$1]=$elapsed_us
    print_row "msprof export $1" "$(ratio "$elapsed_us" 1000000 3)" \
        "$(ratio "$elapsed_us" "$cat_us" 1)" '' "$(peaks)"
}

# The greatest peak of each program in the log.
peaks() {
    sort -k 1,1 -k 2,2nr "$WORK/peaks" |
        awk '!seen[$1]++ { sub(/^prof-/, ""); printf "%s%s %.0f", n++ ? ", " : "", $1, $2 / 1024 }'
}

# The sync keeps the kernel from writing the file back while a case is timed.
prepare() {
    [[ -e $ROUND/$1 ]] || run_once "$BIN" "{ $2; } >\"\$ROUND/$1\" && sync -f \"\$ROUND\""
}

measure() {
    local name=$1 command=$2 job vendor_us=0 speedup=-
    for job in ${MSPROF_PY:+${3-}}; do
        time_msprof "$job"
        vendor_us=$((vendor_us + ${msprof_us[$job]}))
    done
    : >"$WORK/peaks"
    run_once "$WORK/metered" "$command" # this also warms the cache
    time_best "$command"
    ((vendor_us == 0)) || speedup=$(ratio "$vendor_us" "$best_us" 0)x
    print_row "$name" "$(ratio "$best_us" 1000000 3)" "$(ratio "$best_us" "$cat_us" 1)" \
        "$speedup" "$(peaks)"
    OVER_LIMIT+=$(awk -v name="$name" -v limit=$((MEMORY_LIMIT_MB * 1024)) \
        '$2 > limit { printf " %s (%s)", $1, name }' "$WORK/peaks")
}

against() {
    local ours_us=$best_us
    run_once "$BIN" "$(printf '%q ' "$(type -P time)" -o "$WORK/peaks" -f 'largest %M' \
        bash -eo pipefail -c "$2")"
    best_us=$elapsed_us
    ((elapsed_us > SLOW_PEER_US)) || time_best "$2"
    print_row "  against $1" "$(ratio "$best_us" 1000000 3)" "$(ratio "$best_us" "$cat_us" 1)" \
        "$(ratio "$best_us" "$ours_us" 2)x" "$(peaks)"
}

relative_to() {
    printf '  %s times %s\n' "$(ratio "$best_us" "$2" 2)" "$1"
}

cpu_row() {
    run_once "$BIN" "$(printf '%q ' "$(type -P time)" -o "$WORK/cpu" -f '%U %S %M' bash -ec "$2")"
    read -r cpu_ms peak_mb < <(awk '{ printf "%d %d\n", ($1 + $2) * 1000, $3 / 1024 }' "$WORK/cpu")
    print_row "$1" "$(ratio "$cpu_ms" 1000 2)" - - "largest $peak_mb (seconds are of CPU)"
}
