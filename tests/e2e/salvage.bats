#!/usr/bin/env bats
# Damaged captures give all that is intact, say what is not, and never give a wrong row.
# SALVAGE_ROUNDS and SALVAGE_SEED widen the seeded search.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; awk has its own $

load helpers

# fresh [PROF-SYNTH FLAG]...: a copy to damage as ./PROF, and its $TRUTH.
fresh() {
    rm -rf PROF
    cp -r "$(sample "$@")" PROF
    TRUTH=$(sample_truth "$@")
}

# salvage STATUS: no task of ./PROF is wrong. Sets $NAMED, and leaves stderr in ./said.
salvage() {
    local status=0
    { prof-decode PROF || true; } 2>said | prof-hwts -j >stream 2>>said || status=$?
    [[ $status == ["$1"] ]] || assert_equal "status $status: $(<said)" "status $1"
    NAMED=$(grep '^{"kind":"task"' stream |
        jq -nr --slurpfile truth "$TRUTH" -f "$BATS_TEST_DIRNAME/salvage.jq" || true)
    [[ $NAMED =~ ^[0-9]+$ ]] || assert_equal "$NAMED" "only a count"
}

planted() {
    grep '"kind":"task"' "$TRUTH" | grep -c '"launch_ns"'
}

# slice NAME NUMBER
slice() {
    compgen -G "PROF/*/data/*$1*.slice_$2" | head -n 1
}

# overwrite FILE OFFSET <BYTES
overwrite() {
    dd of="$1" bs=64k seek="$2" oflag=seek_bytes conv=notrunc status=none
}

# noise SEED COUNT: that many bytes, up to 4096.
noise() {
    [[ -e noise ]] || seq 20000 | gzip -n >noise
    dd if=noise bs="$2" count=1 skip=$((100 + $1 % 30000)) iflag=skip_bytes status=none
}

# lose_flip host|device NTH: removes that flip and leaves no trace of it.
lose_flip() {
    local file size pattern line
    if [[ $1 == host ]]; then
        file=$(slice task_track 0) size=64 pattern='$33 == 98'
    else
        file=$(slice ts_track 0) size=40 pattern='$2 == 14'
    fi
    line=$(od -An -v -tu1 -w$size "$file" | awk "$pattern && ++n == $2 { print NR }")
    [[ -n $line ]]
    { head -c $((size * (line - 1))) "$file" && tail -c +$((size * line + 1)) "$file"; } >rest
    mv rest "$file"
    rm "$file.done"
}

# remove_slices LAST FIRST-NUMBER: fails if no slice follows, as then nothing would show the loss.
remove_slices() {
    local stem=${1%_*} last=${1##*_} k
    [[ -e ${stem}_$((last + 1)) ]] || return
    for ((k = $2; k <= last; k++)); do rm -f "${stem}_$k" "${stem}_$k.done"; done
}

# One of five faults, by $RANDOM. Garbage always reaches the start of a record: no format has
# a checksum that would show it elsewhere.
hurt() {
    local files=(PROF/host/data/*[0-9] PROF/device_*/data/{stars_soc.,hwts,ffts,aicore,ts_track}*[0-9])
    local file size at count from
    file=${files[RANDOM % ${#files[@]}]}
    [[ -e $file ]] || return
    size=$(wc -c <"$file")
    ((size > 600)) || return 1
    count=$((260 + RANDOM % 3000)) at=$((RANDOM % (size - 520))) from=$RANDOM
    ((at + count <= size)) || count=$((size - at))
    case $((RANDOM % 5)) in
    0) truncate -s "$at" "$file" ;;
    1) remove_slices "$file" "${file##*_}" ;;
    2) remove_slices "$file" 0 ;;
    3) head -c "$count" /dev/zero | overwrite "$file" "$at" ;;
    4) noise "$from" "$count" | overwrite "$file" "$at" ;;
    esac || return
    echo "hurt $file"
}

