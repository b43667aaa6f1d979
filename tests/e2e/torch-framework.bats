# Python calls, GC pauses and PyTorch's memory, from FRAMEWORK and from exports.

load helpers

# full_sample YEAR [PROF-SYNTH FLAG]...
full_sample() {
    dirname "$(sample --steps 2 --layers 1 --marks none --stacks --memory --gc --torch "$@")"
}

# of KIND FILTER PATH
of() {
    prof-decode -j "$3" | jq -c "select(.kind == \"$1\") | $2"
}

count_of() {
    jq -c "select(.kind == \"$1\")" <<<"$output" | wc -l
}

# words N...: each as 8 little-endian bytes
words() {
    local word shift
    for word; do
        for shift in 0 8 16 24 32 40 48 56; do
            printf '%b' "\\x$(printf %02x $((word >> shift & 255)))"
        done
    done
}

memory_tables() {
    mkdir -p "$1"
    cat >"$1/kernel_details.csv" <<END
Device_id,Name,Type,Accelerator Core,Start Time(us),Duration(us)
3,mm,MatMul,AI_CORE,1764246877000101.125,5
END
    cat >"$1/memory_record.csv" <<END
Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Total Active(MB),Stream Ptr,Device Type
APP,1764246877000000.000,,12675.37109375,,,NPU:3
PTA,1764246877000010.500,4328.97314453125,10868.0,4328.97314453125,2,NPU:3
PTA+GE,1764246877000010.500,4328.97314453125,10868.0,4328.97314453125,2,NPU:3
GE,1764246877000020.000,1.5,2.0,,,NPU:3
END
    cat >"$1/operator_memory.csv" <<END
Name,Size(KB),Allocation Time(us),Release Time(us),Duration(us),Allocation Total Allocated(MB),Device Type
aten::empty,8192.5,1764246877000010.500,,,4328.97314453125,NPU:3
cann::Conv,1536.0,1764246877000020.000,1764246877000021.250,1.25,1.5,NPU:3
END
}

@test "Python calls nest, and the frames that were open at the start enclose them" {
    for year in 2024 2025; do
        assert_equal "$(of python_call '[.id, .parent_id, .name, .module_id]' "$(full_sample $year)" | head -6)" \
            '[0,null,"train.py(40): <module>",null]
[1,0,"torch_npu/profiler/profiler.py(259): start",null]
[3,0,"train.py(7): step",null]
[4,3,"nn.Module: Model_0",0]
[5,4,"nn.Module: Cast_0",0]
[6,5,"model.py(21): forward",null]'
    done
}

@test "a call that spans many chunks still encloses its callees" {
    of python_call . "$(full_sample 2025 --python-calls 300)" >calls
    assert_equal "$(grep -c isinstance calls)" $((2 * 19 * 300))
    assert_equal "$(jq -s 'INDEX(.id) as $all | map(select(.parent_id) | $all["\(.parent_id)"] as $up |
        select(.duration_ns == null or .start_ns < $up.start_ns or
            .start_ns + .duration_ns > $up.start_ns + $up.duration_ns)) | length' calls)" 0
    jq .start_ns calls | sort -nc
}

@test "GC pauses and the weights of modules are read" {
    assert_equal "$(of gc_pause .duration_ns "$(full_sample 2025)" | xargs)" '2000000 2000000'
    for year in 2024 2025; do
        assert_equal "$(of torch_parameter '[.module, .name, .role, .size_bytes, .shape]' "$(full_sample $year)" |
            grep MatMulV2_1)" '["MatMulV2_1","weight","parameter",512,"8,16"]'
    done
}

@test "a block has its op, also through the queue, and a leaked one has no end" {
    of torch_block '[.component, .name, .size_bytes, .duration_ns != null]' \
        "$(full_sample 2025 --leak 4096)" | sort -u >blocks
    grep -Fx '["PTA","aten::Gelu",1851392,true]' blocks
    assert_equal "$(grep WORKSPACE blocks)" '["WORKSPACE","aten::empty",2097152,true]'
    assert_equal "$(grep false blocks)" '["PTA","ProfilerStep#11",4096,false]
["PTA","ProfilerStep#12",4096,false]'
    assert_equal "$(of torch_block 'select(.component == "PTA")' "$(full_sample 2024)")" \
        "$(of torch_block 'select(.component == "PTA")' "$(full_sample 2025)")"
}

