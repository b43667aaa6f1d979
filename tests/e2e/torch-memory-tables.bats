# memory_record.csv and operator_memory.csv of the PyTorch profiler.

load helpers

actions() {
    cat <<'END'
{"kind":"torch_memory","start_ns":1000,"device":3,"component":"PTA","allocated_bytes":1572864,"reserved_bytes":2097152,"active_bytes":1572864,"stream_ptr":7}
{"kind":"torch_memory","start_ns":3000,"device":3,"component":"WORKSPACE","allocated_bytes":512,"reserved_bytes":1048576,"active_bytes":512,"stream_ptr":7}
{"kind":"op_memory","start_ns":2000,"device":3,"name":"kept","action":"allocate","address":1,"size_bytes":1024,"allocated_bytes":262144,"reserved_bytes":1048576}
{"kind":"op_memory","start_ns":4000,"device":3,"name":"conv","action":"allocate","address":2,"size_bytes":262144,"allocated_bytes":524288,"reserved_bytes":1048576}
{"kind":"op_memory","start_ns":5500,"device":3,"name":"conv","action":"release","address":2,"size_bytes":262144,"allocated_bytes":262144,"reserved_bytes":1048576}
{"kind":"npu_memory","start_ns":9000,"device":3,"scope":"APP","used_bytes":4194304}
{"kind":"npu_memory","start_ns":9000,"device":3,"scope":"Device","used_bytes":5242880}
{"kind":"torch_block","start_ns":6000,"duration_ns":2000,"active_duration_ns":2500,"device":3,"component":"PTA","name":"aten::mm","size_bytes":512,"allocated_bytes":1572864,"reserved_bytes":2097152,"stream_ptr":7}
END
}

@test "memory_record has the process first, and then each allocator's row and the sum" {
    assert_equal "$(actions | prof-csv -t torch_memory_record | sed -n 2,7p | tr '\t' '>')" \
        "APP,9.000>,,4.0,,,NPU:3
PTA,1.000>,1.5,2.0,1.5,7,NPU:3
PTA+GE,1.000>,1.5,2.0,1.5,7,NPU:3
GE,2.000>,0.25,1.0,,,NPU:3
PTA+GE,2.000>,1.75,3.0,1.5,7,NPU:3
WORKSPACE,3.000>,0.00048828125,1.0,0.00048828125,7,NPU:3"
}

@test "operator_memory has PyTorch's blocks first, and no release for a block that is kept" {
    assert_equal "$(actions | prof-csv -t torch_operator_memory | sed 1d | tr '\t' '>')" \
        "aten::mm,0.5,6.000>,8.000>,8.500>,2.000>,2.500>,1.5,2.0,,,,,7,NPU:3
cann::conv,256.0,4.000>,5.500>,,1.5,,0.5,1.0,,0.25,1.0,,,NPU:3
cann::kept,1.0,2.000>,,,,,0.25,1.0,,,,,,NPU:3"
}

@test "prof-torch writes both, and they give the peaks of the raw data" {
    raw=$(dirname "$(sample --torch 2025 --steps 2 --layers 1 --memory)")
    prof-torch --type text -o out "$raw"
    [[ -s $(echo out/*/ASCEND_PROFILER_OUTPUT/operator_memory.csv) ]]
    peaks() {
        prof-mem -s "$1" | prof-csv -k memory_peak -f iteration,op,allocated_bytes,live_bytes
    }
    assert_equal "$(peaks out)" "$(peaks "$raw")"
}

@test "both equal the files of real exports" {
    need_corpus
    for rank in "$SHARED"/corpus/exports/{torch-ranks/rank0,megatron-pp2/rank_2}_ascend_pt; do
        for table in memory_record operator_memory; do
            prof-decode "$rank" | prof-csv -t "torch_$table" |
                cmp - <(tr -d '\r' <"$rank/ASCEND_PROFILER_OUTPUT/$table.csv")
        done
    done
}
