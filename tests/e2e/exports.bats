# The vendor's exports as input: tables as tools write them and as people save them, and databases.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

setup() {
    common_setup
    cat >clean.csv <<'END'
Step Id,Task ID,Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Dim,Input Shapes,aiv_time(us),aiv_total_cycles,aiv_vec_ratio
7,1,2,矩阵乘,MatMul,AI_CORE,1736408883704643.212	,1053.741,32,"""32,3;8""",50.522,2910056,0.186
7,N/A,N/A,hcom_allReduce__586_0_1,hcom_allReduce_,HCCL,1736408883705000.5	,2000.0,0,N/A,N/A,N/A,N/A
8,2,2,Add,Add,AI_VECTOR_CORE,1736408883709801.156	,6.54,8,N/A,5.227,75273,0.225
END
}

# records PATH...: all but what names the file.
records() {
    prof-decode -j "$@" | jq -c 'select(.kind != "capture" and .kind != "note")'
}

same_as_clean() {
    assert_equal "$(records "$1")" "$(records clean.csv)"
}

# ops PATH: the figures of each op that every source has.
ops() {
    prof-decode "$1" | prof-hwts | prof-pmu -j | jq -c 'select(.kind == "task" and .is_op) |
        [.name, .op_type, .stream, .task, .duration_ns, .input_shapes, .aiv_total_cycles]'
}

source_of() {
    prof-decode -j "$1" | jq -r 'select(.kind == "capture") | .source // "raw"'
}

@test "rows become tasks, metrics, communication ops and steps" {
    prof-decode -j clean.csv >all
    assert_equal "$(jq -r 'select(.kind == "capture").origin' all)" 1736408883704643212
    assert_equal "$(jq -c 'select(.kind == "task") |
        [.name, .start_ns, .duration_ns, .blocks, .input_shapes, .aiv_time_ns, .aiv_vec_ratio]' all)" \
        '["矩阵乘",0,1053741,32,"32,3;8",50522,0.186]
["Add",5157944,6540,8,null,5227,0.225]'
    assert_equal "$(jq -r 'select(.kind == "metric").field' all | xargs)" \
        'aiv_time_ns aiv_total_cycles aiv_vec_ratio'
    assert_equal "$(prof-hwts all | prof-pmu | prof-iter | prof-overlap -j |
        jq -c 'select(.kind == "breakdown") | [.iteration, .compute_ns, .exposed_comm_ns]')" \
        $'[7,1053741,1303547]\n[8,6540,0]'
}

@test "encodings and line ends do not matter" {
    { printf '\xEF\xBB\xBF' && sed 's/$/\r/' clean.csv; } >bom.csv
    tr '\n' '\r' <clean.csv >mac.csv
    for encoding in UTF-16 UTF-16BE GBK; do
        iconv -f UTF-8 -t "$encoding" clean.csv >"$encoding.csv"
    done
    for file in bom mac UTF-16 UTF-16BE GBK; do
        same_as_clean "$file.csv"
    done
    same_as_clean - <UTF-16.csv
}

@test "titles, blank rows, letter case and the order of rows do not matter" {
    { printf 'Run of May 3\n\n,,,\n' && head -n 1 clean.csv | tr '[:lower:]' '[:upper:]' &&
        tail -n +2 clean.csv | tac && echo ,,,; } >titled.csv
    same_as_clean titled.csv
}

@test "semicolons, decimal commas, groups of digits and the order of columns do not matter" {
    cat >german.csv <<'END'
aiv_vec_ratio;aiv_total_cycles;aiv_time(us);Name;Step Id;Task ID;Stream ID;Type;Accelerator Core;Duration(us);Start Time(us);Block Num;Input Shapes
0,186;2.910.056;50,522;矩阵乘;7;1;2;MatMul;AI_CORE;1.053,741;1736408883704643,212;32;"""32,3;8"""
;;;hcom_allReduce__586_0_1;7;;;hcom_allReduce_;HCCL;2 000;1736408883705000.5;0;
0,225;75.273;5.227;Add;8;2;2;Add;AI_VECTOR_CORE;6,54;1736408883709801,156;8;#N/A
END
    same_as_clean german.csv
}

