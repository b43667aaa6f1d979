#!/usr/bin/env bats
# prof-roofline: work from shapes, peaks, steps, and the advice about the roof.

load helpers

# A 910B with 20 cores at 1650 MHz: 270.336 TFLOPS with 16 bits, and 880 GB/s.
chip() {
    echo '{"kind":"capture","name":"c","product":"910B"}
        {"kind":"device","device":0,"core_mhz":1650,"aic_cores":20,"aiv_cores":40}'
}

# op TYPE INPUTS OUTPUTS [FIELDS]: an op of 1 ms on BF16 tensors.
op() {
    jq -nc --arg type "$1" --arg in "$2" --arg out "$3" '
        def types: split(";") | map("DT_BF16") | join(";");
        {kind: "task", start_ns: 0, duration_ns: 1000000, device: 0, is_op: true, name: $type,
         op_type: $type, input_shapes: $in, input_dtypes: ($in | types), output_shapes: $out,
         output_dtypes: ($out | types)} + {'"${4-}}"
}

# fields KIND FIELDS [OPTION]...: runs the filter on stdin, and prints the fields.
fields() {
    prof-roofline -j "${@:3}" | jq -r "select(.kind == \"$1\") | [$2] | map(tostring) | join(\" \")"
}

# has_flops EXPECTED OP...
has_flops() {
    assert_equal "$({ chip && op "${@:2}"; } | fields task '.flops, .estimate')" "$1"
}

has_bytes() {
    assert_equal "$({ chip && op "${@:2}"; } | fields task '.moved_bytes, .estimate')" "$1"
}

@test "a matmul has 2 M N K operations in every form" {
    local exact="$((2 * 32 * 48 * 80)) null" shapes
    for shapes in '32,80;80,48' '32,80;48,80' '80,32;80,48' '80,32;48,80;48'; do
        has_flops "$exact" MatMulV3 "$shapes" 32,48
    done
    has_flops "$exact" MatMulV2 '32,80;3,5,16,16' 32,48 'input_formats: "ND;FRACTAL_NZ"'
    has_flops "$exact" WeightQuantBatchMatmulV2 '32,80;80,6' 32,48 'input_dtypes: "DT_BF16;INT32"'
    has_flops "${exact% *} at_most" MatMulV2 '5,2,16,16;3,5,16,16' 3,2,16,16 \
        'input_formats: "FRACTAL_NZ;FRACTAL_NZ", output_formats: "FRACTAL_NZ"'
    has_flops "$((7 * 2 * 32 * 48 * 80)) null" BatchMatMulV2 '7,32,80;80,48' 7,32,48
    has_flops "$((7 * 2 * 32 * 48 * 80)) null" TransposeBatchMatMul '7,32,80;7,80,48' 32,7,48
    has_flops "${exact% *} at_most" GroupedMatmul '32,80;4,80,48;;4' 32,48
    has_flops "${exact% *} at_most" GroupedMatmul '32,80;32,48;;4' 4,80,48
    has_flops "${exact% *} at_most" GroupedMatmulSwigluQuant '32,80;4,80,48' '32,24;32'
}

@test "attention is exact only if no mask or length is hidden" {
    local full=$((4 * 2 * 8 * 64 * 96 * 128)) stats=2,8,64,8
    local floats='output_dtypes: "FLOAT;FLOAT;DT_BF16;DT_BF16"' layout
    for layout in '2,8,64,128;2,4,96,128' '2,64,8,128;2,96,4,128' '2,64,1024;2,96,512' \
        '64,2,1024;96,2,512'; do
        has_flops "$full null" FlashAttentionScore "$layout;${layout#*;}" \
            "$stats;$stats;;${layout%;*}" "$floats"
    done
    local q=64,2,1024 k=96,2,512 four='DT_BF16;DT_BF16;DT_BF16;DT_BF16'
    has_flops "$full at_most" FlashAttentionScore "$q;$k;$k;;64,96" "$stats;$stats;;$q" \
        "$floats, input_dtypes: \"$four;BOOL\""
    has_flops "$((full * 5 / 2)) null" FlashAttentionScoreGrad "$q;$k;$k;$q;$stats;$stats" \
        "$q;$k;$k" "input_dtypes: \"$four;FLOAT;FLOAT\""
    has_flops "$((full * 2)) at_most" FlashAttentionScore '128,8,128;192,4,128;192,4,128' \
        '128,8,8;128,8,8;;128,8,128' "$floats"
    has_flops "$full at_most" PromptFlashAttention '2,8,64,128;2,4,96,128;2,4,96,128' 2,8,64,128
    has_flops 'null null' FusedInferAttentionScore '8,4,128;900,128,128;900,128,128;;8,512' \
        8,4,128 "input_dtypes: \"$four;INT32\""
}

@test "a convolution and its gradients have the same work" {
    local flops=$((2 * 4 * 10 * 10 * 32 * 16 * 3 * 3)) x=4,16,12,12 w=32,16,3,3 y=4,32,10,10
    has_flops "$flops null" Conv2D "$x;$w" $y
    has_flops "$flops null" Conv2D '4,12,12,16;3,3,16,32' 4,10,10,32 'output_formats: "NHWC"'
    has_flops "$flops null" Conv2DBackpropInput "4;$w;$y" $x
    has_flops "$flops null" Conv2DBackpropFilter "$x;4;$y" $w
    has_flops "$flops null" Conv2DTranspose "4;$y;$w" $x
    has_flops "$flops at_most" Conv2D '4,1,12,12,16;9,2,16,16' 4,2,10,10,16 \
        'input_formats: "NC1HWC0;FRACTAL_Z", output_formats: "NC1HWC0"'
}

@test "bytes count only what an op touches" {
    has_bytes '4020 null' Add '100,10;10' 100,10
    has_bytes '6000 null' Cast 100,10 100,10 'output_dtypes: "FLOAT"'
    has_bytes '2000 null' ZerosLike 100,10 100,10
    has_bytes '408 null' Slice '100,10;2;2' 10,10
    has_bytes '4000 at_least' ApplyAdamWV2 '1000;1000' ''
    has_bytes 'null null' ScatterNdUpdate '100,10;1;10' 100,10
}

@test "unknown ops and unusable shapes get no figures" {
    local shapes
    has_bytes 'null null' Frobnicate 8,8 8,8
    has_bytes 'null null' Add '8;8' 8 'input_dtypes: "NEW_TYPE;NEW_TYPE"'
    for shapes in '-1,8;8,8' '8,8;...' N/A '' '3,5;7,9' 1,1,1,1,1,1,1,1,1,1; do
        has_flops 'null null' MatMul "$shapes" 8,8
    done
    has_flops 'null null' MatMul '8,99999999999999999999;99999999999999999999,8' 8,8
}

@test "the peak follows the data type, and flags replace it" {
    local big=(MatMulV3 '4096,4096;4096,4096' '4096,4096' 'duration_ns: 4000000')
    { chip && op "${big[@]}" && op "${big[@]::3}" "${big[3]}"', input_dtypes: "INT8;INT8"' &&
        op "${big[@]::3}" "${big[3]}"', input_dtypes: "FLOAT;FLOAT"' &&
        op "${big[@]::3}" "${big[3]}"', input_dtypes: "FLOAT;FLOAT", hf32: true'; } >in
    run -0 fields task '.peak_tflops, .bound, (.peak_share * 1000 | round)' <in
    assert_equal "$output" "270.336 compute 127
540.672 compute 64
67.584 compute 508
135.168 compute 254"
    prof-load --peak-tflops 1000 --peak-gbps=50.5 in >loaded
    run -0 fields task '.peak_tflops, .bound, (.peak_share * 1000 | round)' <loaded
    assert_equal "${lines[0]}" '1000 memory 498'
    run -2 prof-roofline --peak-gbps 0 in
    run -2 prof-load --peak-tflops fast in
}

@test "an export's cycles show its chip; without them there are rates but no peaks" {
    local types='duration_ns: 346567, input_dtypes: "FLOAT;FLOAT;FLOAT", output_dtypes: "FLOAT"'
    local figures='(.tflops * 100 | round), (.gb_per_s | round), .bound, .peak_tflops'
    op MatMulV2 '32,9216;4096,9216;4096' 32,4096 "$types" >bare
    jq -c '. + {blocks: 16, aicore_time_ns: 341388, aic_total_cycles: 9831964,
        cube_utilization_pct: 78.8}' bare >counted
    assert_equal "$(fields task "$figures" <counted)" '697 441 memory 73.728'
    assert_equal "$(fields task "$figures" <bare 2>note)" '697 441 null null'
    assert_contains "$(cat note)" --peak-tflops
}

