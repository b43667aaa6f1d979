# Reading the vendor's exports, against reading the raw capture that they were made from.
# shellcheck shell=bash disable=SC2016,SC2154

# Each export gets a folder of its own, so that prof-decode reads no other export beside it.
prepare exports.list 'prof-export -o "$OUT" "$CAPTURE" && mkdir "$ROUND"/{csv,db,json} &&
    mv -v "$OUT"/*/*/op_summary_*.csv "$ROUND/csv" && mv -v "$OUT"/*/msprof_*.db "$ROUND/db" &&
    mv -v "$OUT"/*/*/msprof_*.json "$ROUND/json"'

measure 'raw capture to tasks' 'prof-decode "$CAPTURE" | prof-hwts'
raw_us=$best_us

for format in db json csv; do
    measure "read the $format" 'prof-decode "$ROUND"/'$format
    relative_to 'the raw capture' "$raw_us"
done

measure 'group the csv by name' 'prof-decode "$ROUND/csv" | prof-stat --by name'
if command -v duckdb >/dev/null; then
    export GROUPING='SELECT "Op Name", count(*), sum(us), min(us), avg(us), max(us)
        FROM (SELECT "Op Name", "Task Duration(us)" AS us FROM read_csv($$*.csv$$)) GROUP BY 1'
    against DuckDB 'cd "$ROUND/csv" && duckdb -csv -c "$GROUPING"'
fi
