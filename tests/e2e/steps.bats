# Which step a record is in, in every command, and stages that run again.

load helpers

load_all() {
    prof-decode "$1" | prof-hwts | prof-iter -q | prof-overlap
}

# The values of some fields of a kind, on one line.
values() {
    prof-csv -k "$1" -f "$2" | tail -n +2 | xargs
}

mark() {
    echo "{\"kind\":\"mark\",\"device\":0,\"point\":\"$1\",\"start_ns\":$2,\"index\":$3${4:+,\"model\":$4}}"
}

op() {
    echo "{\"kind\":\"task\",\"device\":0,\"is_op\":true,\"task_type\":\"AI_CORE\",\"name\":\"mm\",\"start_ns\":$1,\"duration_ns\":10${2:+,\"step\":$2}}"
}

two_steps() {
    mark step_start 100 7
    mark step_end 200 7
    mark step_start 200 8
    mark step_end 300 8
}

@test "a step holds its start and not its end, but keeps the mark that closes it" {
    { two_steps; op 99; op 100; op 199; op 200; op 300; } | prof-iter >run.pp
    assert_equal "$(values task start_ns,iteration <run.pp)" "99, 100,7 199,7 200,8 300,"
    assert_equal "$(values mark iteration <run.pp)" "7 7 8 8"
}

@test "work is in the step that launched it, even if it starts late" {
    { two_steps; op 100 7; op 200 8; op 250 7; op 310 8; } | prof-iter >run.pp
    assert_equal "$(values task iteration <run.pp)" "7 8 7 8"
}

@test "the host's records are in the ProfilerStep that is open" {
    {
        two_steps
        echo '{"kind":"torch_op","name":"ProfilerStep#7","step":7,"start_ns":50,"duration_ns":90}'
        echo '{"kind":"torch_op","name":"ProfilerStep#8","step":8,"start_ns":140,"duration_ns":90}'
        echo '{"kind":"torch_op","name":"aten::mm","start_ns":150,"duration_ns":5}'
    } | prof-iter >run.pp
    assert_equal "$(values torch_op iteration <run.pp)" "7 8 8"
}

@test "work before the first step is in none, with or without a device column" {
    cat >kernel_details.csv <<'END'
Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)
,warm,Add,AI_CORE,1780000000000000.125,70
1,mm,MatMul,AI_CORE,1780000000001000.125,30
2,mm,MatMul,AI_CORE,1780000000002000.125,40
END
    mkdir with
    sed '1s/^/Device_id,/; 2,$s/^/3,/' kernel_details.csv >with/kernel_details.csv
    for table in kernel_details.csv with/kernel_details.csv; do
        assert_equal "$(load_all $table | values breakdown iteration,compute_ns)" "1,30000 2,40000"
    done
}

@test "a run with model marks and steps is counted once" {
    prof-synth -o run --torch 2025 >/dev/null
    load_all run >run.pp
    assert_equal "$(values iteration iteration <run.pp | wc -w)" 10
    assert_equal "$(prof-stat -k iteration run.pp | values stat count)" 5
    assert_equal "$(prof-stat -k iteration --by source run.pp | values stat count)" "5 5"
    assert_equal "$(prof-csv -t step_trace run.pp | tail -n +2 | wc -l)" 5
    assert_equal "$(prof-info -j run.pp | values model_info longest | tr , '\n' | tr -d '"' | sort | xargs)" \
        "11 12 13 14 15"
    assert_equal "$(prof-html run.pp | grep -oE 'Step [0-9]+:' | sort -u | wc -l)" 5
    prof-slice -w "not (kind == 'iteration' and source == 'model')" run.pp >steps.pp
    assert_equal "$(prof-diff -t run.pp steps.pp)" "$(prof-diff -t steps.pp steps.pp)"
}

@test "imported runs of a model come in order among the steps" {
    {
        two_steps
        echo '{"kind":"iteration","start_ns":110,"duration_ns":80,"iteration":1,"device":0,"source":"model"}'
        echo '{"kind":"iteration","start_ns":210,"duration_ns":80,"iteration":2,"device":0,"source":"model"}'
    } | prof-iter >run.pp
    assert_equal "$(values iteration iteration <run.pp)" "7 1 8 2"
    prof-synth -o run --torch 2025 >/dev/null
    prof-export -o out run
    prof-diff --fail-above 1% run out >/dev/null
}

