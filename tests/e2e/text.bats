#!/usr/bin/env bats
# Names, paths and job ids stay text, wherever they go.
# shellcheck disable=SC2016 # the awkward words must not be expanded

load helpers

setup_file() {
    prof-decode "$(sample --steps 2 --awkward-names)" | prof-hwts | prof-pmu | prof-iter |
        prof-overlap >"$BATS_FILE_TMPDIR/run"
}

setup() {
    common_setup
    cp "$BATS_FILE_TMPDIR/run" run
}

# is_plain FILE...: valid UTF-8, with no control character but the newline.
is_plain() {
    run -1 grep -aHnP -m3 '[\x00-\x09\x0b-\x1f\x7f-\x9f]' "$@"
    run -1 grep -aHnxv -m3 '.*' "$@"
}

# at_terminal COMMAND: leaves what it shows in ./shown.
at_terminal() {
    script -qec "$1" /dev/null </dev/null | tr -d '\r\t' >shown
}

planted_names() {
    prof-slice -j run | jq -sc 'map(select(.is_op).name) | unique'
}

@test "the export's JSON, CSV and database hold every name as text" {
    prof-export -o out "$(sample --steps 2 --awkward-names)"
    planted_names >names
    jq -e 'index("</script><b>&amp;") and index("latin\\xE9 torn\\xE4\\xB8")' names
    is_plain out/*/*/msprof_*.json
    jq -e --slurpfile names names '$names[0] - map(.name) == []' out/*/*/msprof_*.json
    sqlite3 -json out/*/*.db 'select value from STRING_IDS' |
        jq -e --slurpfile names names '$names[0] - map(.value) == []'
    for table in out/*/*/*.csv; do
        run -0 sqlite3 :memory: ".import --csv $table t"
        assert_equal "$output" ""
        run -1 grep -aE '(^|,)"?(=1|\+plus|-minus|@SUM)' "$table"
    done
    assert_contains "$(sqlite3 :memory: ".import --csv $(echo out/*/*/op_summary*) t" \
        'select "Op Name" from t')" 'say "cheese"'
}

@test "a name with a newline survives the dictionary and the CSV" {
    cp -r "$(sample --steps 1 --layers 1)" PROF
    local name=$'two\nlines' high=0 low=0 byte i file
    for ((i = 0; i < ${#name}; i++)); do
        printf -v byte %d "'${name:i:1}"
        high=$(((high * 29 + byte) % 2 ** 32)) low=$(((low * 131 + byte) % 2 ** 32))
    done
    printf '%u:%s\n' $((high << 32 | low)) "$name" >>"$(echo PROF/host/data/*hash_dic.slice_0)"
    file=$(echo PROF/host/data/*node_basic_info.slice_0)
    for ((i = 0; i < 8; i++)); do
        printf '%b' "$(printf '\\x%02x' $(((high << 32 | low) >> 8 * i & 255)))"
    done | dd of="$file" bs=1 seek=24 conv=notrunc status=none
    prof-decode PROF | prof-hwts | prof-csv -t op_summary >table
    assert_contains "$(sqlite3 :memory: '.import --csv table t' 'select "Op Name" from t')" "$name"
}

@test "the report has no live markup" {
    prof-slice -j run | jq -c 'select(.is_op) |= (.name = "</script><b>" | .op_type = .name)' |
        prof-advise | prof-html --title '</title><b>' >page.html
    is_plain page.html
    run -1 grep -E '</(script|title)><b>' page.html
    grep -q '&#60;/script&#62;' page.html
}

@test "nothing drives a terminal" {
    need_command script
    local folder=$'PROF\e[31m\a'
    cp -r "$(sample --steps 2 --awkward-names)" "$folder"
    cp -r "$(sample --steps 2 --seed 2)" other
    for command in 'prof-csv -k task run' 'prof-csv -t op_summary run' 'prof-csv -t op_statistic run' \
        'prof-stat --by name run' 'prof-info PROF*' 'prof-diff other PROF*' 'prof-tojson run' \
        'prof-decode PROF* other | prof-hwts | prof-pmu | prof-overlap | prof-advise' \
        'prof-msprof query -dir PROF*' 'prof-msprof info -dir PROF*' 'prof-export -o out PROF*'; do
        echo "$command"
        at_terminal "$command"
        is_plain shown
        cat shown >>all
    done
    grep -q 'bell.*escape' all
}

@test "awkward paths pass through the front ends unevaluated" {
    local name
    for name in $'-a b\'"$(touch evil)`touch evil`;*%s' $'new\nline\\'; do
        mkdir -- "$name"
        cp -r "$(sample --steps 1 --layers 1)" "./$name/$name"
        prof-export -o "$name.out" -- "$name"
        [[ -n $(find "./$name.out" -name 'op_summary_*.csv') ]]
        prof-diff -- "$name" "$name" >/dev/null
        prof-msprof info -dir "$name/$name" | jq -e '.status == 0'
        prof-msprof export summary -dir "$name/$name"
        [[ -n $(find "./$name" -name 'op_summary_*.csv') ]]
    done
    assert_equal "$(find . -name evil)" ""
}

@test "prof-hiprof takes awkward folders, and refuses a job id that is more than a word" {
    local job=-J
    export HIPROF_RESULT_DIR=$'-a b\'"$(touch evil)' HIPROF_OUTPUT_DIR='-o `touch evil`'
    mkdir -p "./$HIPROF_RESULT_DIR/10.0.0.1"
    cp -r "$(sample --job 2020)" "./$HIPROF_RESULT_DIR/10.0.0.1/$job"
    prof-hiprof --export_trace_data --total_count --job_id="$job" | jq -e '.status == 0'
    prof-hiprof --save_file --type=trace_batch --job_id="$job" | jq -e '.status == 0'
    cp -r "$(sample --job 2020)" outside
    for job in ../../outside $'a b\'"$(touch evil)%s'; do
        run ! --separate-stderr prof-hiprof --save_file --type=trace_batch --job_id="$job"
        jq -e '.status != 0' <<<"$output"
    done
    assert_equal "$(find . -name evil -o -name '*outside?*')" ""
}

@test "an archive's members land nowhere, whatever their names" {
    mkdir -p deep/er spool
    cd deep/er
    for prefix in ../../PROF "$BATS_TEST_TMPDIR/PROF" 'PROF/../..'; do
        tar cPf ../odd.tar --transform "s,^\.,$prefix," -C "$(sample --steps 1 --layers 1)" .
        TMPDIR=../../spool prof-export -o out ../odd.tar
        [[ -n $(find out -name 'op_summary_*.csv') ]]
        rm -r out
        assert_equal "$(cd ../.. && find . -type f | sort | xargs)" './deep/odd.tar ./run'
    done
}
