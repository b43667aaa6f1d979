# The main job: from a raw capture to msprof's outputs.
# shellcheck shell=bash disable=SC2016

tasks_of_capture='prof-decode "$CAPTURE" | prof-hwts | prof-pmu'

measure decode 'prof-decode "$CAPTURE"'
measure 'its first pass' '{ prof-decode "$CAPTURE" || true; } | head -c 1'
measure op_summary "$tasks_of_capture"' | prof-csv -t op_summary >"$OUT/table"' summary
measure timeline "$tasks_of_capture"' | prof-tojson >"$OUT/timeline"'
measure prof-export 'prof-export -o "$OUT" "$CAPTURE"' 'summary timeline'
mv "$OUT" "$ROUND/exported" && sync -f "$ROUND"
against 'a copy' 'cp -r --reflink=never "$ROUND/exported" "$OUT"'
rm -r "$ROUND/exported"
