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
