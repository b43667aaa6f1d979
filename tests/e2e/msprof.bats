# prof-msprof, on generated captures and against msprof's own answers.
load helpers

STEPS=4294967295 # the model of a run without graphs
OUTPUTS=capture/mindstudio_profiler_output
GRAPH=$SHARED/corpus/constructed/graph-steps

setup() {
    common_setup
    export XDG_CONFIG_HOME=$PWD/config
    cp -r "$(sample)" capture
}

files() {
    find "$@" -type f | sed -E 's/_[0-9]{14}\./_STAMP./; s/.*\///' | sort | xargs
}

@test "the exports write what prof-export writes, where msprof writes it" {
    prof-msprof export summary -dir capture
    assert_equal "$(files capture -name 'msprof_*')" msprof_STAMP.db
    prof-msprof export timeline --collection-dir=capture
    assert_equal "$(files capture -name 'msprof_*')" "msprof_STAMP.db msprof_STAMP.json"
    prof-export -o out capture
    cmp "$OUTPUTS"/op_summary_*.csv out/"$OUTPUTS"/op_summary_*.csv
    cmp "$OUTPUTS"/msprof_*.json out/"$OUTPUTS"/msprof_*.json
    grep -q '^op_summary.csv: ' "$OUTPUTS/README.txt"
    grep -q '^msprof.json: ' "$OUTPUTS/README.txt"
    assert_equal "$(find . -name '.profpipe*')" ""
}

@test "our outputs inside a capture are not taken for input" {
    prof-decode -j capture | without_path >before
    prof-msprof import -dir capture
    prof-msprof export -dir capture
    prof-decode -j . 2>&1 | without_path | cmp - before
}

@test "the msprof program's form exports everything, and --output-dir spares the capture" {
    find capture | sort >before
    prof-msprof --export=on --output=capture --output-dir out
    assert_equal "$(files out -name 'msprof_*' -o -name 'op_summary*')" \
        "msprof_STAMP.db msprof_STAMP.json op_summary_STAMP.csv"
    prof-msprof --type=db --export=on --output . --output-dir=db
    assert_equal "$(files db/capture)" msprof_STAMP.db
    find capture | sort | cmp - before
}

@test "a later export sorts after an earlier one, which stays" {
    prof-msprof export summary -dir capture --no-db
    prof-msprof export summary -dir capture --no-db --model-id "$STEPS" --iteration-id 2
    local tables=("$OUTPUTS"/op_summary_*.csv)
    assert_equal "$(($(wc -l <"${tables[0]}") - 1))" "$((5 * ($(wc -l <"${tables[1]}") - 1)))"
    assert_equal "$(files capture -name '*.db')" ""
}

@test "any number of iterations can be chosen" {
    local capture
    capture=$(sample --steps 8 --devices 2)
    prof-msprof export summary -dir "$capture" --output-dir out --format json \
        --model-id "$STEPS" --iteration-id 2 --iteration-count 6
    assert_equal "$(jq -c 'map(."Infer ID") | unique' out/*/*/op_summary_*.json)" "[2,3,4,5,6,7]"
    assert_equal "$(jq length out/*/*/op_summary_*.json)" \
        "$(prof-decode "$capture" | prof-hwts | prof-iter | prof-slice -i 2-7 |
            prof-tojson -t op_summary | jq length)"
}

@test "the timeline of one step has that step's tasks" {
    local capture
    capture=$(sample --marks step)
    prof-msprof export timeline -dir "$capture" --output-dir out --model-id "$STEPS" --iteration-id 3
    assert_equal "$(jq 'map(select(.args."Task Id")) | length' out/*/*/msprof_*.json)" \
        "$(prof-decode "$capture" | prof-hwts | prof-iter | prof-slice -i 3 | prof-tojson -k task | jq length)"
}

@test "what starts at the end of an iteration is not exported with it" {
    cp -r "$(sample --marks step --steps 2 --layers 1)" joined
    # A mark has 40 bytes, with its time at byte 8. Step 1 gets the start of step 2 as its end.
    local marks=joined/device_0/data/ts_track.data.0.slice_0
    dd if=$marks of=$marks bs=8 skip=11 seek=6 count=1 conv=notrunc status=none
    prof-msprof export summary -dir joined --output-dir out --format json --model-id "$STEPS" --iteration-id 1
    assert_equal "$(jq -c 'map(."Iteration ID")' out/*/*/step_trace_*.json)" "[1]"
}

