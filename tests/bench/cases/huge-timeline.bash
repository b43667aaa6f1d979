# A timeline of over 4 GiB goes into a pipe and comes out of one, in under 256 MB in all.
# It runs once, whatever the sizes, and needs about 4 GB in $TMPDIR.
# shellcheck shell=bash disable=SC2016

huge_timeline() {
    local least=$((4 << 30)) limit_mb=256 total_mb side
    prepare rank 'prof-decode "$(prof-synth -o "$OUT/rank" --tasks 100000)" | prof-hwts'
    prepare copies 'echo $(((4400 << 20) / $(prof-tojson "$ROUND/rank" | wc -c) + 1))'
    : >"$WORK/peaks"
    run_once "$WORK/metered" '
        for _ in $(seq "$(<"$ROUND/copies")"); do cat "$ROUND/rank"; done | prof-tojson --epoch |
            dd bs=1M 2>"$ROUND/in" | prof-decode | prof-tojson | dd bs=1M 2>"$ROUND/out"'
    total_mb=$(awk '{ sum += $2 } END { printf "%.0f", sum / 1024 }' "$WORK/peaks")
    # shellcheck disable=SC2154 # run_once sets it
    print_row 'timeline over 4 GiB' "$(ratio "$elapsed_us" 1000000 3)" - - \
        "$(peaks); $total_mb in all"
    for side in in out; do
        awk -v side="$side" -v least=$least \
            'END { printf "    %s: %.2f GiB\n", side, $1 / 2^30; exit $1 <= least }' "$ROUND/$side" ||
            die "the timeline $side is not over 4 GiB"
    done
    ((total_mb < limit_mb)) || die "the timeline took over $limit_mb MB in all"
}

only_once huge_timeline