@test "an upper limit above the peak gives no rates" {
    run -0 fields task '.flops, .tflops, .peak_share' < <(chip &&
        op GroupedMatmul '8,4096;256,4096,4096' 8,4096 'duration_ns: 100000')
    assert_equal "$output" "$((2 * 8 * 4096 * 4096)) null null"
}

@test "a step gets TFLOPS, MFU and its modeled share, across watermarks" {
    local matmul=(MatMulV3 '4096,4096;4096,4096' '4096,4096')
    {
        chip
        echo '{"kind":"iteration","iteration":1,"device":0,"start_ns":0,"duration_ns":4000000}'
        op "${matmul[@]}" 'iteration: 1'
        echo '{"kind":"watermark","time_ns":1000000}'
        op "${matmul[@]}" 'iteration: 1, start_ns: 1000000'
        op Frobnicate 8 8 'iteration: 1, start_ns: 2000000, duration_ns: 500000'
        echo '{"kind":"iteration","iteration":2,"device":0,"start_ns":4000000,"duration_ns":4000000}'
        op "${matmul[@]}" 'iteration: 2, start_ns: 4000000'
        op PagedAttention 8 8 'iteration: 2, start_ns: 5000000'
    } >in
    prof-roofline in | prof-overlap >out
    run -0 fields iteration '((.tflops, .mfu) * 100 | round), .modeled_share, .estimate' <out
    assert_equal "$output" "6872 25 0.8 null
3436 13 0.5 at_least"
}