# survives_faults [PROF-SYNTH FLAG]...
survives_faults() {
    local first=${SALVAGE_SEED:-1} seed faults
    for ((seed = first; seed < first + ${SALVAGE_ROUNDS:-6}; seed++)); do
        fresh --slice-size 3000 "$@"
        echo "seed $seed"
        RANDOM=$seed
        for ((faults = 1 + seed % 3; faults > 0; faults--)); do
            until hurt; do :; done
        done
        salvage 3
        grep -q 'PROF/.*/data/.*slice_[0-9]*: ' said
    done
}

@test "the comparison sees a wrong name, launch and pair" {
    fresh --steps 1 --layers 1
    salvage 0
    assert_equal "$NAMED" "$(planted)"
    for change in '.name = "other"' '.launch_ns += 1' '.duration_ns += 1000'; do
        run -0 jq -nr --slurpfile truth "$TRUTH" -f "$BATS_TEST_DIRNAME/salvage.jq" < <(jq "$change" stream)
        assert_equal "${#lines[@]}" 6
    done
}

@test "seeded faults: streams that are destroyed and reused" {
    survives_faults --layers 1 --steps 6 --reuse-streams --orphans --unrun --unfinished --long-wait
}

@test "seeded faults: ids that wrap" {
    survives_faults --layers 1 --steps 6 --wrap 60 --late-flips
}

@test "a log that starts at the first ids of a later batch does not take the first launches" {
    fresh --slice-size 3000 --layers 1 --steps 6 --wrap 60 --late-flips
    remove_slices "$(slice stars_soc.data 2)" 0
    salvage 3
    ((NAMED > 150))
}

@test "seeded faults: a replayed graph" {
    survives_faults --graph acl --steps 30
}

@test "seeded faults: a 910" {
    survives_faults --chip 1 --layers 1 --steps 6 --reuse-streams
}

@test "seeded faults: a 950" {
    survives_faults --chip 15 --layers 1 --steps 3
}

@test "a flip lost on one side costs no name" {
    for flags in --reuse-streams '--wrap 60' '--wrap 60 --late-flips'; do
        for side in host device; do
            # shellcheck disable=SC2086
            fresh --layers 1 --steps 6 $flags
            lose_flip $side 1
            salvage 0
            assert_equal "$flags $side $NAMED" "$flags $side $(planted)"
            [[ $flags == *late* ]] || assert_contains "$(<said)" 'was lost on one side'
        done
    done
}

