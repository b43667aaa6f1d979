# Timelines: written, cut into pieces, and read.
# shellcheck shell=bash disable=SC2016

prepare tasks 'prof-decode "$CAPTURE" | prof-hwts'
prepare whole.json 'prof-tojson "$ROUND/tasks"'
# jq needs ten times a file's size, so it gets a piece.
prepare piece.json 'prof-slice --split 100M --epoch -o "$OUT" "$ROUND/tasks" >/dev/null &&
    cat "$(ls -S "$OUT"/*.json | sed -n 1p)"'

measure 'write a timeline' 'prof-tojson "$ROUND/tasks" >"$OUT/timeline"'
against cat 'cat <"$ROUND/whole.json" >>"$OUT/timeline"' # appending rules out a mere reflink
measure 'write a Perfetto trace' 'prof-perfetto "$ROUND/tasks" >"$OUT/timeline"'
against prof-tojson 'prof-tojson "$ROUND/tasks" >"$OUT/timeline"'
measure 'write pieces' 'prof-slice --split 200M -o "$OUT" "$ROUND/tasks"'
measure 'split a timeline' 'prof-decode "$ROUND/piece.json" | prof-slice --split 20M -o "$OUT"'
against 'jq length' 'jq length "$ROUND/piece.json"'
