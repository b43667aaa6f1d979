# prof-mem: peaks, live blocks and growth.

load helpers

leaking() {
    dirname "$(sample --torch 2025 --steps 4 --layers 1 --stacks --memory --leak 4194304)"
}

# pick KIND FILTER <NDJSON
pick() {
    jq -c "select(.kind == \"$1\") | $2" | xargs
}

# totals TIME:ALLOCATED:RESERVED...
totals() {
    local item time allocated reserved
    for item; do
        IFS=: read -r time allocated reserved <<<"$item"
        printf '{"kind":"torch_memory","start_ns":%d,"device":0,"component":"PTA","allocated_bytes":%d,"reserved_bytes":%d}\n' \
            "$time" "$allocated" "$reserved"
    done
}

# 100 bytes are there at the start. The device runs 50 ns behind the host.
two_steps() {
    totals 10:130:200 20:150:200 30:120:200 110:180:300 120:220:300 130:160:300
    cat <<'END'
{"kind":"torch_op","start_ns":0,"duration_ns":100,"name":"ProfilerStep#7","step":7,"thread":1}
{"kind":"torch_op","start_ns":100,"duration_ns":100,"name":"ProfilerStep#8","step":8,"thread":1}
{"kind":"iteration","start_ns":50,"duration_ns":100,"iteration":7,"device":0,"source":"step"}
{"kind":"torch_block","start_ns":10,"duration_ns":20,"device":0,"name":"a","size_bytes":30}
{"kind":"torch_block","start_ns":20,"device":0,"name":"b","size_bytes":20}
{"kind":"torch_block","start_ns":110,"duration_ns":20,"device":0,"name":"c","module":"Net_0","size_bytes":60}
{"kind":"torch_block","start_ns":120,"device":0,"name":"d","module":"Net_0/Linear_1","size_bytes":40}
{"kind":"module_memory","start_ns":50,"device":0,"module":"HCCL","reserved_bytes":7}
{"kind":"module_memory","start_ns":50,"device":0,"module":"APP","reserved_bytes":200}
{"kind":"module_memory","start_ns":50,"device":0,"module":"RUNTIME","reserved_bytes":2}
{"kind":"module_memory","start_ns":50,"device":0,"module":"GE","reserved_bytes":1}
{"kind":"module_memory","start_ns":115,"device":0,"module":"GE","reserved_bytes":3}
{"kind":"module_memory","start_ns":125,"device":0,"module":"HCCL","reserved_bytes":9}
END
}

@test "each of the host's steps has a peak, with its op, its growth and CANN's share" {
    two_steps | prof-mem -j >out
    assert_equal "$(pick memory_peak '[.iteration, .peak_ns, .op, .allocated_bytes, .unallocated_bytes, .is_highest]' <out)" \
        "[7,20,b,150,50,false] [8,120,d,220,80,true]"
    assert_equal "$(pick memory_peak '[.growth_bytes, .earlier_bytes, .cache_misses, .hccl_bytes, .cann_bytes]' <out)" \
        "[20,100,0,7,3] [40,100,1,7,5]"
}

@test "the live blocks and the remainder are listed by size, with module and age" {
    assert_equal "$(two_steps | prof-mem -j | pick live_block '[.size_bytes, .op, .module, .age_ns, .lifetime_ns]')" \
        "[100,(before profiling),null,null,null] [60,c,Net_0,10,20] [40,d,Net_0/Linear_1,0,null] [20,b,null,100,null]"
}

@test "a block of the backward pass gets the module and source of its forward op" {
    cat >in <<'END'
{"kind":"python_call","start_ns":0,"duration_ns":50,"thread":1,"name":"nn.Module: Net_0","module":"Net_0"}
{"kind":"python_call","start_ns":5,"duration_ns":40,"thread":1,"name":"net.py(3): forward"}
{"kind":"torch_op","start_ns":10,"duration_ns":10,"name":"aten::mm","thread":1,"sequence":4}
{"kind":"torch_op","start_ns":60,"duration_ns":10,"name":"MmBackward0","thread":2,"sequence":4,"is_backward":true}
{"kind":"torch_op","start_ns":80,"duration_ns":10,"name":"aten::add","thread":1}
{"kind":"torch_block","start_ns":15,"device":0,"size_bytes":3}
{"kind":"torch_block","start_ns":65,"device":0,"size_bytes":2}
{"kind":"torch_block","start_ns":85,"device":0,"size_bytes":1}
END
    totals 85:6:8 >>in
    assert_equal "$(prof-hwts in | prof-mem -j | pick live_block '[.module, .source]')" \
        "[Net_0,net.py(3): forward] [Net_0,net.py(3): forward] [null,null]"
}

