# Raw data and what is exported from it give the same facts, as far as the export holds them.

load helpers

# Each route, and the facts that it holds. route_NAME prints its input, given the export's folder.
ROUTES=(
    'tables ops'
    'database ops'
    'folder ops'
)

route_tables() {
    mkdir tables
    find "$1" -name '*.csv' -exec cp -t tables {} +
    echo tables
}

route_database() {
    find "$1" -name 'msprof_*.db'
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
            (select(is_op) | ["ops", .device, at(.start_ns), .duration_ns, .name])
        ) | "\(.[0]) \(.[1:])"' | sort
}

# round_trip SORTS PROF-SYNTH-FLAG...: the raw data must have facts of those sorts.
round_trip() {
    local raw route name sorts sort
    raw=$(sample --steps 3 --layers 1 "${@:2}")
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
    round_trip ops
}
