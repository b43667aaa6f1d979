# Communication: a job of many ranks, each reduced to a summary, and their merge.
# shellcheck shell=bash disable=SC2016

summaries_of() {
    echo 'prof-synth -o "$ROUND/job" --ranks '"$1"' --metrics none >/dev/null &&
        prof-decode "$ROUND/job" | prof-hwts | prof-iter | prof-comm --summary && rm -r "$ROUND/job"'
}

prepare ranks256 "$(summaries_of 256)"
prepare ranks1024 "$(summaries_of 1024)"

measure merge-256-ranks 'prof-comm --merge "$ROUND/ranks256"'
measure merge-1024-ranks 'prof-comm --merge "$ROUND/ranks1024"'
measure advise-1024-ranks 'prof-advise --summary "$ROUND/ranks1024"'
