# -P on 16 ranks: the speed-up of the default over -P 1, and each stage's share of the CPU time.
# With a core for each process, -P 1 takes about the CPU time x the largest share, and -P N takes
# 1/N of that. It runs once, on inputs of its own; BENCH_RANK_STEPS is the size of a rank.
# shellcheck shell=bash disable=SC2016,SC2154 # bench.bash sets best_us

# Stand-ins that log the CPU time of each filter and sink. The front ends are copied, so that they
# find the stand-ins next to themselves.
make_timed_programs() {
    local program
    mkdir "$ROUND/timed"
    for program in "$BIN"/*; do
        printf '#!/usr/bin/env bash\nTIMEFORMAT="%s %%3U %%3S"\n{ time %q "$@" 2>&3; } 3>&2 2>>%q\n' \
            "${program##*/prof-}" "$program" "$ROUND/cpu" >"$ROUND/timed/${program##*/}"
    done
    cp "$BIN"/prof-{load,decode,export,torch} "$ROUND/timed"
    chmod +x "$ROUND"/timed/*
}

# What the stand-ins leave of the total is prof-decode's, with the copying to sinks or to stdout.
print_shares() {
    : >"$ROUND/cpu"
    run_once "$ROUND/timed" "TIMEFORMAT='all %3U %3S'; { time $1 2>&3; } 3>&2 2>>\"\$ROUND/cpu\""
    awk '$1 == "all" { all = $2 + $3; next } { cpu[$1] += $2 + $3; stages += $2 + $3 }
         END { cpu["decode"] = all - stages; for (name in cpu) print cpu[name], name, all }' \
        "$ROUND/cpu" | sort -nr |
        awk 'NR == 1 { printf "  %.2f s of CPU:", $3 }
             { printf "%s %s %.0f%%", (NR > 1 ? "," : ""), $2, 100 * $1 / $3 } END { print "" }'
}

# speed_up NAME COMMAND
speed_up() {
    time_best "$2 -P 1"
    local serial_us=$best_us
    print_row "$1 -P 1" "$(ratio "$best_us" 1000000 3)" - - ''
    time_best "$2"
    print_row "$1" "$(ratio "$best_us" 1000000 3)" - "$(ratio "$serial_us" "$best_us" 2)x" \
        '(speedup is over -P 1)'
    print_shares "$2"
}

sixteen_ranks() {
    local synth="prof-synth --ranks 16 --steps ${BENCH_RANK_STEPS:-600}"
    prepare ranks.paths "$synth"' -o "$ROUND/ranks"'
    prepare torch-ranks.paths "$synth"' --torch 2025 -o "$ROUND/torch-ranks"'
    make_timed_programs
    speed_up load-16 'prof-load -q "$ROUND/ranks"'
    speed_up export-16 'prof-export -o "$OUT" "$ROUND/ranks"'
    speed_up torch-16 'prof-torch -o "$OUT" "$ROUND/torch-ranks"'
    rm -r "$ROUND"/{ranks,torch-ranks,timed}
}

only_once sixteen_ranks
