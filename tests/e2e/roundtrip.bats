# Raw data and what is exported from it give the same facts, as far as the export holds them.

load helpers

# Each route, and the facts that it holds. route_NAME prints its input, given the export's folder.
ROUTES=(
    'tables ops collectives steps ranges memory modules'
    'database ops collectives launches ranges memory modules blocks'
    'folder ops collectives steps launches ranges memory modules blocks'
    'tables_and_timeline ops collectives steps launches ranges memory modules'
    'tables_and_tasks ops steps ranges memory modules'
    'timeline ops collectives steps launches ranges memory'
)

route_tables() {
    mkdir tables
    find "$1" -name '*.csv' -exec cp -t tables {} +
    echo tables
}

route_tables_and_timeline() {
    mkdir both
    find "$1" -name '*.csv' -exec cp -t both {} +
    cp "$(route_timeline "$1")" both
    echo both
}

# The timeline has only the tasks, as when other tracks were switched off.
route_tables_and_tasks() {
    local timeline
    timeline=$(route_timeline "$1")
    mkdir tasks
    find "$1" -name '*.csv' -exec cp -t tasks {} +
    jq 'map(select(.ph == "M" or .args["Task Type"]))' "$timeline" >"tasks/${timeline##*/}"
    echo tasks
}

route_database() {
    find "$1" -name 'msprof_*.db'
}

route_timeline() {
    find "$1" -name 'msprof_[0-9]*.json' -o -name trace_view.json
}

route_folder() {
    echo "$1"
}

# facts PATH: a line for each fact, which starts with its sort. Times count from the first op.
facts() {
    prof-decode "$1" | prof-hwts | prof-iter -q -j 2>/dev/null | jq -rs '
        def is_op: .kind == "task" and .is_op and .task_type != "COMMUNICATION";
        (map(select(is_op).start_ns) | min) as $zero |
        def at(time): if time then time - $zero else null end;
        .[] | (
            (select(is_op) | ["ops", .device, at(.start_ns), .duration_ns, .name]),
            (select(.kind == "comm_op") | ["collectives", at(.start_ns), .duration_ns, .name]),
            (select(is_op and .call) | ["launches", .device, at(.start_ns), .call, at(.call_ns), .thread]),
            (select(is_op) | ["steps", .device, at(.start_ns), .iteration]),
            (select(.kind == "iteration") | ["steps", .device, .model, .iteration, at(.start_ns),
                .time_ns, .fp_bp_ns, .refresh_ns, .data_aug_ns, .reduces]),
            (select(.kind == "user_range") | ["ranges", .device, at(.start_ns), .duration_ns, .name,
                .type, .domain, .thread // .host_thread]),
            (select(.kind == "npu_memory") | ["memory", .device, at(.start_ns), .scope, .used_bytes]),
            (select(.kind == "module_memory") | ["modules", .device, at(.start_ns), .module,
                .reserved_bytes]),
            (select(.kind == "op_memory") | ["blocks", .device, at(.start_ns), .name, .action,
                .address, .size_bytes, .allocated_bytes])
        ) | "\(.[0]) \(.[1:])"' | sort
}

# round_trip SORTS PROF-SYNTH-FLAG...: the raw data must have facts of those sorts.
round_trip() {
    local raw route name sorts sort
    raw=$(sample --steps 3 --layers 1 "${@:2}" | head -n 1)
    facts "$raw" >raw.facts
    for sort in $1; do
        grep -q "^$sort " raw.facts
    done
    prof-export -o out "$raw"
    for route in "${ROUTES[@]}"; do
        read -r name sorts <<<"$route"
        echo "route: $name"
        facts "$("route_$name" out)" >"$name.facts"
        diff <(grep -E "^(${sorts// /|}) " raw.facts) <(grep -E "^(${sorts// /|}) " "$name.facts")
    done
}

@test "a training run comes back from its exports" {
    round_trip 'ops steps launches' --devices 2
}

@test "ranges and memory come back from their exports" {
    round_trip 'ranges memory blocks' --mstx --samples 3
}

@test "steps with only a start and an end come back from their exports" {
    round_trip steps --marks step --level 0
}

@test "a static graph comes back from its exports" {
    round_trip 'ops steps' --graph static
}

@test "an ACL graph comes back from its exports" {
    round_trip ops --graph acl
}

@test "a run on an older chip comes back from its exports" {
    round_trip 'ops steps' --chip 1 --samples 2
}

@test "a PyTorch run comes back from its exports" {
    round_trip 'ops steps launches' --torch 2025
}

@test "a run that communicates comes back from its exports" {
    round_trip 'ops collectives steps' --ranks 2 --expand aicpu
}

@test "a run on the 950 comes back from its exports" {
    round_trip 'ops steps' --chip 15
}

@test "a second prof-iter keeps the iterations that an export states" {
    local route input model
    prof-export -o out "$(sample --steps 3 --layers 1 --graph static)"
    for route in tables timeline; do
        input=$("route_$route" out)
        prof-decode "$input" | prof-hwts >joined.pp
        prof-iter joined.pp | prof-iter --model 7 >twice.pp
        assert_equal "$(prof-csv -k iteration -f iteration twice.pp | xargs)" 'iteration 1 2 3'
        for model in 7 8; do
            diff <(prof-iter --model $model joined.pp | prof-csv -f start_ns,iteration) \
                <(prof-iter joined.pp | prof-iter --model $model | prof-csv -f start_ns,iteration)
        done
        assert_equal "$(prof-decode "$input" | prof-iter | prof-hwts | prof-iter |
            prof-csv -k iteration -f iteration | xargs)" 'iteration 1 2 3'
    done
}

@test "Infer ID gives the iterations that a timeline beside the table does not have" {
    prof-msprof export summary -dir "$(sample --steps 3 --layers 1 --graph static)" --output-dir some \
        --model-id 7 --iteration-id 2
    prof-export -o all "$(sample --steps 3 --layers 1 --graph static)"
    route_tables_and_tasks all
    rm tasks/*.csv
    cp some/*/*/op_summary_*.csv tasks
    assert_equal "$(prof-decode tasks | prof-iter | prof-csv -k iteration -f model,iteration | xargs)" \
        'model,iteration 7,2'
}
