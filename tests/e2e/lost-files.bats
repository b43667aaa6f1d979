#!/usr/bin/env bats
# A file that is deleted or zeroed leaves the result as it was, or the loss is told.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

SMALL=(--steps 1 --layers 1)

fresh() {
    rm -rf capture
    cp -r "$(sample "$@")" capture
}

# Sets $code, and writes the records with a time to ./result.
load_capture() {
    code=0
    prof-decode capture >stream 2>said || code=$?
    ((code)) || prof-hwts -j stream 2>>said | grep _ns | grep -v '^{"kind":"\(capture\|device\|watermark\)"' >result
}

# same_or_told WHAT_WAS_DONE
same_or_told() {
    load_capture
    if ((code == 3)); then
        TOLD=$((TOLD + 1))
        [[ -s said ]] || assert_equal "$1: no message" "a message"
    elif ((code == 1)); then # no other file names the chip
        assert_contains "$(<said)" info.json
    else
        cmp -s result clean || [[ $(<said) =~ has\ .*start.*using ]] || assert_equal "$1: silent" told
    fi
}

# damage_each FILE...: deletes it, with and without its .done file, and zeroes its first block.
damage_each() {
    local file size
    load_capture
    assert_equal "$code $(<said)" "0 "
    mv result clean
    TOLD=0
    for file; do
        [[ $file != *.done ]] || continue
        mv "$file" kept
        same_or_told "$file deleted"
        if [[ -e $file.done ]]; then
            mv "$file.done" kept.done
            same_or_told "$file and .done deleted"
            mv kept.done "$file.done"
        fi
        size=$(stat -c %s kept)
        { head -c $((size < 4096 ? size : 4096)) /dev/zero && tail -c +4097 kept; } >"$file"
        same_or_told "$file zeroed"
        mv kept "$file"
    done
}

# is_damaged MESSAGE
is_damaged() {
    refuses 3 "$1" prof-decode -j capture
    run -3 --separate-stderr prof-info -j capture
    assert_contains "$output" '"state":"damaged"'
}

@test "each file of a PROF folder, deleted or zeroed, changes nothing or is told" {
    fresh "${SMALL[@]}"
    rm capture/*/data/*{lpmFreqConv,memcpy_info}* # healthy captures may lack these
    damage_each capture/*/data/* capture/*/*{info,.log,.json}*
    ((TOLD >= 30))
}

@test "a family that is lost with its .done file is named" {
    local family
    for family in api_event node_basic_info tensor_info task_track hash_dic ffts_profile stars_soc; do
        fresh "${SMALL[@]}"
        rm capture/*/data/*"$family"*
        is_damaged "$family"
        prof-decode --skip "$family" capture >stream
    done
    fresh "${SMALL[@]}"
    rm capture/host/data/*{node_basic,tensor}_info*
    is_damaged "ops were launched at level 1"
    fresh "${SMALL[@]}" --l2-cache
    head -c 200 /dev/zero | dd of=capture/device_0/data/l2_cache.data.0.slice_0 conv=notrunc status=none
    is_damaged "are not complete l2_cache records"
    fresh "${SMALL[@]}"
    rm -r capture/host
    is_damaged "has no host folder"
}

@test "lost communication records are named" {
    local family
    for family in hccl_info hccl_op_info; do
        rm -rf capture
        cp -r "$(sample "${SMALL[@]}" --ranks 2 | head -n 1)" capture
        prof-decode capture >stream
        rm capture/host/data/*."$family"*
        is_damaged "$family*: is missing"
    done
}

@test "a lost family of samples is named if its setting is on" {
    local pair
    for pair in hbm:hbmProfiling llc:msprof_llc_profiling npu_mem:memProfiling \
        host_cpu:host_cpu_profiling host_mem:host_mem_profiling host_network:host_network_profiling; do
        fresh "${SMALL[@]}" --samples 3 --host-samples 3
        sed -i "s/^{/{\"${pair#*:}\":\"on\",/" capture/*/sample.json
        prof-decode capture >stream
        rm capture/*/data/"${pair%:*}".*
        is_damaged "sample.json has ${pair#*:} on"
        sed -i "s/\"${pair#*:}\":\"on\"/\"${pair#*:}\":\"off\"/g" capture/*/sample.json
        prof-decode capture >stream
    done
}

@test "what the settings did not ask for is not missed" {
    fresh "${SMALL[@]}" --level 0 --marks none
    run -0 --separate-stderr prof-decode -j capture
    assert_equal "$stderr" ""
}

@test "the last slice of the dictionary is missed by the names that it had" {
    fresh "${SMALL[@]}"
    sed -i /MatMul/d capture/host/data/*hash_dic.slice_0
    rm capture/host/data/*hash_dic*.done
    is_damaged "a part of hash_dic is missing"
    fresh "${SMALL[@]}"
    sed -i /^20000_/d capture/host/data/*type_info_dic.slice_0
    rm capture/host/data/*type_info_dic*.done
    is_damaged "a part of type_info_dic is missing"
}

@test "the host's sample.json stands in for the device's; without both the metrics are missed" {
    fresh "${SMALL[@]}"
    prof-decode capture | prof-hwts | prof-pmu | prof-csv -t op_summary >clean
    rm capture/device_0/sample.json
    prof-decode capture 2>said | prof-hwts | prof-pmu | prof-csv -t op_summary | cmp - clean
    assert_contains "$(<said)" "using host/sample.json instead"
    rm capture/host/sample.json
    is_damaged "has no sample.json"
}

@test "the device's start_info stands in for a zeroed one" {
    fresh "${SMALL[@]}"
    head -c "$(stat -c %s capture/host/start_info)" /dev/zero >zeros
    mv zeros capture/host/start_info
    refuses 0 "has a corrupt start_info; using device_0/" prof-decode -j capture
}

@test "a PyTorch folder whose device data never came is damaged" {
    prof-synth -o capture --torch 2025 "${SMALL[@]}" >path
    rm capture/*/PROF_*/device_*/data/*
    is_damaged "has no device data"
}

@test "zeros in a training trace, and a job's lost tables, are told" {
    fresh --job 2020
    head -c 100 /dev/zero |
        dd of="$(find capture -name 'training_trace*slice_0' | head -n 1)" bs=100 seek=1 conv=notrunc status=none
    is_damaged "are not complete training_trace records"
    fresh --job 2020
    find capture -name '*graph_desc_info*' -delete
    is_damaged "has no graph_desc_info"
    fresh --job 2020
    head -c 200 /dev/zero |
        dd of="$(find capture -name '*task_desc_info*slice_0' | head -n 1)" conv=notrunc status=none
    is_damaged "some lines were overwritten with zeros"
}

@test "the last replay of a kernel is checked against the others" {
    local last=capture/dump/DeviceProf2.bin
    fresh --operator mc2
    truncate -s -128 $last
    is_damaged "128 bytes earlier than the other replays"
    truncate -s +128 $last
    is_damaged "1 block(s) are all zeros"
    rm $last
    is_damaged "the last replay's file is missing"
}
