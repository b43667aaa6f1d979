#!/usr/bin/env bats
# operator_details.csv: the host time and device time of each PyTorch op.

load helpers
load origin

# The six times of each row. Stacks and shapes have line breaks, so a row ends where they are.
times() {
    tr -d '\r' | grep -Eo '(,-?[0-9.]+){6}$'
}

@test "an op has the device time of its children, and its own host time" {
    { span cpu_op 1 0 1000 'ProfilerStep#1' && training_step; } | timeline >trace_view.json
    prof-csv -t operator_details trace_view.json >table
    assert_equal "$(sed -n 2,7p table)" 'aten::linear,"2,3;'$'\r''
4",,20.0,60.0,0,11.0,0,11.0
aten::addmm,,,30.0,40.0,0,11.0,0,11.0
aclnnAddmm,,,10.0,10.0,11.0,11.0,11.0,11.0
npu::npu_rms_norm,,,30.0,40.0,0,13.0,0,0
aclnnRmsNorm,,,10.0,10.0,13.0,13.0,0,0'
    assert_equal "$(times <table | wc -l)" 11
}

@test "real timelines give the vendor's rows" {
    need_corpus
    for vendor in "$SHARED"/corpus/exports/torch-{ranks,ranks-level0,host-bound}/*/*/operator_details.csv; do
        cp -f "${vendor%/*}/trace_view.json" .
        prof-csv -t operator_details trace_view.json | tr -d '\r' >ours
        diff <(sed -E 's/(,-?[0-9.]+){4}$//' ours) <(tr -d '\r' <"$vendor" | sed -E 's/(,-?[0-9.]+){4}$//')
        paste -d '' <(times <ours) <(times <"$vendor") |
            awk -F, '{ for (i = 2; i <= 7; i++) if (($i - $(i + 6)) ^ 2 > 0.01 ^ 2) bad = 1 }
                END { exit bad || NR < 185 }'
    done
}

@test "prof-torch writes the table" {
    folder=$(dirname "$(sample --steps 2 --layers 1 --marks none --stacks --memory --gc --torch 2025)")
    prof-torch -o out "$folder"
    prof-csv -t operator_details "$folder" | cmp - out/*/ASCEND_PROFILER_OUTPUT/operator_details.csv
}

@test "a copy within a collective is not added to the collective's time" {
    folder=$(dirname "$(sample --steps 2 --layers 2 --ranks 2 --torch 2025 | head -1)")
    prof-load -j "$folder" >records
    grep '"MEMCPY_ASYNC"' records | grep -q '"torch_op":"HcclAllreduce"'
    assert_equal "$(prof-csv -t operator_details records | tr -d '\r' | paste -s -d ' ' |
        grep -Eo 'HcclAllreduce,[^A-Za-z]*' | grep -Eo '(,[0-9.]+){6}' | awk -F, '{ printf "%.0f\n", $4 * 1000 }')" \
        "$(jq 'select(.kind == "comm_op").duration_ns' records)"
}
