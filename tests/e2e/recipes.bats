# Runs the examples of the recipes, the overview and the README as they are printed.
load helpers
load cluster

# Each prints the commands of a document, one to a line.
page_examples() {
    sed -n -e 's/^\.Dl //p' -e '/^\.Bd -literal/,/^\.Ed/{/^\./!p}' "$ROOT/man/$1" |
        sed -e 's/\\e$/\\/' -e 's/\\&//g' | join_lines
}

readme_examples() {
    sed -n '/^## Use/,/^## /s/^    //p' "$ROOT/README.md" | join_lines
}

join_lines() {
    sed -e ':more' -e '/[|\\]$/{N;s/\\\?\n */ /;b more' -e '}'
}

# run_examples LEAST: runs the commands on stdin, keeping what each prints in answer.N.
run_examples() {
    local example count=0
    while IFS= read -r example; do
        echo "$example"
        count=$((count + 1))
        example=${example//\/data\//}
        eval "${example//\/usr\/local/\"\$BIN/..\"}" </dev/null >"answer.$count"
        [[ -s answer.$count || $example =~ \>|\ -o\ |^prof-(export|msprof) ]]
    done
    [[ $count -ge $1 ]]
}

# answer WORDS: what the first recipe with those words printed.
answer() {
    cat "answer.$(page_examples profpipe-recipes.7 | grep -nFm1 -e "$1" | cut -d: -f1)"
}

setup() {
    common_setup
    stand_in_for_ssh
    unset MAKEFLAGS MAKELEVEL
    cp -r "$(sample)" PROF_x
    ln -s PROF_x before
    ln -s "$(sample --seed 2)" after
    mkdir 'my captures' && ln -s ../PROF_x 'my captures'
}

@test "every recipe runs, and finds what was planted" {
    rm 'my captures/PROF_x' before && mv PROF_x before && ln -s ../before 'my captures'
    prof-synth -o torch --torch 2025 --throttle
    {
        prof-decode torch
        prof-decode <<<'{"kind":"capture","name":"planted"}
            {"kind":"user_range","name":"forward","thread":1,"start_ns":0,"duration_ns":9}
            {"kind":"task","is_op":true,"thread":1,"launch_ns":1,"start_ns":20,"duration_ns":777}
            {"kind":"npu_memory","start_ns":1,"device":0,"scope":"APP","used_bytes":4096}'
    } | prof-load >PROF_x
    mkdir sweep && ln -s ../before sweep/torch_b32
    run_examples 17 < <(page_examples profpipe-recipes.7)
    assert_contains "$(answer '--by base_type')" MatMul
    assert_contains "$(answer 'prof-advise -t')" frequency_drop
    assert_contains "$(answer '--by aten_op')" aten::
    assert_contains "$(answer '--by range')" forward,1,777
    assert_contains "$(answer peak_share)" mean_peak_share
    assert_contains "$(answer --calls)" torch,32,
    assert_contains "$(answer '--by cause')" host,
    assert_contains "$(answer npu_memory)" APP,4096
    answer '-k frequency' | awk -F, 'NR == 2 { exit !($3 < $4) }'
    [[ -s report.html && -s prof-report/index.html ]]
}

@test "a capture and its export give the same top ops" {
    page_examples profpipe-recipes.7 | sed -n '1p;3p' >top
    run_examples 2 <top
    mv answer.2 raw
    prof-csv -t op_summary run.pp >op_summary.csv
    rm -r PROF_x && mkdir PROF_x && mv op_summary.csv PROF_x
    run_examples 2 <top
    diff raw answer.2
}

@test "the overview's examples run" {
    prof-load -z before >rank0.pp
    prof-load -z after >rank1.pp
    run_examples 11 < <(page_examples profpipe.7)
}

@test "the README's examples run" {
    need_command parallel
    prof-synth -o job --ranks 2
    cp -r "$(dirname "$(sample --torch 2025 --memory)")" worker_ascend_pt
    prof-load PROF_x | prof-tojson >trace_view.json
    run_examples 5 < <(readme_examples)
}

@test "the README's first screen shows the figures that its command prints" {
    eval "$(grep -om1 'prof-synth -o job[^`]*' "$ROOT/README.md")"
    assert_equal "$(prof-advise -t job | awk -v RS= 'NR <= 2' | grep -o '[0-9][0-9.]*[0-9]' | xargs)" \
        "$(sed -n '/^    \$ prof-advise job/,/^    \.\.\./p' "$ROOT/README.md" |
            grep -o '[0-9][0-9.]*[0-9]' | xargs)"
}

@test "the paths that the README names exist" {
    grep -o '\blib/[a-z_./]*' "$ROOT/README.md" | while read -r path; do
        ls -d "$ROOT/$path"
    done
    for path in "$ROOT"/lib/*; do
        grep -q "^| .lib/${path##*/}. |" "$ROOT/README.md"
    done
}