@test "advice ranks ops by lost time, and claims no time twice" {
    {
        chip
        op Pow 22000000 22000000 'task_type: "AI_VECTOR_CORE", aiv_vec_ratio: 0.9'
        op Transpose 44000000 44000000 \
            'task_type: "AI_VECTOR_CORE", aiv_mte2_ratio: 0.9, start_ns: 1000000'
        op Exp 220000000 220000000 'task_type: "AI_VECTOR_CORE", start_ns: 2000000'
    } | prof-load | prof-advise -j >advice
    run -0 jq -r 'select(.kind == "advice" and .stake_ns) | "\(.rule) \(.name) \(.stake_ns)"' advice
    assert_equal "$(sort <<<"$output")" "below_roof Pow 900000
memory_bound Transpose 900000"
    assert_contains "$(jq -r 'select(.rule == "info_roofline").text' advice)" \
        'Pow 900.0 µs of 1.00 ms, Transpose 800.0 µs of 1.00 ms.'
}

@test "real jobs: torch-ranks' MatMulV2, and all of megatron-pp2 below the peak" {
    need_corpus
    prof-load -qj "$SHARED/corpus/exports/torch-ranks/rank0_ascend_pt" >ranks
    run -0 jq -r 'select(.kind == "task" and .duration_ns == 346567) |
        "\(.tflops * 100 | round) \(.gb_per_s | round) \(.bound) \(.peak_tflops)"' ranks
    assert_equal "$output" '697 441 memory 88.4736'
    prof-load -qj "$SHARED/corpus/exports/megatron-pp2" | grep -E '"category":"(matmul|attention)"' >ops
    run -0 jq -sc '[length, all(.peak_share > 0.2 and .peak_share <= 1 and .peak_tflops == 270.336)]' ops
    assert_equal "$output" '[790,true]'
    # For plain matrices, the product of the three sizes is (M N K) squared.
    run -0 jq -s 'def size: split(",") | map(tonumber) | .[0] * .[1];
        map(select(.op_type == "MatMulV3") | .flops / 2 /
            ("\(.input_shapes);\(.output_shapes)" | split(";") | map(size) | .[0] * .[1] * .[2] | sqrt))
        | length == 564 and all(. - 1 | fabs < 1e-9)' ops
    assert_equal "$output" true
}

@test "with a capture too, -q or both peaks leave no note about the peak" {
    printf '%s\n' 'Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Input Shapes,Input Data Types,Output Shapes,Output Data Types' \
        'a,MatMulV2,AI_CORE,10,5,"""32,64;64,16""",FLOAT;FLOAT,"""32,16""",FLOAT' >op_summary_1.csv
    notes() { { prof-roofline "$@" op_summary_1.csv >/dev/null; } 2>&1; }
    assert_contains "$(notes)" "peak is unknown"
    assert_equal "$(notes -q)" ""
    assert_equal "$(notes --peak-tflops 300 --peak-gbps 1000)" ""
}
