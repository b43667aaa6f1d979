# The encodings, and questions to a stream that was kept.
# shellcheck shell=bash disable=SC2016

prepare tasks 'prof-decode "$CAPTURE" | prof-hwts'
prepare tasks.zst 'prof-decode -z "$ROUND/tasks"'
prepare tasks.ndjson 'prof-slice -j --kind task "$ROUND/tasks"'

measure 'pass frames on' 'cat "$ROUND/tasks" | prof-slice --from 0 | cat'
against cat 'cat "$ROUND/tasks" | cat | cat'
measure 'choose frames' 'cat "$ROUND/tasks" | prof-slice --device 0- | cat'
against cat 'cat "$ROUND/tasks" | cat | cat'
measure 'test every record' 'cat "$ROUND/tasks" | prof-slice -w "start_ns != 1" | cat'
against cat 'cat "$ROUND/tasks" | cat | cat'
measure 'write zstd' 'prof-decode -z "$ROUND/tasks"'
measure 'read zstd' 'prof-decode "$ROUND/tasks.zst"'
measure 'write tasks as NDJSON' 'prof-slice -j --kind task "$ROUND/tasks"'
measure 'read tasks as NDJSON' 'prof-decode "$ROUND/tasks.ndjson"'
measure 'top op types' 'prof-stat --by op_type "$ROUND/tasks" | prof-sort -r total_ns -n 10'
measure 'sort all tasks' 'prof-sort -k task -r duration_ns "$ROUND/tasks"'

measure 'statistics by name' 'prof-stat -k task --by name "$ROUND/tasks"'
if command -v mlr >/dev/null; then
    prepare tasks.csv 'prof-csv -k task "$ROUND/tasks"'
    against Miller \
        'mlr --icsv --ojson stats1 -a count,sum,min,mean,max -f duration_ns -g name "$ROUND/tasks.csv"'
fi