@test "ops that are far out of order in their file are sorted, and still name the blocks" {
    cp -r "$(full_sample 2025 --steps 40)" ordered && cp -r ordered twice
    local file
    for file in op_range op_mark; do
        [[ $(stat -c %s ordered/FRAMEWORK/torch.$file) -gt 131072 ]] # over two chunks
        cat ordered/FRAMEWORK/torch.$file >>twice/FRAMEWORK/torch.$file
    done
    for file in torch_op torch_queue; do
        assert_equal "$(of $file .start_ns twice)" "$(of $file '.start_ns, .start_ns' ordered)"
    done
    of torch_block .name ordered >names
    assert_equal "$(grep -c null names)" 0
    assert_equal "$(of torch_block 'select(.component == "PTA") | .name' twice)" \
        "$(of torch_block 'select(.component == "PTA") | .name' ordered)"
    prof-decode twice | prof-hwts >/dev/null
}

@test "the oldest memory records tell a release by its sign" {
    cp -r "$(full_sample 2025 --torch-monotonic)" old_ascend_pt
    for action in '1000 512' '4000 -512'; do
        printf '\1\0\72\0\0\0'
        # shellcheck disable=SC2086
        words 4096 $action 8192 16384
        printf '\11\0'
        words 7 7
    done >old_ascend_pt/FRAMEWORK/torch.memory_usage
    assert_equal "$(of torch_block '[.size_bytes, .duration_ns, .active_bytes]' old_ascend_pt)" '[512,3000,null]'
}

@test "a cut or missing file loses only what it held" {
    run prof-decode -j "$(full_sample 2025)"
    local ops calls
    ops=$(count_of torch_op) calls=$(count_of python_call)
    for file in memory_usage python_tracer_func python_tracer_hash gc_record param_tensor_info; do
        rm -rf cut_ascend_pt
        cp -r "$(full_sample 2025)" cut_ascend_pt
        truncate -s -5 cut_ascend_pt/FRAMEWORK/torch.$file
        refuses 3 "torch.$file" prof-decode -j cut_ascend_pt
        assert_equal "$(count_of torch_op)" "$ops"
        (($(count_of python_call) >= calls - 1))
    done
    for file in memory_usage python_tracer_hash python_tracer_func; do
        rm cut_ascend_pt/FRAMEWORK/torch.$file
        refuses 3 "has no torch.$file" prof-decode -j cut_ascend_pt
        assert_equal "$(count_of torch_op)" "$ops"
    done
}

@test "lost GC pauses come from the export, and nothing else can show their loss" {
    cp -r "$(full_sample 2025)" run_ascend_pt
    local pauses ops
    pauses=$(of gc_pause '[.start_ns, .duration_ns]' run_ascend_pt)
    ops=$(of torch_op .name run_ascend_pt)
    [[ $pauses ]]
    prof-torch -o whole run_ascend_pt
    rm run_ascend_pt/FRAMEWORK/torch.gc_record
    prof-torch run_ascend_pt
    assert_equal "$(prof-decode run_ascend_pt 2>&1 >/dev/null)" ""
    rm -r run_ascend_pt/ASCEND_PROFILER_OUTPUT
    cp -r whole/*/ASCEND_PROFILER_OUTPUT run_ascend_pt
    refuses 0 'has no torch.gc_record; the pauses' prof-decode -j run_ascend_pt
    assert_equal "$(of gc_pause '[.start_ns, .duration_ns]' run_ascend_pt)" "$pauses"
    assert_equal "$(of torch_op .name run_ascend_pt)" "$ops"
}

@test "lost parameters are told if the settings asked for them and an optimizer ran" {
    cp -r "$(full_sample 2025)" run_ascend_pt
    local names=run_ascend_pt/FRAMEWORK/torch.python_tracer_hash
    # add_name KEY NAME
    add_name() {
        printf '\4\0%b\0\0\0' "\\$(printf %o $((${#2} + 14)))"
        words "$1"
        printf '\1\0%b\0\0\0%s' "\\$(printf %o ${#2})" "$2"
    } >>$names
    is_silent() {
        assert_equal "$(prof-decode run_ascend_pt 2>&1 >/dev/null)" ""
    }
    sed -i 's/"with_stack"/"record_shapes": true, &/' run_ascend_pt/profiler_info*.json
    mv run_ascend_pt/FRAMEWORK/torch.param_tensor_info .
    is_silent
    add_name 1 'torch/optim/optimizer.py(340): _optimizer_step_code'
    refuses 3 'has no torch.param_tensor_info' prof-decode -j run_ascend_pt
    cp torch.param_tensor_info run_ascend_pt/FRAMEWORK
    is_silent
    rm run_ascend_pt/FRAMEWORK/torch.param_tensor_info
    sed -i 's/"record_shapes": true/"record_shapes": false/' run_ascend_pt/profiler_info*.json
    is_silent
    sed -i 's/"record_shapes": false/"record_shapes": true/' run_ascend_pt/profiler_info*.json
    add_name 2 'torch/distributed/tensor/_api.py(338): __torch_dispatch__'
    is_silent
}

@test "without FRAMEWORK, the ops and steps come from the export" {
    cp -r "$(full_sample 2025)" run_ascend_pt
    prof-export -o out run_ascend_pt
    rm -r run_ascend_pt/FRAMEWORK
    refuses 3 'has neither FRAMEWORK files nor an export' prof-decode run_ascend_pt
    cp -r out/*/ASCEND_PROFILER_OUTPUT run_ascend_pt
    echo broken >run_ascend_pt/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler.db
    refuses 0 'come from trace_view.json' prof-decode -j run_ascend_pt
    facts='select(.kind == "iteration" or .kind == "task") | [.start_ns, .time_ns, .iteration, .torch_op]'
    assert_equal "$(prof-load -j run_ascend_pt | jq -c "$facts" | sort)" \
        "$(prof-load -j "$(full_sample 2025)" | jq -c "$facts" | sort)"
}

