# The usual chain, what its two filters for models cost, and a complete diagnosis.
# shellcheck shell=bash disable=SC2016,SC2154

measure prof-load 'prof-load -q "$CAPTURE"'
against 'no model' 'prof-decode "$CAPTURE" | prof-hwts | prof-pmu | prof-iter -q --marks-or-auto |
    prof-mem -q | prof-overlap --latency | prof-comm -q'

measure op_summary 'prof-decode "$CAPTURE" | prof-hwts | prof-pmu |
    prof-csv -t op_summary >"$OUT/table"'
op_summary_us=$best_us
measure prof-advise 'prof-advise -t "$CAPTURE"'
relative_to op_summary "$op_summary_us"