@test "slices aged out on one side cost only their own tasks" {
    for families in 'task_track' 'stars_soc ts_track' 'ts_track'; do
        fresh --layers 1 --steps 6 --reuse-streams --slice-size 700
        for family in $families; do
            local files=(PROF/*/data/*"$family"*.slice_*[0-9])
            for ((k = 0; k < (${#files[@]} + 1) / 2; k++)); do rm "$(slice "$family" $k)"; done
        done
        salvage 3
        assert_contains "$(<said)" 'earlier slices were deleted'
        ((NAMED > $(planted) * 4 / 10))
    done
}

@test "clocks that are far apart cost a torn capture no names" {
    fresh --steps 1 --layers 1
    truncate -s -5 "$(slice stars_soc 0)"
    { prof-decode -j PROF || true; } | jq -c 'select(.kind != "watermark") |
        select(.kind == "log" or .kind == "counters").start_ns -= 50000000' >raw
    run -3 --separate-stderr prof-hwts -j raw
    assert_equal "$(grep -c '"launch_ns"' <<<"$output")" $(($(planted) - 1))
}

@test "a start is not paired with the end of the next replay" {
    fresh --graph static --steps 4
    local file period
    file=$(slice stars_soc 0)
    # How many records after the 9th the same log comes again.
    period=$(od -An -v -tu1 -w64 "$file" | awk '{ key = $1 % 64 " " $5 " " $6 " " $7 " " $8 }
        NR == 9 { first = key } NR > 9 && key == first && !done++ { print NR - 9 }')
    for record in 9 10; do
        fresh --graph static --steps 4
        head -c $((64 * (period - 1))) /dev/zero | overwrite "$file" $((64 * record))
        salvage 3
    done
}

# counters_survive FAMILY [PROF-SYNTH FLAG]...: after a hole in it, no task has other cycles.
counters_survive() {
    local cycles='select(.kind == "task") | [.start_ns, .total_cycles, .aic_total_cycles, .aiv_total_cycles]'
    fresh "${@:2}"
    prof-decode PROF | prof-hwts | prof-pmu -j | jq -c "$cycles" | sort >whole
    head -c 3000 /dev/zero | overwrite "$(slice "$1" 0)" 4096
    prof-decode PROF | prof-hwts | prof-pmu -j >stream || [[ $? == 3 ]]
    grep -q '"kind":"task"' stream
    assert_equal "$(jq -c "$cycles | select(any(.[1:][]; .))" stream | sort | comm -23 - whole)" ""
}

@test "counters are whole and the task's own, or absent" {
    counters_survive ffts_profile --steps 1 --layers 1
    counters_survive hwts --chip 1 --layers 1 --steps 6 --reuse-streams
}

@test "a task that lost its block count has no core time, rather than 0" {
    local times='select(.kind == "task" and .aiv_total_cycles > 0).aiv_time_ns'
    fresh --steps 1 --layers 1
    head -c 640 /dev/zero | overwrite "$(slice node_basic_info 0)" 128
    prof-decode PROF | prof-hwts | prof-pmu -j >stream || [[ $? == 3 ]]
    assert_equal "$(jq -sc "map($times | if . then . > 0 else . end) | unique" stream)" '[null,true]'
}

@test "a half overwritten record is left out, and the place is named" {
    fresh --steps 1 --layers 1
    noise 1 118 | overwrite "$(slice stars_soc 0)" $((64 * 11 + 10))
    salvage 3
    assert_contains "$(<said)" 'slice_0: offset 704: 128 bytes are not complete stars_soc records'
    ((NAMED >= $(planted) - 2))
    run -3 bash -c 'prof-decode PROF | prof-hwts | prof-pmu | prof-iter | prof-csv -t op_summary'
}

@test "garbage in a time alone makes no task of a thousand years" {
    fresh --steps 1 --layers 1
    printf '\1\2\3' | overwrite "$(slice stars_soc 0)" $((64 * 11 + 13))
    salvage 3
    assert_contains "$(<said)" 'a timestamp long after the capture ended'
}

@test "a slice shorter than its .done file says is damage, even if cut between records" {
    fresh --steps 1 --layers 1
    truncate -s 640 "$(slice task_track 0)"
    salvage 3
    assert_contains "$(<said)" 'slice_0: offset 640: it ends'
}

@test "a last or only slice that is lost is known by its .done file" {
    fresh --slice-size 4K
    local slices=(PROF/host/data/aging.compact.task_track.slice_*[0-9])
    rm "PROF/host/data/aging.compact.task_track.slice_$((${#slices[@]} - 1))"
    salvage 3
    assert_contains "$(<said)" "task_track.slice_$((${#slices[@]} - 1)): is missing"
    fresh
    rm "$(slice ffts_profile 0)"
    salvage 3
    assert_contains "$(<said)" "slice_0: is missing"
}

@test "a cut clock log is not believed" {
    fresh
    truncate -s -2 PROF/host/host_start.log
    refuses 0 "has a truncated host_start.log" bash -c 'prof-decode PROF | prof-hwts -j >stream'
    assert_equal "$(grep -c '"launch_ns"' stream)" "$(planted)"
    truncate -s -2 PROF/device_0/dev_start.log.0
    refuses 3 'dev_start.log.0: offset' prof-decode PROF
}

@test "without a common clock there is no latency, and no gap has a cause on the host" {
    fresh
    rm PROF/device_0/dev_start.log*
    refuses 3 'no usable dev_start.log' bash -c 'prof-decode PROF | prof-hwts | prof-overlap --latency -j >stream'
    assert_equal "$(jq -c 'select(.kind == "task" or .kind == "gap") | [.latency_ns, .host_ns]' stream | uniq)" '[null,null]'
    assert_contains "$(prof-advise -sj <<<'{"kind":"task","device":0,"start_ns":0,"duration_ns":9000000}
        {"kind":"gap","device":0,"start_ns":0,"duration_ns":9000000,"cause":"unknown"}')" info_unexplained_gaps
}

@test "zeros in a file of samples become no sample" {
    local samples='select(.start_ns and .kind != "frequency") | [.kind, .start_ns]' file
    fresh --samples 40 --host-samples 40
    prof-decode -j PROF | jq -c "$samples" | sort -u >whole
    for file in hbm llc pcie qos npu_mem.app npu_module_mem nic host_mem host_syscall; do
        fresh --samples 40 --host-samples 40
        file=$(slice "$file." 0)
        head -c 301 /dev/zero | overwrite "$file" $(($(stat -c %s "$file") / 3))
        refuses 3 "${file##*/}: offset" bash -c 'prof-decode -j PROF >stream'
        assert_equal "$(jq -c "$samples" stream | sort -u | comm -23 - whole)" ""
    done
}

