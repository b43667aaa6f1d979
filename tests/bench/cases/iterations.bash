# prof-iter: very many iterations, and one out of many. Neither may spill, so TMPDIR leads nowhere.
# shellcheck shell=bash disable=SC2016

end_marks() {
    seq "$(($1 + 1))" | awk '{ printf "{\"kind\":\"mark\",\"device\":0,\"start_ns\":%s000,\"point\":\"iteration_end\"}\n", $1 }
        NR % 8192 == 0 { printf "{\"kind\":\"watermark\",\"time_ns\":%s000}\n", $1 }'
}

[[ -e $WORK/marks ]] || end_marks 10000000 | "$BIN/prof-slice" >"$WORK/marks"
ln -s "$WORK/marks" "$ROUND/marks"
prepare joined 'prof-decode "$CAPTURE" | prof-hwts'
prepare rarest 'prof-slice --where "is_op == true" -k task "$ROUND/joined" | prof-stat --by name |
    prof-sort -j count -n 1 | jq -r "select(.count).name"'

measure '10 million iterations' 'TMPDIR=/nonexistent prof-iter "$ROUND/marks"'
measure 'find the period' 'prof-iter --auto "$ROUND/joined"'
measure 'one iteration of many' 'export TMPDIR=/nonexistent
    prof-iter --anchor "$(<"$ROUND/rarest")" "$ROUND/joined" | prof-slice --iteration 2'