@test "times that a spreadsheet has rounded are refused, with the cause" {
    sed -E 's/1736[0-9.]+\t/1.74E+15/' clean.csv >short.csv
    refuses 1 'line 2: the start time was rounded by a spreadsheet (1.74E+15)' prof-decode short.csv
    sed -E 's/(1736[0-9]{11})[0-9.]+\t/\10/' clean.csv >digits.csv
    refuses 1 'rounded by a spreadsheet (to 15 digits' prof-decode digits.csv
}

@test "a table that is cut inside a row is salvaged" {
    head -c -30 clean.csv >cut.csv
    refuses 3 'line 4: the file ends inside this row' prof-decode -j cut.csv
    assert_equal "$(jq -r 'select(.duration_ns).name' <<<"$output" | xargs)" \
        '矩阵乘 hcom_allReduce__586_0_1'
    { cat clean.csv && printf '8,3,2,Add,Add,AI_CORE,1736408883709901.1,1,1,"""32,'; } >quote.csv
    refuses 3 'line 5: a quote is never closed' prof-decode -j quote.csv
}

@test "bad cells and missing columns are named" {
    sed 's/6\.54/soon/' clean.csv >word.csv
    refuses 3 "line 4: 'soon' under 'Duration(us)' is not a number" prof-decode -j word.csv
    sed '1s/,Duration(us)/,Length/' clean.csv >column.csv
    refuses 1 "has no column 'Task Duration(us)' or 'Duration(us)'" prof-decode column.csv
}

@test "slices are one table, of which only the newest export counts" {
    folder=PROF_1/mindstudio_profiler_output
    mkdir -p $folder
    cp clean.csv $folder/op_summary_slice_0_20240101000000.csv
    head -n 3 clean.csv >$folder/op_summary_slice_0_20250101000000.csv
    sed 2,3d clean.csv >$folder/op_summary_slice_1_20250101000001.csv
    same_as_clean PROF_1
    rm $folder/*slice_0*
    refuses 3 'slice 0, which comes before it, is missing' prof-decode -j PROF_1
}

@test "a folder gives its raw data, else its database, else its table" {
    cp -r "$(sample --steps 1)" PROF_1
    prof-export -o . PROF_1
    expected=$(ops PROF_1)
    [[ $expected ]]
    assert_equal "$(source_of .)" raw
    rm -r PROF_1/*/data
    [[ $(source_of .) == msprof_*.db ]]
    assert_equal "$(ops PROF_1)" "$expected"
    assert_equal "$(cat PROF_1/msprof_*.db | ops -)" "$expected"
    assert_equal "$(tar c PROF_1 | ops -)" "$expected"
    truncate -s 6000 PROF_1/msprof_*.db
    refuses 1 'cannot read the database' prof-decode PROF_1/msprof_*.db
    refuses 0 'trying another export' prof-decode -j PROF_1
    rm PROF_1/msprof_*.db
    [[ $(source_of .) == op_summary_*.csv ]]
    assert_equal "$(ops PROF_1)" "$expected"
}

@test "an export beside its raw capture is not counted again" {
    cp -r "$(sample --steps 1)" PROF_1
    prof-export PROF_1
    assert_equal "$(source_of .)" raw
}

@test "another database is refused" {
    need_command sqlite3
    sqlite3 other.db 'create table t (x)'
    refuses 1 'has no TASK table' prof-decode other.db
}

