# Timelines as input, against jq, which only counts the events; and pieces.
# shellcheck shell=bash disable=SC2016

prepare tasks 'prof-decode "$CAPTURE" | prof-hwts'
prepare timeline.json 'prof-slice --to 1s "$ROUND/tasks" | prof-tojson --epoch'

measure 'write pieces' 'prof-slice --split 200M -o "$OUT" "$ROUND/tasks"'
measure 'read a timeline' 'prof-decode "$ROUND/timeline.json"'
time_best '"$(type -P time)" -o "$ROUND/jq" -f "jq %M" jq length "$ROUND/timeline.json"'
cp "$ROUND/jq" "$WORK/peaks"
# shellcheck disable=SC2154 # bench.bash sets them
print_row 'jq length of it' "$(ratio "$best_us" 1000000 3)" "$(ratio "$best_us" "$cat_us" 1)" - \
    "$(peaks)"