@test "a run of a model in which the first step opens does not count" {
    {
        mark model_start 10 1 4
        mark model_end 40 1 4
        mark model_start 90 2 4
        mark step_start 100 7
        mark model_end 190 2 4
        mark step_end 200 7
        op 20; op 95; op 110
    } | prof-iter | prof-overlap >run.pp
    assert_equal "$(values task iteration <run.pp)" "1 7"
    assert_equal "$(values breakdown model,iteration <run.pp)" "4,1 ,7"
    assert_equal "$(prof-stat -k iteration run.pp | values stat count,total_ns)" "2,130"
}

@test "ranks have the same steps, whether or not they have model marks too" {
    {
        echo '{"kind":"capture","name":"a","rank":0}'
        two_steps
        echo '{"kind":"capture","name":"b","rank":1}'
        mark step_start 100 7
        mark model_start 110 1 4
        mark model_end 190 1 4
        two_steps | tail -n +2
    } | prof-iter >run.pp
    run -0 prof-comm --merge -j run.pp
    [[ $output != *"fewer iterations"* ]]
    run prof-advise run.pp
    [[ $output != *"fewer iterations"* ]]
}

@test "a stage with other flags, or after other steps, replaces its records" {
    prof-synth -o run --devices 2 >/dev/null
    prof-decode run | prof-hwts >joined.pp
    results() { prof-slice -j -k breakdown,gap,interval,comm_time,comm_link,comm_path | grep -vE '"kind":"(capture|end|watermark)"' | sort; }
    assert_equal "$(prof-overlap joined.pp | prof-overlap --min-gap 1us | results)" \
        "$(prof-overlap --min-gap 1us joined.pp | results)"
    prof-iter joined.pp | prof-overlap | prof-comm >marks.pp
    assert_equal "$(prof-overlap joined.pp | prof-comm | prof-iter | prof-overlap | prof-comm | results)" \
        "$(results <marks.pp)"
    anchor() { prof-iter --anchor FlashAttentionScore; }
    assert_equal "$(anchor <marks.pp 2>notes | prof-overlap | prof-comm | results)" \
        "$(anchor <joined.pp | prof-overlap | prof-comm | results)"
    grep -q "the results of prof-overlap still use the previous steps" notes
}

@test "a plain second run changes nothing" {
    prof-synth -o run >/dev/null
    prof-decode run | prof-hwts | prof-pmu | prof-iter | prof-overlap --min-gap 1us | prof-comm -j >once.json
    prof-pmu once.json | prof-iter | prof-overlap | prof-comm -j >twice.json
    assert_equal "$(sort twice.json | cksum)" "$(sort once.json | cksum)"
    prof-pmu --logged-frequency once.json 2>notes >/dev/null
    grep -q "its figures are kept" notes
}

@test "prof-range with other flags replaces the range" {
    prof-synth -o run --torch 2025 >/dev/null
    prof-decode run | prof-hwts | prof-range -k torch_op >inner.pp
    outermost() { prof-range -k torch_op --outermost | values task range; }
    assert_equal "$(outermost <inner.pp)" "$(prof-decode run | prof-hwts | outermost)"
    [[ $(outermost <inner.pp) != "$(values task range <inner.pp)" ]]
}

@test "a real host-bound run has the vendor's step times" {
    need_corpus
    vendor=$(echo "$SHARED/corpus"/exports/torch-host-bound/*/ASCEND_PROFILER_OUTPUT/step_trace_time.csv)
    load_all "$SHARED/corpus/exports/torch-host-bound" | prof-csv -t step_trace_time >ours.csv
    # The vendor's doubles hold an epoch time to 0.25 us.
    assert_equal "$(paste -d, ours.csv "$vendor" | awk -F, 'NR > 1 {
        for (i = 1; i <= 11; i++) if (($i - $(i + 11)) ^ 2 > 0.25 ^ 2) next
        equal++ } END { print equal }')" 5
}

@test "new steps name each stage whose results they outdate" {
    outdated() { prof-iter "$@" 2>&1 >/dev/null | grep -oP 'results of prof-\K\w+' | xargs; }
    prof-load -q "$(sample)" >plain.pp
    assert_equal "$(outdated --anchor ApplyAdamW plain.pp)" "classify roofline overlap comm"
    prof-synth -o run --torch 2025 --memory --steps 3 --layers 1 >/dev/null
    prof-load -q run >memory.pp
    assert_equal "$(outdated --anchor ApplyAdamW memory.pp)" "classify roofline mem overlap comm"
    assert_equal "$(outdated --range ProfilerStep memory.pp)" "classify roofline overlap comm"
}
