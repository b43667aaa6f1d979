# The shapes that tempt a program to hold everything. They run once, whatever the sizes.
# shellcheck shell=bash disable=SC2016

# Each range lies inside the one before, and every tenth launches a task.
nested_ranges() {
    seq "$1" | awk -v n="$1" '
        { printf "{\"kind\":\"user_range\",\"name\":\"r%d\",\"thread\":1,\"start_ns\":%d0,\"duration_ns\":%d0}\n", $1 % 100, $1, 2 * (n - $1) + 1 }
        $1 % 10 == 0 { printf "{\"kind\":\"task\",\"thread\":1,\"launch_ns\":%d1,\"start_ns\":%d2,\"duration_ns\":5}\n", $1, $1 }
        $1 % 8192 == 0 { printf "{\"kind\":\"watermark\",\"time_ns\":%d0}\n", $1 }'
}

hard_shapes() {
    local export='prof-export -o "$OUT" "$ROUND/hard"'
    nested_ranges 10000000 | "$BIN/prof-slice" >"$ROUND/nested"
    measure '10 million nested ranges' 'prof-range "$ROUND/nested" | prof-stat --by range'
    prepare names 'prof-synth -o "$ROUND/hard" --tasks 1000000 --names 1000000 --metrics none'
    measure 'a million names' "$export"
    rm -r "$ROUND/hard"
    prepare wait 'prof-synth -o "$ROUND/hard" --tasks 10000000 --level 0 --metrics none \
        --long-wait --unrun --unfinished'
    measure 'a wait over 10M tasks' 'prof-decode "$ROUND/hard" | prof-hwts | prof-iter | prof-overlap'
    rm -r "$ROUND/hard" "$ROUND/nested"
}

only_once hard_shapes