@test "steps from an anchor replace the host's, and a peak outside them is not lost" {
    assert_equal "$(two_steps | sed 's/"step"}/"anchor"}/' | prof-mem -j | pick memory_peak '[.iteration, .allocated_bytes]')" "[7,220]"
    assert_equal "$({ two_steps && totals 500:290:300; } | prof-mem -j | pick memory_peak '[.iteration, .is_highest]')" \
        "[7,false] [8,false] [null,true]"
}

@test "without blocks, nothing is said to be from before profiling" {
    totals 1:5:8 2:7:8 | prof-mem -j >out
    assert_equal "$(pick memory_peak '[.allocated_bytes, .earlier_bytes]' <out)$(pick live_block . <out)" "[7,null]"
    assert_contains "$(prof-mem -t out)" "does not list the blocks"
}

@test "the graph engine's allocator is used where PyTorch has none" {
    cat >in <<'END'
{"kind":"op_memory","start_ns":1,"device":2,"name":"x","action":"allocate","address":1,"size_bytes":4,"allocated_bytes":5,"reserved_bytes":20}
{"kind":"op_memory","start_ns":2,"device":2,"name":"x","action":"release","address":1,"size_bytes":4,"allocated_bytes":1,"reserved_bytes":20}
{"kind":"op_memory","start_ns":3,"device":2,"name":"y","action":"allocate","address":1,"size_bytes":8,"allocated_bytes":9,"reserved_bytes":20}
END
    assert_equal "$(prof-mem -j in | pick memory_peak '[.component, .op, .live_bytes, .earlier_bytes]')" "[GE,y,8,1]"
}

@test "a raw folder gives the planted growth, and its blocks add up to the peak" {
    prof-mem -j "$(leaking)" >out
    assert_equal "$(pick memory_peak .growth_bytes <out)" "4194304 4194304 4194304 4194304"
    assert_equal "$(jq -s 'map(select(.kind == "live_block").size_bytes) | add' out)" \
        "$(pick memory_peak 'select(.is_highest).allocated_bytes' <out)"
    assert_equal "$(pick live_block 'select(.is_remainder).size_bytes' <out)" $((512 << 20))
}

@test "a second run changes nothing, and a summary prints the same text" {
    prof-load -qj "$(leaking)" >once
    assert_equal "$(prof-mem -j once | grep -E '"(memory_peak|live_block)"')" "$(grep -E '"(memory_peak|live_block)"' once)"
    prof-mem -t once >text
    assert_contains "$(<text)" "512.00  allocated before profiling"
    prof-mem -s once | prof-mem -t | cmp - text
}

@test "without allocator records it names the setting, and a filter passes its input on" {
    refuses 1 profile_memory prof-mem -t "$(sample)"
    prof-decode "$(sample)" >raw
    refuses 0 profile_memory prof-mem -j raw
    assert_equal "$(prof-mem -q raw 2>said | prof-csv -k call)$(<said)" "$(prof-csv -k call raw)"
}

@test "rank 2 of a real Megatron job has the figures of its CSV files" {
    need_corpus
    prof-load -qj "$SHARED/corpus/exports/megatron-pp2/rank_2_ascend_pt" >out
    assert_equal "$(pick memory_peak '[.allocated_bytes, .reserved_bytes, .live_blocks, .live_bytes, .hccl_bytes]' <out)" \
        "[11343561216,$((10868 << 20)),331,6829471744,1561288704]"
    assert_contains "$(prof-mem -t out | xargs -d '\n' | tr -s ' ')" \
        "2,430.03 58 npu::_npu_dtype_cast 2,307.01 29 aten::matmul"
}
