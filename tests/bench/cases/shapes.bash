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

# growth NAME COMMAND: its CPU time on $ROUND/1100000, against ten runs on $ROUND/110000.
growth() {
    local cpu_ms peak_mb
    cpu_row "$1 10 x 110k" "for _ in {1..10}; do IN=\$ROUND/110000; $2; done"
    local small_ms=$cpu_ms
    cpu_row "$1 1.1M" "IN=\$ROUND/1100000; $2"
    printf '  %s times the CPU for 10 times the names; the aim is under 15\n' \
        "$(ratio $((10 * cpu_ms)) "$small_ms" 1)"
    ((peak_mb < MEMORY_LIMIT_MB)) || OVER_LIMIT+=" $1 (many names)"
}

many_names() {
    local count
    for count in 110000 1100000; do
        prepare "$count.path" "prof-synth -o \"\$ROUND/$count\" --tasks $count --names $count"
        prepare "$count.pp" "prof-load -q --for tasks \"\$ROUND/$count\""
    done
    growth decode 'prof-decode "$IN"'
    growth stat 'prof-stat --by name "$IN.pp"'
    growth sort 'prof-sort name "$IN.pp"'
    growth html 'prof-html "$IN.pp"'
    growth db 'prof-db -o "$OUT/run.db" "$IN.pp"'
    rm -r "$ROUND"/110000*
    prepare torch-names 'prof-synth -o "$ROUND/hard" --tasks 1100000 --names 1100000 \
        --torch 2025 --mstx --layers 1 --long-wait'
    measure 'names, torch and a wait' 'prof-load -q --auto --for report "$ROUND/hard" | prof-html'
    rm -r "$ROUND/hard"
}

# tasks COUNT PADDING: each has a stream of its own, and a name with so many more bytes.
tasks() {
    seq "$1" | awk -v size="$2" '
        BEGIN { for (pad = "x"; length(pad) < size;) pad = pad pad; pad = substr(pad, 1, size) }
        { printf "{\"kind\":\"task\",\"name\":\"op%d%s\",\"is_op\":true,\"device\":0,\"stream\":%d,\"thread\":1,\"launch_ns\":%d000,\"start_ns\":%d100,\"duration_ns\":500}\n", $1, pad, $1, $1, $1 }'
}

wide_shapes() {
    tasks 131072 0 >"$ROUND/wide"
    measure '131,072 streams' 'prof-tojson "$ROUND/wide"; prof-perfetto "$ROUND/wide"
        prof-slice --split 20M -o "$OUT" "$ROUND/wide"'
    tasks 150 900000 >"$ROUND/wide"
    measure '150 names of 900 kB' 'prof-classify "$ROUND/wide" | prof-overlap | prof-advise | prof-html
        prof-stat --by name "$ROUND/wide" | prof-sort name | prof-csv
        prof-tojson "$ROUND/wide"; prof-perfetto "$ROUND/wide"; prof-flame "$ROUND/wide"
        prof-db -o "$OUT/run.db" "$ROUND/wide"'
    rm "$ROUND/wide"
}

only_once hard_shapes
only_once many_names
only_once wide_shapes
