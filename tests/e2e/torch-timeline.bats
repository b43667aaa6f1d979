# The PyTorch profiler's part of a timeline, and the form of trace_view.json.
load helpers

# draw [FLAG]...: the events of a small run, without metadata.
draw() {
    prof-tojson "$@" <<'END' | jq -c 'map(select(.ph != "M"))'
{"kind":"capture","origin":"1000000","pid":7,"framework":"torch"}
{"kind":"torch_op","start_ns":1000,"duration_ns":500,"name":"aten::linear","thread":7,"sequence":5,"input_shapes":"2,3;;4","stack":"a\"b.py(1): f;c.py(2): g"}
{"kind":"torch_op","start_ns":1100,"duration_ns":300,"name":"aten::mm","thread":7,"sequence":5}
{"kind":"torch_op","start_ns":2000,"duration_ns":100,"name":"aten::add","thread":7,"sequence":6}
{"kind":"torch_op","start_ns":3000,"duration_ns":100,"name":"AddBackward0","thread":7,"sequence":6,"is_backward":true}
{"kind":"torch_op","start_ns":4000,"duration_ns":100,"name":"MmBackward0","thread":8,"sequence":5,"is_backward":true}
{"kind":"python_call","start_ns":500,"duration_ns":2000,"name":"main.py(1): <module>","thread":7,"id":1}
{"kind":"python_call","start_ns":900,"duration_ns":700,"name":"nn.Module: Linear_0","thread":7,"id":2,"parent_id":1,"module_id":0}
{"kind":"gc_pause","start_ns":2600,"duration_ns":200,"pid":7}
{"kind":"torch_memory","start_ns":1200,"device":0,"component":"PTA","allocated_bytes":2048,"reserved_bytes":4096}
{"kind":"torch_memory","start_ns":1300,"device":0,"component":"PTA","allocated_bytes":1024,"reserved_bytes":4096}
END
}

@test "Python's calls and GC pauses are spans" {
    assert_equal "$(draw --torch-layout | jq -c '.[] | select(.cat == "python_function") | [.pid, .tid, .ts, .args]')" \
        '[7,7,"1000.500",{"Python id":1,"Python parent id":0}]
[7,7,"1000.900",{"Python id":2,"Python parent id":1,"Python module id":0}]'
    assert_equal "$(draw | jq -c '.[] | select(.cat == "GC") | [.name, .ts, .dur]')" '["GC",2.6,0.2]'
}

@test "the allocator's totals are counters, drawn when they change" {
    assert_equal "$(draw --torch-layout | jq -c 'map(select(.ph == "C") | [.name, .args.KB])')" \
        '[["PTA/Allocated",2],["PTA/Reserved",4],["PTA/Allocated",1]]'
}

@test "an arrow goes from the last forward op to its backward op on another thread" {
    assert_equal "$(draw --torch-layout | jq -c 'map(select(.cat == "fwdbwd") | [.name, .ph, .id, .tid, .ts])')" \
        '[["fwdbwd","s",5,7,"1001.100"],["fwdbwd","f",5,8,"1004.000"]]'
    assert_equal "$(draw | jq -c 'map(select(.cat == "fwdbwd").ts)')" '[1.1,4]'
}

@test "an arrow goes from a PyTorch op to its communication" {
    prof-tojson --torch-layout >timeline <<'END'
{"kind":"capture","origin":"1000000","pid":7}
{"kind":"torch_op","start_ns":1000,"duration_ns":500,"name":"HcclAllreduce","thread":8}
{"kind":"comm_op","start_ns":3000,"duration_ns":900,"name":"hcom_allReduce","device":0,"torch_op_ns":1000,"torch_thread":8}
END
    assert_equal "$(jq -c 'map(select(.ph == "X") | [.pid, .tid, .ts])' timeline)" \
        "$(jq -c 'map(select(.name == "torch_to_npu" and .id == 1003000) | [.pid, .tid, .ts])' timeline)"
}

@test "trace_view.json breaks lists into lines" {
    assert_equal "$(draw --torch-layout | jq -c '.[] | select(.name == "aten::linear").args | [.["Input Dims"], .["Call stack"]]')" \
        '["2,3;\r\n;\r\n4","a\"b.py(1): f;\r\nc.py(2): g"]'
}

@test "--no-torch draws none of it" {
    assert_equal "$(draw --no-torch)" '[]'
}

@test "trace_view.json has no span for a ProfilerStep on the device, and no calls at level 0" {
    local run=(--torch 2025 --steps 2 --layers 1 --marks none)
    count() { jq "map(select(.name | test(\"$1\"))) | length"; }
    assert_equal "$(prof-tojson --epoch "$(sample "${run[@]}")/.." | count '^Iteration ')" 2
    prof-tojson --torch-layout "$(sample "${run[@]}")/.." >level1
    prof-tojson --torch-layout "$(sample "${run[@]}" --level 0)/.." >level0
    assert_equal "$(count '^Iteration ' <level1) $(count '^Node@' <level0)" "0 0"
    (($(count '^Node@' <level1) > 0 && $(count '^torch_to_npu' <level0) > 0))
}
