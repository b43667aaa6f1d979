# Reports and comparisons.
# shellcheck shell=bash disable=SC2016

prepare run 'prof-decode "$CAPTURE" | prof-hwts | prof-iter | prof-overlap'

measure 'report' 'prof-html "$ROUND/run"'
measure 'compare two runs' 'prof-diff "$ROUND/run" "$ROUND/run"'
measure 'time by enclosing call' 'prof-range -k call "$ROUND/run" | prof-stat --by range'
