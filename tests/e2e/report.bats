# pipelines/report.mk.
# shellcheck disable=SC2016 # names that must not be expanded
load helpers

CAPTURES='my "runs" it'\''s $(shell touch evaluated) `touch evaluated` %#:*'
OUT='out, $(error no) $x'

setup() {
    common_setup
    unset MAKEFLAGS MAKELEVEL
    add_capture 'run 1'
    add_capture "<b>\$(touch evaluated)'s #2"
}

add_capture() {
    mkdir -p "$CAPTURES"
    cp -r "$(sample --steps 2 --layers 1)" "$CAPTURES/$1"
}

report() {
    make -f "$BIN/../share/profpipe/report.mk" -j2 CAPTURES="$CAPTURES" OUT="$OUT" "$@"
}

files() {
    find "$OUT" -type f -printf '%P %i %T@\n' | sort
}

@test "awkward paths are built, unevaluated, and a second run does nothing" {
    report
    [[ ! -e evaluated && -s "$OUT/run 1/report.html" ]]
    compgen -G "out*/run 1/tables/op_summary*.csv"
    jq -e . "$OUT/run 1"/timeline/*.json >/dev/null
    assert_contains "$(<"$OUT/index.html")" "href='./run%201/report.html'"
    assert_contains "$(<"$OUT/index.html")" \
        "href='./%3Cb%3E%24%28touch%20evaluated%29%27s%20%232/report.html'>&#60;b&#62;"
    files >before
    report -q
    run -0 report
    assert_contains "$output" "Nothing to be done"
    files | diff - before
}

@test "a new, changed or removed capture touches only its own report, and the index" {
    report
    files | grep '^<b>' >before
    add_capture third
    touch -d 2001-01-01 "$CAPTURES/run 1"/host/info.json
    run -0 --separate-stderr report
    assert_equal "$(sort <<<"${output//"$(realpath "$OUT")"\//}" | xargs -d '\n')" \
        "index.html run 1/report.html third/report.html"
    files | grep '^<b>' | diff - before
    rm -r "$CAPTURES/third"
    report
    run -1 grep third "$OUT/index.html"
}

@test "an interrupted run leaves no half report, and the next one finishes" {
    mkdir -p tree/bin tree/share
    cp -r "$BIN/../share/profpipe" tree/share
    ln -s "$BIN"/* tree/bin
    rm tree/bin/prof-slice
    local signal
    for signal in TERM KILL; do
        printf '#!/bin/sh\necho half >timeline/half.json; kill -%s $PPID\n' $signal >tree/bin/prof-slice
        chmod +x tree/bin/prof-slice
        run -2 make -f tree/share/profpipe/report.mk CAPTURES="$CAPTURES" OUT="$OUT"
        assert_equal "$(ls "$OUT")" ""
    done
    report
    assert_equal "$(find "$OUT" -name half.json -o -name '.work*')" ""
}

@test "a bad capture fails the run, but the others get their reports and the index" {
    mkdir "$CAPTURES/PROF_empty"
    refuses 2 "no report of: PROF_empty" report
    assert_contains "$(<"$OUT/index.html")" "run 1"
}

@test "what is not a report is never replaced" {
    mkdir -p "$OUT/run 1"
    echo mine >"$OUT/run 1/notes"
    refuses 2 "is not a report" report
    [[ -s "$OUT/run 1/notes" ]]
    OUT=. refuses 2 "holds the captures" report
}

@test "reports inside the folder of captures are not taken for captures" {
    OUT=$CAPTURES/reports
    report
    report -q
}
