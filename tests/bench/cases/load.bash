# The usual chain, what its two filters for models cost, and a complete diagnosis.
# shellcheck shell=bash disable=SC2016

measure prof-load 'prof-load -q "$CAPTURE"'
against 'no model' 'prof-decode "$CAPTURE" | prof-hwts | prof-pmu | prof-iter -q --marks-or-auto |
    prof-mem -q | prof-overlap --latency | prof-comm -q'
measure prof-advise 'prof-advise -t "$CAPTURE"'
