# Every route from the captures of a job to its advice gives the same diagnosis.
load helpers

setup() {
    common_setup
    unset MAKEFLAGS MAKELEVEL
}

report() {
    make -s -f "$BIN/../share/profpipe/report.mk" -j2 CAPTURES="$1" OUT=out >/dev/null
}

# Status 3 means that ranks are missing.
keeping() {
    "$@" 2>/dev/null || [[ $? == 3 ]]
}

diagnosis() {
    keeping prof-advise -sj "$@" | grep -E '^\{"kind":"(budget|advice)"'
}

advice_of_page() {
    # A page of summaries has fewer sections to link to.
    grep -o "<div class='advice'>.*" | sed 's/ · <a href=[^>]*>[^<]*<.a>//'
}

routes_agree() {
    diagnosis "$1" >direct
    grep -q '"kind":"budget"' direct
    keeping prof-load -q "$1" | diagnosis | diff direct -
    keeping prof-advise "$1" | diagnosis | diff direct -
    keeping prof-load -q --for report "$1" | keeping prof-comm -q -s | diagnosis | diff direct -

    report "$1" 2>/dev/null
    local summaries
    mapfile -t summaries < <(find out -name summary.pp | sort -r)
    diagnosis "${summaries[@]}" | diff direct -
    keeping prof-comm -q --merge "${summaries[@]:1}" | keeping prof-comm -q --merge - "${summaries[0]}" |
        diagnosis | diff direct -
    diagnosis out/job.pp | diff direct -
    diff <(keeping prof-advise -t "$1") <(keeping prof-advise -t out/job.pp)
    keeping prof-html "$1" | advice_of_page >page
    advice_of_page <out/job.html | diff page -

    if command -v parallel >/dev/null; then
        keeping prof-cluster -o cluster "$1" | diagnosis | diff direct -
    fi
}

@test "all routes agree on a generated job, and the index names its slow rank" {
    prof-synth -o job --ranks 4 --layers 1 --fault slow-compute --culprit 2 --throttle >/dev/null
    routes_agree job
    assert_contains "$(grep -F "href='./job.html'" out/index.html)" "rank 2"
}

@test "all routes agree at level 0" {
    prof-synth -o job --ranks 3 --layers 1 --level 0 --fault late-rank >/dev/null
    routes_agree job
}

@test "all routes agree on the jobs of the corpus" {
    need_corpus
    local job
    for job in constructed/cluster-slow-rank/capture exports/{torch-ranks,torch-ranks-db,megatron-pp2}; do
        rm -rf out cluster
        routes_agree "$SHARED/corpus/$job"
    done
}

@test "each job in a folder gets a page, and loses it with its ranks" {
    prof-synth -o all/a --ranks 2 --steps 2 --layers 1 >/dev/null
    prof-synth -o all/b --ranks 2 --steps 2 --layers 1 --seed 2 >/dev/null
    report all
    assert_equal "$(find out -name job.html | sort | xargs)" "out/a/job.html out/b/job.html"
    assert_contains "$(<out/index.html)" "href='./b/job.html'"
    rm -r all/b
    report all
    assert_equal "$(find out -name job.html)" out/job.html
}