@test "NDJSON and metadata may be saved by Windows" {
    prof-decode -j clean.csv | sed 's/$/\r\n\r/' | iconv -f UTF-8 -t UTF-16 >wide.ndjson
    assert_equal "$(prof-csv -k task wide.ndjson)" "$(prof-decode -j clean.csv | prof-csv -k task)"
    assert_equal "$(records wide.ndjson | grep -v stages)" "$(records clean.csv | grep -v stages)"
    cp -r "$(sample --steps 1)" PROF_1
    for file in PROF_1/*/{info.json*,sample.json}; do
        iconv -f UTF-8 -t UTF-16 "$file" >wide && mv wide "$file"
    done
    assert_equal "$(ops PROF_1)" "$(ops "$(sample --steps 1)")"
}

@test "real PyTorch exports give their own step_trace_time.csv" {
    need_corpus
    for folder in "$SHARED"/corpus/exports/{torch-ranks,qwen}/*_ascend_pt; do
        prof-decode "$folder" | prof-hwts | prof-pmu | prof-iter | prof-overlap |
            prof-csv -t step_trace_time >ours
        # The vendor adds up doubles that hold times since 1970, to a quarter of a microsecond.
        awk -F, 'FNR == 2 { for (i = 0; i < 10; i++) cell[i] += (FILENAME == "ours" ? 1 : -1) * $(NF - i); rows++ }
            END { for (i in cell) if (cell[i] > 0.25 || cell[i] < -0.25) exit 1; exit rows != 2 }' \
            ours "$folder"/*/step_trace_time.csv
    done
}

@test "real PyTorch exports tell each kernel its op, as text and as a database" {
    need_corpus
    for folder in "$SHARED"/corpus/exports/torch-ranks{,-db}/rank0_ascend_pt; do
        assert_equal "$(prof-decode -j "$folder" | jq -sc 'map(select(.kind == "task" and .is_op)) |
            [length, all(.step == 50 and .torch_op), (.[] | select(.name == "Conv2D1").torch_op)]')" \
            '[187,true,"Conv2D"]'
    done
}

@test "older releases' op_summary comes back as it was" {
    need_corpus
    for file in "$SHARED"/corpus/exports/msprof-202[45]/op_summary*.csv; do
        assert_equal "$(prof-decode "$file" | prof-csv -t op_summary)" "$(sed 's/Block Dim/Block Num/g' "$file")"
    done
}

@test "a long export is written in order while it is read back, even if tasks start before their calls" {
    need_command sqlite3
    prof-decode "$(prof-synth -o long --tasks 6000 --level 0)" | prof-hwts | prof-db -o run.db
    sqlite3 run.db 'UPDATE TASK SET startNs = startNs - 20000000, endNs = endNs - 20000000
        WHERE globalTaskId % 1000 = 999'
    prof-decode -j run.db >all
    assert_equal "$(jq -sc '{
        has_watermarks: (map(select(.kind == "watermark")) | length > 2),
        first: (map(.first_ns // empty) == [map(.start_ns // empty) | min]),
        late: (reduce .[] as $r ({mark: -1e18, count: 0};
            if $r.kind == "watermark" then .mark = $r.time_ns
            elif ($r.start_ns // .mark) < .mark then .count += 1 else . end) | .count),
        tasks: (map(select(.kind == "task" or .kind == "outer_task")) | length)}' all)" \
        "{\"has_watermarks\":true,\"first\":true,\"late\":0,\"tasks\":$(
            sqlite3 run.db 'SELECT count(*) FROM TASK'
        )}"
}

@test "a fault after a long run of clean rows is found at its line" {
    rows() { seq -f 'Add,%.0f.5,1.25' "$1" "$2"; }
    header='Name,Start Time(us),Duration(us)'
    { echo "$header" && rows 2 29999 && echo 'Add,soon,1' && echo 'Add,1,2,3' && rows 30002 60000; } >long.csv
    refuses 3 "line 30000: 'soon' under" prof-decode -j long.csv
    refuses 3 'line 30001: has more cells' prof-decode -j long.csv
    assert_equal "$(prof-decode -j long.csv 2>/dev/null | grep -c '"kind":"task"')" 59997
    { echo "$header" && rows 2 9999 && echo 'Add,1.73641E+15,1' && rows 10001 60000; } >long.csv
    refuses 1 'line 10000: the start time was rounded' prof-decode -j long.csv
}