@test "a capture that is still being written gives what is there" {
    fresh --steps 2 --layers 1
    rm PROF/*/end_info* PROF/*/data/*.done
    salvage 3
    assert_contains "$(<said)" 'the collection was killed'
    assert_equal "$NAMED" "$(planted)"
}

@test "a cut or overwritten dictionary line names nothing, and an edited one does" {
    fresh --steps 1 --layers 1
    local file at
    file=$(slice hash_dic 0)
    at=$(grep -abo -m1 '_MatMul' "$file" | head -n 1 | cut -d: -f1)
    printf '\1\377' | overwrite "$file" "$at"
    salvage 3
    truncate -s "$at" "$file"
    rm "$file.done"
    salvage 3
    assert_contains "$(<said)" 'is not a complete dictionary entry'
    fresh --steps 1 --layers 1
    sed -i 's/MatMul/Secret/g' "$file"
    prof-decode PROF | prof-hwts | prof-csv -k task >tasks
    grep -q Secret tasks
}

@test "a task whose node call is lost does not take the name of the node around it" {
    cat >raw <<'END'
{"kind":"capture","name":"c","level":1}
{"kind":"note","code":"corrupt_bytes","damage":true}
{"kind":"call","start_ns":0,"duration_ns":100,"level":"node","name":"launch","item":"outer","thread":1}
{"kind":"op_info","start_ns":20,"thread":1,"name":"inner","task_type":"AI_CORE"}
{"kind":"op_info","start_ns":90,"thread":1,"name":"outer","task_type":"AI_CORE"}
{"kind":"launch","start_ns":10,"thread":1,"device":0,"stream":1,"task":1,"type":"KERNEL_AICORE"}
{"kind":"log","start_ns":200,"device":0,"stream":1,"task":1,"is_end":false}
{"kind":"log","start_ns":300,"device":0,"stream":1,"task":1,"is_end":true}
END
    assert_equal "$(prof-hwts -j raw | jq -r 'select(.kind == "task").name')" KERNEL_AICORE
}

@test "task_track_v2 is read, and unknown record types are only counted" {
    fresh --steps 1 --layers 1
    local file
    file=$(slice task_track 0)
    # The stream and the task grow to 32 bits each, and the type shrinks to 32.
    printf '%b' "$(od -An -v -to1 -w64 "$file" | awk '{
        $37 = $33; $38 = $34; $33 = $29; $34 = $30; $29 = $27; $30 = $28
        $27 = $28 = $31 = $32 = $35 = $36 = "000"
        for (i = 1; i <= NF; i++) printf "\\0%s", $i }')" >"${file/task_track/task_track_v2}"
    rm "$file" "$file.done"
    printf '\001\143\050\000%36s' '' >>"$(slice ts_track 0)"
    salvage 0
    assert_equal "$NAMED" "$(planted)"
    assert_contains "$(<said)" '1 record(s) of unknown type 99'
}