@test "a wrong choice says what there is, and writes nothing" {
    local export=(prof-msprof export summary -dir capture)
    refuses 1 "no iteration 6; it has 1 to 5" "${export[@]}" --model-id "$STEPS" --iteration-id 5 --iteration-count 2
    refuses 1 "has no model 9; it has $STEPS" "${export[@]}" --model-id 9 --iteration-id 1
    refuses 2 "must be used together" "${export[@]}" --iteration-id 1
    refuses 2 "takes csv or json" "${export[@]}" --format xml
    refuses 2 "export timeline does not accept --format" prof-msprof export timeline -dir capture --format csv
    refuses 2 "is not a command" prof-msprof export all -dir capture
    refuses 1 "has no iterations" prof-msprof export -dir "$(sample --marks none)" --output-dir out \
        --model-id "$STEPS" --iteration-id 1
    mkdir empty
    refuses 1 "neither a PROF_* folder" prof-msprof import -dir empty
    [[ ! -e $OUTPUTS && ! -e out ]]
}

@test "JSON tables have the cells of the CSV, and text stays text" {
    prof-decode "$(sample --awkward-names)" | prof-hwts | prof-pmu >run
    prof-tojson -t op_summary run >table.json
    assert_equal "$(jq -r '.[0] | keys_unsorted | join(",")' table.json)" \
        "$(prof-csv -t op_summary run | sed -n 1p)"
    assert_equal "$(jq -c 'map([."Op Name", (."Task Duration(us)" * 1000 | round)])' table.json)" \
        "$(prof-slice -j -k task -w is_op run | jq -sc 'map(select(.kind == "task") | [.name, .duration_ns])')"
    assert_equal "$(jq -r '.[0]."Task Start Time(us)" | type' table.json)" string
    assert_equal "$(echo '{"kind":"a","n":1.5,"s":"7","b":true}' | prof-tojson -k a | jq -c .)" \
        '[{"n":1.5,"s":"7","b":true}]'
}

@test "a CSV is split after a million rows, and no stale slice stays" {
    seq -f '{"kind":"task","start_ns":%.0f}' 1000001 | prof-slice >run
    prof-csv -t task_time --vendor-layout -o out run
    local tables=(out/*/*/task_time_*.csv)
    assert_equal "$(files out)" "task_time_STAMP.csv task_time_slice_1_STAMP.csv"
    assert_equal "$(wc -l <"${tables[0]}") $(wc -l <"${tables[1]}")" "1000001 2"
    assert_equal "$(head -n 1 "${tables[1]}")" "$(head -n 1 "${tables[0]}")"
    prof-slice --from 2 run | prof-csv -t task_time --vendor-layout -o out
    assert_equal "$(files out)" task_time_STAMP.csv
}

@test "-reports chooses tracks, and a bad file or slice setting leaves no export" {
    echo '{"json_process": {"ascend": true, "cann": false}}' >reports.json
    prof-msprof export timeline -dir capture -reports reports.json --output-dir out
    assert_equal "$(jq -c 'map(select(.name == "process_name").args.name)' out/*/*/msprof_*.json)" \
        '["Ascend Hardware"]'
    echo '{"json_process": {"ascent": true}}' >reports.json
    refuses 1 ascent prof-msprof --export=on --output=capture --reports=reports.json
    mkdir -p config/profpipe
    echo '{' >config/profpipe/msprof_slice.json
    refuses 1 config/profpipe/msprof_slice.json prof-msprof export -dir capture
    assert_equal "$(ls -A capture)" $'device_0\nhost'
    echo '{"slice_switch": "off"}' >off.json
    prof-msprof export timeline -dir capture --slice-config off.json --no-db
    assert_equal "$(files capture -name 'msprof_*')" msprof_STAMP.json
}

