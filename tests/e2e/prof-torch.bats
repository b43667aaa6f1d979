# prof-torch: which files it writes, where, and what it leaves alone.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

OUTPUTS=ASCEND_PROFILER_OUTPUT

# copy_sample NAME [PROF-SYNTH FLAG]...
copy_sample() {
    mkdir -p "$(dirname "$1")"
    cp -r "$(dirname "$(sample --torch 2025 --steps 2 --layers 1 "${@:2}")")" "$1"
}

# configure FOLDER JQ-FILTER: changes the profiler's settings.
configure() {
    local info=("$1"/profiler_info*.json)
    jq ".config.experimental_config |= ($2)" "${info[0]}" >edited && mv edited "${info[0]}"
}

checksums() {
    (cd "$1" && find . -type f -exec cksum {} + | sort -k 3)
}

@test "it writes into the folder, with CANN's files inside PROF_*" {
    copy_sample a_ascend_pt
    configure a_ascend_pt '._data_simplification = false'
    prof-torch a_ascend_pt
    cd a_ascend_pt
    for name in trace_view.json {kernel_details,step_trace_time,op_statistic,api_statistic,task_time}.csv; do
        [[ -s $OUTPUTS/$name ]]
    done
    assert_equal "$(find . -type f -newer $OUTPUTS/analyse.done)" ""
    assert_equal "$(find . -name '.*' ! -name . -o -name '*.db')" ""
    assert_equal "$(cat $OUTPUTS/kernel_details.csv)" "$(prof-csv -t kernel_details .)"
    assert_equal "$(find PROF_* -name $OUTPUTS)" ""
    cmp $OUTPUTS/op_statistic.csv PROF_*/mindstudio_profiler_output/op_statistic_*.csv
    local names='[.[] | select(.name == "process_name").args.name]'
    jq -e "$names | index(\"Python\") and index(\"CANN\")" $OUTPUTS/trace_view.json
    jq -e "($names | index(\"CANN\") and (index(\"Python\") | not)) and all(.cat != \"async_npu\")" \
        PROF_*/mindstudio_profiler_output/msprof_[0-9]*.json
}

@test "CANN's database is inside PROF_*, where MindStudio Insight does not stop at it" {
    copy_sample a_ascend_pt
    prof-torch --keep-cann --type db a_ascend_pt
    assert_equal "$(cd a_ascend_pt && find . -name 'msprof_*' | sed 's/[0-9_A-Z]\{14,\}/N/g')" \
        ./N/msprofN.db
    prof-db -o direct.db a_ascend_pt
    assert_equal "$(sqlite3 a_ascend_pt/PROF_*/msprof_*.db 'select count(*) from TASK')" \
        "$(sqlite3 direct.db 'select count(*) from TASK')"
    prof-torch --keep-cann --type text a_ascend_pt
    ls a_ascend_pt/PROF_*/{msprof_*.db,mindstudio_profiler_output/op_summary_*.csv}
}

@test "under -o it leaves the input alone, and copies the metadata" {
    copy_sample job/a_ascend_pt
    copy_sample job/deeper/b_ascend_pt
    echo '{"ENV_VARIABLES": {}}' >job/a_ascend_pt/profiler_metadata.json
    checksums job >before
    prof-torch -o out job
    checksums job | cmp - before
    assert_equal "$(echo out/*/$OUTPUTS/analyse.done)" "$(echo out/{a,b}_ascend_pt/$OUTPUTS/analyse.done)"
    cmp {job,out}/a_ascend_pt/profiler_metadata.json
    cmp job/a_ascend_pt/profiler_info*.json out/a_ascend_pt/profiler_info*.json
}

@test "the type follows profiler_info.json, unless it is given" {
    copy_sample a_ascend_pt
    types_in() { find "$1" -path "*/$OUTPUTS/*" ! -name '*.done' | sed 's/.*\.//' | sort -u | xargs; }
    configure a_ascend_pt '._export_type = "db"'
    prof-torch -o db a_ascend_pt
    assert_equal "$(types_in db)" db
    prof-torch -o text --type text a_ascend_pt
    assert_equal "$(types_in text)" "csv json"
    configure a_ascend_pt '._export_type = ["text", "db"]'
    prof-torch -o both a_ascend_pt
    assert_equal "$(types_in both)" "csv db json"
    refuses 2 "takes text or db" prof-torch --type csv a_ascend_pt
}