@test "every rank of a job has its folder, its steps and its ops" {
    prof-synth -o job --torch 2025 --ranks 2 --steps 2 --layers 1 --marks none --stacks --memory
    prof-load -j job >all
    assert_equal "$(jq 'select(.kind == "capture").rank' all | xargs)" '0 1'
    assert_equal "$(jq 'select(.kind == "comm_op").step' all | xargs)" '11 12 11 12'
    assert_equal "$(jq 'select(.kind == "task" and .op_type == "MatMulV3").torch_op' all | uniq)" '"aten::MatMulV3"'
}

@test "the memory tables give exact bytes, and their sums are not counted again" {
    memory_tables x/ASCEND_PROFILER_OUTPUT
    assert_equal "$(of torch_memory '[.start_ns, .device, .component, .allocated_bytes]' x)" \
        '[10500,3,"PTA",4539257344]
[20000,3,"GE",1572864]'
    assert_equal "$(of torch_block '[.component, .name, .size_bytes, .duration_ns]' x)" \
        '["PTA","aten::empty",8389120,null]
["GE","Conv",1572864,1250]'
    assert_equal "$(of npu_memory '[.scope, .used_bytes]' x)" '["APP",13291089920]'
}

@test "a timeline gives Python calls, GC pauses and stacks" {
    cat >trace_view.json <<'END'
[{"ph":"X","name":"nn.Module: Res_Block_12","pid":5,"tid":6,"ts":"10","dur":9,"cat":"python_function",
  "args":{"Python id":4,"Python parent id":3,"Python module id":12}},
 {"ph":"X","name":"AddBackward0","pid":5,"tid":6,"ts":"11","dur":1,"cat":"cpu_op",
  "args":{"Sequence number":8,"Fwd thread id":1,"Call stack":"a.py(1): f;\r\nb.py(2): g"}},
 {"ph":"X","name":"GC","pid":5152,"tid":5,"ts":"20","dur":3.5,"cat":"GC"}]
END
    assert_equal "$(of python_call '[.module, .module_id, .id, .parent_id]' trace_view.json)" '["Res_Block_12",12,4,3]'
    assert_equal "$(of torch_op '[.is_backward, .stack]' trace_view.json)" '[true,"a.py(1): f;b.py(2): g"]'
    assert_equal "$(of gc_pause '[.duration_ns, .pid]' trace_view.json)" '[3500,5]'
}

@test "a real text export and a real database hold the same facts, each once" {
    need_corpus
    for export in torch-ranks torch-ranks-db; do
        run prof-decode -j "$SHARED/corpus/exports/$export/rank0_ascend_pt"
        assert_equal "$(count_of python_call) $(count_of npu_memory)" '1282 28'
        assert_equal "$(jq -c 'select(.component == "PTA").kind' <<<"$output" | sort | uniq -c | xargs)" \
            '127 torch_block 381 torch_memory'
        assert_equal "$(jq -c 'select(.kind == "torch_op" and .stack) | 1' <<<"$output" | wc -l)" 316
    done
    assert_equal "$(count_of hbm) $(count_of llc) $(count_of acc_pmu)" '52 26 688'
}
