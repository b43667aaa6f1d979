# The two times of a block under msprof op: from start to end, and cycles over frequency.

load helpers

block_times() {
    prof-decode "$1" | prof-csv -k block_time -f "$2" | tail -n +2 | xargs
}

# basics JSON: a visualize_data.bin with only that basic information, of under 256 bytes.
basics() {
    printf '%b%s' "\\x$(printf %02x ${#1})" '' >visualize_data.bin
    printf '\0\0\0\0\0\0\0\5\0ZZ%s' "$1" >>visualize_data.bin
}

@test "visualize_data.bin has the blocks of any type of kernel" {
    local fields=core_type,block,duration_ns,core_time_ns,elapsed_ns
    basics '{"duration":9,"block_detail":{"row":[{"value":["0","vector","2.5"]},{"value":["2","vector","3"]}]}}'
    assert_equal "$(block_times visualize_data.bin $fields)" "aiv,0,2500,2500, aiv,2,3000,3000,"
    basics '{"duration":9,"block_detail":{"row":[{"value":["0","cube","2.5"]}]}}'
    assert_equal "$(block_times visualize_data.bin $fields)" "aic,0,2500,2500,"
    basics '{"duration":9,"block_detail":{"row":[{"value":["AiCore","2.5"]}]}}'
    assert_equal "$(block_times visualize_data.bin $fields)" "aic,0,2500,2500,"
    basics '{"duration":9,"mix_block_detail":{"row":[{"value":["1","2","3","4"]}]}}'
    assert_equal "$(block_times visualize_data.bin core_type,block,core_time_ns)" "aic,1,2000 aiv,2,3000 aiv,3,4000"
}

@test "a dump gives both, at the current frequency or else the rated one" {
    cp -r "$(sample --operator lccl)" OPPROF
    assert_equal "$(block_times OPPROF core_type,duration_ns,elapsed_ns,core_time_ns,cycles | xargs -n 1 | uniq | xargs)" \
        "aic,48000,48000,47000,70500 aiv,96000,96000,95000,142500"
    sed -i 's|Current Freq=.*|Current Freq=N/A|' OPPROF/dump/op_basic_info.txt
    assert_equal "$(block_times OPPROF core_time_ns | xargs -n 1 | uniq | xargs)" "39167 79167"
}

@test "real dumps give the vendor's core times" {
    need_corpus
    need_command zstd
    local real=$SHARED/corpus/operator/fla-2026 folder
    for folder in "$real"/capture/*; do
        zstd -qdc "$real/expected/${folder##*/}/visualize_data.bin.zst" >visualize_data.bin
        block_times "$folder" core_type,block,core_time_ns | xargs -n 1 | sort >>ours
        block_times visualize_data.bin core_type,block,core_time_ns | xargs -n 1 | sort >>theirs
    done
    assert_equal "$(wc -l <ours)" 61
    diff ours theirs
}
