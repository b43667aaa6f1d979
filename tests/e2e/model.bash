# Small runs of a model, written as lists of op types.
# shellcheck shell=bash

# run_of WORD...: prints a stream with one op of 10 µs for each word, 12 µs apart. A word is TYPE,
# or TYPE:INPUT_SHAPES. The ops have no op_type, as at level 0.
run_of() {
    jq -nc '$ARGS.positional | to_entries[] | (.value | split(":")) as [$type, $shapes] |
        {kind: "task", start_ns: (.key * 12000), duration_ns: 10000, device: 0, stream: 1,
         name: "aclnnOp_\($type)AiCore_\($type)", input_shapes: $shapes} |
        with_entries(select(.value != null))' --args "$@"
}

# repeat COUNT WORD...: prints the words so many times.
repeat() {
    local i
    for ((i = 0; i < $1; i++)); do echo "${@:2}"; done
}

# field_of KIND FIELD: prints that field of the stream's records in one line, with - where absent.
field_of() {
    jq -rs --arg kind "$1" --arg field "$2" 'map(select(.kind == $kind) | .[$field] // "-") | join(" ")'
}