@test "what import stores is used while it is fresh, and --clear removes it" {
    prof-msprof import -dir capture
    local stored=(capture/profpipe/*.pp.zst)
    prof-slice -z -i 1-2 "${stored[0]}" >planted
    cp planted "${stored[0]}"
    assert_equal "$(prof-msprof info -dir capture | jq '.data.model_info.iterations[]."Iteration Number"')" 2
    touch -d '1 hour ago' capture/device_0/data/stars_soc*
    assert_equal "$(prof-msprof info -dir capture | jq '.data.model_info.iterations[]."Iteration Number"')" 5
    prof-msprof import -dir capture
    [[ ! -e ${stored[0]} && $(find capture/profpipe -type f | wc -l) == 1 ]]
    prof-msprof export summary -dir capture --clear
    [[ ! -e capture/profpipe ]]
}

@test "of several captures, a broken one is left out" {
    cp -r capture broken
    rm broken/device_0/data/*
    refuses 3 "broken: continuing without this capture" prof-msprof export db -dir .
    assert_equal "$(find . -name '*.db' -printf '%h\n')" ./capture
    refuses 1 "has no device data" prof-msprof export db -dir broken
}

@test "query and info list the models of each folder" {
    assert_equal "$(prof-msprof query -dir capture | cut -f 3,5,6 | xargs)" \
        "Dir Name Model ID Iteration Number host N/A N/A device_0 $STEPS 5"
    assert_equal "$(prof-msprof info -dir capture/device_0 | jq -c '[.status, .data.model_info.iterations]')" \
        '[0,[{"Device Id":0,"Iteration Number":5,"Model Id":4294967295}]]'
    assert_equal "$(prof-msprof info -dir capture/host/ | jq -c .data.device_info)" "{}"
    run -1 --separate-stderr prof-msprof info -dir nowhere
    assert_contains "$(jq -r 'select(.status == 1).info' <<<"$output")" "nowhere: cannot read"
}

@test "query and info answer as msprof does" {
    need_corpus
    local answers=$GRAPH/expected/answers capture=("$GRAPH"/capture/PROF_*)
    local sizeless='s/"Result Size": "[0-9.]* MB"//' # msprof counts its own files too
    prof-msprof query -dir "${capture[0]}" | diff - "$answers/query.txt"
    prof-msprof query -dir "$GRAPH/capture" | diff - "$answers/query-cluster.txt"
    prof-msprof info -dir "${capture[0]}/device_1" | sed "$sizeless" |
        diff - <(sed "$sizeless" "$answers/get_msprof_info.json")
    prof-msprof info -dir "${capture[0]}/host" | sed "$sizeless" |
        diff - <(sed "$sizeless" "$answers/get_msprof_info-host.json")
    prof-msprof info -dir "$GRAPH/capture" --output-dir ROOT | diff - "$answers/get_msprof_info-cluster.json"
    cmp ROOT/query/cluster_info.json "$answers/cluster_info.json"
}

@test "a graph's iterations come with the model's name" {
    local capture model
    capture=$(sample --graph static)
    model=$(prof-msprof info -dir "$capture" | jq '.data.model_info.iterations[0]."Model Id"')
    prof-msprof export summary -dir "$capture" --output-dir out --format json \
        --model-id "$model" --iteration-id 2
    assert_equal "$(jq -c 'map([."Model ID", ."Infer ID", ."Model Name" != "N/A"]) | unique' \
        out/*/*/op_summary_*.json)" "[[$model,2,true]]"
}

# profpipe-differences(7) explains what is left out here.
@test "two iterations of a model are those that msprof exports" {
    need_compare
    local name compare=("$SHARED/tools/compare" expected out)
    name=$(ls "$GRAPH/capture")
    # msprof's Python wrote these. Any chip but 5 makes the tool allow for its rounding.
    mkdir -p expected "capture/$name/device_1"
    echo '{"platform_version": "1"}' >"capture/$name/device_1/info.json.1"
    cp -r --no-preserve=mode "$GRAPH/expected/answers/model1-iter2-count2" "expected/$name"
    prof-msprof export -dir "$GRAPH/capture" --output-dir out \
        --model-id 1 --iteration-id 2 --iteration-count 2
    "${compare[@]}" --allow 'op_summary.csv:ai[cv][_o]*' --allow 'api_statistic.csv:Device_id' \
        --allow 'fusion_op.csv:Device_id' \
        --skip 'step_trace*' --skip dp.csv --skip aicpu_mi.csv --skip task_time.csv \
        --skip 'msprof.json/[!C]*'
    "${compare[@]}" --only task_time.csv --min 94
    "${compare[@]}" --only msprof.json --min 94 --skip '*/flows' --skip '*/AI Core Freq'
}

@test "a stored stream that is cut says how to replace it" {
    prof-msprof import -dir capture
    truncate -s 2000 capture/profpipe/*
    refuses 1 "import again" prof-msprof export summary -dir capture
    prof-msprof import -dir capture
    prof-msprof export summary -dir capture
}
