# Every command that searches a folder finds the captures that prof-decode --list finds.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

setup() {
    common_setup
    unset MAKEFLAGS MAKELEVEL
    mkdir -p job/db job/tables
    cp -r "$(sample --steps 2 --layers 1)" job/PROF_raw
    cp -r "$(sample --operator lccl)" job/OPPROF_op
    cp -r "$(sample --steps 3 --layers 1)" PROF_other
    prof-export -o exported PROF_other
    cp exported/*/msprof_*.db job/db/msprof_1.db
    cp exported/*/*/op_summary_*.csv job/tables/op_summary_1.csv
    assert_equal "$(prof-decode --list job | wc -l)" 4
}

report() {
    make -f "$BIN/../share/profpipe/report.mk" -j2 "$@"
}

reports_in() {
    find "$1" -name report.html -printf '%P\n' | LC_ALL=C sort | xargs -n 1 dirname | xargs
}

@test "report.mk reports on a raw capture, an export, a database and an OPPROF" {
    report CAPTURES=job OUT=job/out
    assert_equal "$(reports_in job/out)" 'OPPROF_op PROF_raw db/msprof_1.db tables'
    report CAPTURES=job OUT=job/out -q
}

@test "report.mk takes a folder that is a capture itself" {
    report CAPTURES=job/tables OUT=out
    assert_equal "$(reports_in out)" tables
    refuses 2 "is inside the capture" report CAPTURES=job/PROF_raw OUT=job/PROF_raw/out
}

@test "report.mk keeps apart two captures in one folder, and sees a change beside a table" {
    rm -r job/db job/OPPROF_op job/tables/*
    cp exported/*/*/op_summary_*.csv job/op_summary_1.csv
    cp exported/*/*/msprof_*.json job/msprof_1.json
    report CAPTURES=job OUT=out
    assert_equal "$(reports_in out)" 'PROF_raw op_summary_1.csv'
    report CAPTURES=job OUT=out -q
    touch -d 2001-01-01 job/msprof_1.json
    run -1 report CAPTURES=job OUT=out -q
}

@test "prof-msprof names the captures that it cannot work on" {
    run -0 --separate-stderr prof-msprof export summary -dir job --output-dir out
    assert_equal "$(ls out)" PROF_raw
    assert_equal "$(sed -n 's|.*/job/\(.*\): skipped: .*|\1|p' <<<"$stderr" | LC_ALL=C sort | xargs)" \
        'OPPROF_op db/msprof_1.db tables/op_summary_1.csv'
}

@test "prof-msprof finds the PROF_* folder of a PyTorch run" {
    cp -r "$(dirname "$(sample --steps 2 --layers 1 --torch 2025)")" run_ascend_pt
    prof-msprof export summary -dir run_ascend_pt --output-dir out
    compgen -G 'out/PROF_*/*/*.csv'
}
