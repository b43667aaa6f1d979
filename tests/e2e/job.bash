# Writes the files of JOB folders by hand.
# shellcheck shell=bash

# little_endian BYTES NUMBER
little_endian() {
    local i
    for ((i = 0; i < $1; i++)); do
        printf '%b' "\\x$(printf %02x $(($2 >> 8 * i & 255)))"
    done
}

# trace_records TAG:TICK...
trace_records() {
    local point
    for point; do
        little_endian 8 "${point%:*}"
        little_endian 4 0
        little_endian 8 "${point#*:}"
    done
}

# hwts_records STREAM:TASK:START:END...
hwts_records() {
    local run stream task ticks count=0 is_end
    for run; do
        IFS=: read -r stream task 'ticks[0]' 'ticks[1]' <<<"$run"
        for is_end in 0 1; do
            little_endian 6 $((count++ % 16 << 4 | is_end | 0x6BD3 << 16))
            little_endian 2 "$task"
            little_endian 8 "${ticks[is_end]}"
            little_endian 4 "$stream"
            head -c 44 /dev/zero
        done
    done
}

# fields KIND FIELD,... <STREAM: the rows without their heading.
fields() {
    prof-csv -k "$1" -f "$2" | tail -n +2
}
