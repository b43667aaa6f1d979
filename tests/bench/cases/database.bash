# msprof's database.
# shellcheck shell=bash disable=SC2016

prepare derived 'prof-decode "$CAPTURE" | prof-hwts | prof-pmu | prof-overlap'

measure prof-db 'prof-db -o "$OUT/db" "$ROUND/derived"'
measure prof-info 'prof-info "$CAPTURE"'
