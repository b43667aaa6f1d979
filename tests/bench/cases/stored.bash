# One iteration out of an imported capture of 10 million tasks, against all of them.
# It runs once, whatever the sizes, and needs about 7 GB in $TMPDIR.
# shellcheck shell=bash disable=SC2016

stored_iteration() {
    local export='prof-msprof export summary --no-db -dir "$ROUND"/long/PROF_*'
    prepare imported 'prof-synth -o "$ROUND/long" --tasks 10000000 --level 0 --metrics none &&
        prof-msprof import -dir "$ROUND"/long/PROF_*'
    measure 'slice one iteration' \
        'prof-slice -i 5000 "$ROUND"/long/*/profpipe/* | prof-csv -t op_summary'
    against 'all of them' 'prof-csv -t op_summary "$ROUND"/long/*/profpipe/*'
    measure 'export one iteration' "$export --model-id 4294967295 --iteration-id 5000"
    against 'all of them' "$export"
    rm -r "$ROUND/long"
}

only_once stored_iteration
