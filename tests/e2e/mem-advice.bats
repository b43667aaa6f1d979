# prof-advise's rules about memory, and prof-diff's comparison of peaks.

load helpers

MIB=$((1 << 20))

with_memory() {
    dirname "$(sample --torch 2025 --steps 4 --layers 1 --memory "$@")"
}

findings() {
    prof-advise -sj "$@" 2>/dev/null |
        jq -r 'select(.rule // "" | test("^memory_(leak|frag)")) | "\(.rule) \(.size_bytes) \(.count)"'
}

# steps RESERVED_MIB GROWTH_MIB...: each step peaks at 1000 MiB.
steps() {
    local growth step=0
    for growth in "${@:2}"; do
        printf '{"kind":"memory_peak","device":0,"iteration":%d,"allocated_bytes":%d,"max_reserved_bytes":%d,"cache_misses":1,"end_bytes":0,"growth_bytes":%d}\n' \
            $((++step)) $((1000 * MIB)) $(($1 * MIB)) $((growth * MIB))
    done
}

@test "a planted leak is found with its size, and is listed as something to fix" {
    assert_equal "$(findings "$(with_memory --leak $((8 * MIB)))")" "memory_leak $((8 * MIB)) 3"
    assert_equal "$(findings "$(with_memory)")" ""
    assert_contains "$(steps 1000 5 5 5 | prof-advise -t | head -1)" "1. Memory at stake: memory_leak"
    assert_contains "$(steps 2000 0 | prof-advise -t | head -1)" "1. Memory at stake: memory_frag"
}

@test "growth in the first step, in one step, or up and down is no leak" {
    for growths in "500" "500 0 0" "500 20" "0 0 90 0" "0 50 -40 60 -50" "0 2 2 2 2 -8"; do
        # shellcheck disable=SC2086
        assert_equal "$(steps 1000 $growths | findings)" ""
    done
    assert_equal "$(steps 1000 20 20 | findings)" "memory_leak $((20 * MIB)) 2"
    assert_equal "$(steps 1000 500 10 10 0 10 20 | findings)" "memory_leak $((10 * MIB)) 4"
}

@test "fragmentation needs 30% of the reserved memory to be unused" {
    assert_equal "$(steps 1420 0 0 | findings)" ""
    assert_equal "$(steps 1440 0 0 | findings)" "memory_fragmentation $((440 * MIB)) 2"
}

@test "the real jobs raise no alarm about memory" {
    need_corpus
    for job in megatron-pp2 torch-ranks torch-ranks-db torch-ranks-level0; do
        assert_equal "$(findings "$SHARED/corpus/exports/$job")" ""
    done
}

@test "prof-diff compares the peaks, if both runs have them" {
    a=$(with_memory) b=$(with_memory --leak $((8 * MIB)))
    assert_equal "$(prof-diff -j "$a" "$b" | jq -r 'select(.measure == "peak_allocated") | "\(.verdict) \(.delta_bytes)"')" \
        "larger $((24 * MIB))"
    assert_contains "$(prof-diff -t "$b" "$a" | grep peak_allocated)" "-24.00 MiB"
    refuses 0 "only A has allocator records" prof-diff -j "$a" "$(sample)"
}