@test "the level and data simplification select the files" {
    copy_sample a_ascend_pt
    prof-torch -o unstated a_ascend_pt
    assert_equal "$(find unstated -name 'PROF_*')" ""
    configure a_ascend_pt '._profiler_level = "Level0" | ._data_simplification = true'
    prof-torch -o out a_ascend_pt
    [[ -s out/a_ascend_pt/$OUTPUTS/task_time.csv && ! -e out/a_ascend_pt/$OUTPUTS/api_statistic.csv ]]
    assert_equal "$(find out -name 'PROF_*')" ""
    configure a_ascend_pt '._profiler_level = "Level_none"'
    prof-torch -o out --keep-cann a_ascend_pt
    [[ -s out/a_ascend_pt/$OUTPUTS/trace_view.json && ! -e out/a_ascend_pt/$OUTPUTS/kernel_details.csv ]]
    ls out/a_ascend_pt/PROF_*/mindstudio_profiler_output/op_summary_*.csv
}

@test "an earlier export is replaced only if the raw data is whole" {
    copy_sample a_ascend_pt
    prof-torch a_ascend_pt
    local table=a_ascend_pt/$OUTPUTS/kernel_details.csv
    cp $table ours
    sed 's/$/\r/' ours >theirs
    rm $table && cp theirs $table
    prof-torch a_ascend_pt
    cmp $table ours

    rm $table && cp theirs $table
    truncate -s -5 a_ascend_pt/FRAMEWORK/torch.op_range
    refuses 3 "were kept" prof-torch a_ascend_pt
    cmp $table theirs

    rm -r a_ascend_pt/{FRAMEWORK,PROF_*}
    refuses 0 "were kept" prof-torch --type text,db a_ascend_pt
    refuses 0 "were kept" prof-torch -o . a_ascend_pt
    cmp $table theirs
    ls a_ascend_pt/$OUTPUTS/ascend_pytorch_profiler*.db
}

@test "under -o, results that cannot be made again are copied" {
    copy_sample a_ascend_pt
    prof-torch a_ascend_pt
    rm -r a_ascend_pt/{FRAMEWORK,PROF_*}
    printf 'Stream Id,Task Id,Hit Rate\r\n2,7,0.5\r\n' >a_ascend_pt/$OUTPUTS/l2_cache.csv
    refuses 0 "copied: l2_cache.csv" prof-torch -o out a_ascend_pt
    cmp {.,out}/a_ascend_pt/$OUTPUTS/l2_cache.csv

    rm a_ascend_pt/$OUTPUTS/trace_view.json
    refuses 0 "no text file is made" prof-torch -o tables a_ascend_pt
    diff -r {.,tables}/a_ascend_pt
}

@test "a folder that fails gets no analyse.done, and does not stop the others" {
    copy_sample job/b_ascend_pt
    mkdir job/a_ascend_pt
    refuses 1 "1 of 2 folders failed" prof-torch -o out job
    assert_equal "$(ls -A out)" b_ascend_pt
    [[ -e out/b_ascend_pt/$OUTPUTS/analyse.done ]]
}

@test "other captures, and folders of one name, are refused" {
    refuses 1 "prof-export" prof-torch -o out "$(sample)"
    copy_sample one/a_ascend_pt
    copy_sample two/a_ascend_pt
    refuses 1 "would both be written" prof-torch -o out one two
    [[ ! -e out ]]
}

@test "a real export is never changed, and gives the other type" {
    need_corpus
    cp -r "$SHARED/corpus/exports/torch-ranks" job && chmod -R u+w job
    checksums job >before
    prof-torch --type text,db job
    assert_equal "$(comm -13 <(checksums job | sort) <(sort before))" ""
    [[ -s job/rank1_ascend_pt/$OUTPUTS/ascend_pytorch_profiler_1.db ]]
    prof-torch -o out --type text "$SHARED/corpus/exports/torch-ranks-db"
    [[ -s out/rank1_ascend_pt/$OUTPUTS/kernel_details.csv ]]
}
