#!/usr/bin/env bats
# The ways in which a capture reaches prof-decode, and what it refuses.
# shellcheck disable=SC2154 # bats sets stderr

load helpers

# A copy to change, as ./PROF.
own_sample() {
    cp -r "$(sample)" PROF
}

count() {
    jq -s --arg kind "$1" 'map(select(.kind == $kind)) | length'
}

@test "an archive gives the same stream as the folder, in every packing" {
    local capture
    capture=$(sample)
    prof-decode -j "$capture" | without_path >folder.json
    tar cf plain.tar -C "${capture%/*}" "${capture##*/}"
    gzip -k plain.tar
    zstd -q plain.tar
    for archive in plain.tar plain.tar.gz plain.tar.zst; do
        prof-decode -j "$archive" | without_path | cmp - folder.json
        prof-decode -j < <(cat "$archive") | without_path | cmp - folder.json
    done
}

@test "an archive that is cut short gives the captures before the cut, whole" {
    local tasks='select(.kind == "task" or .kind == "capture").name' archive
    mkdir job && cp -r "$(sample)" job/a && cp -r "$(sample --seed 2)" job/b
    prof-decode job/a | prof-hwts -j | jq "$tasks" >expected
    tar cf whole.tar --sort=name job
    gzip -k whole.tar
    split -b 64k --filter 'zstd -q' whole.tar >whole.tar.zst
    for archive in whole.tar{,.gz,.zst}; do
        head -c $(($(stat -c %s "$archive") * 19 / 20)) "$archive" >part
        refuses 3 'the archive is cut short' bash -c 'prof-decode part >stream'
        prof-hwts -j stream >joined || [[ $? == 3 ]]
        jq "$tasks" joined | sed '/^"b"$/,$d' | cmp - expected
    done
    head -c 300 whole.tar >cut.tar
    refuses 1 'cut.tar: cannot read the archive' prof-decode cut.tar
}

@test "no rank of a folder vanishes, be it emptied or packed" {
    local names='select(.kind == "capture").name'
    mkdir job && cp -r "$(sample)" job/PROF_0 && cp -r "$(sample)" job/PROF_1
    tar czf job/PROF_0.tgz -C job PROF_0
    tar czf job/PROF_1.tgz -C job PROF_1 --remove-files
    assert_equal "$(prof-decode -j job | jq -r "$names" | xargs)" 'PROF_0 PROF_1'
    touch job/other.zip
    refuses 0 'other.zip: this archive was not opened' prof-decode job
    mkdir job/PROF_2
    refuses 3 'PROF_2: holds no capture' prof-decode job
    rm -r job/PROF_0 job/PROF_2
    prof-export -o job/out job
    assert_equal "$(prof-decode -j job | jq -r "$names" | xargs)" 'PROF_0 PROF_1'
}

@test "captures are found at any depth, in natural order, whatever their names" {
    mkdir -p runs/deep/er
    cp -r "$(sample)" runs/deep/er/rank10
    cp -r "$(sample)" runs/deep/er/rank2
    ln -s .. runs/deep/loop
    assert_equal "$(prof-decode -j runs | jq -r 'select(.kind == "capture").name' | xargs)" 'rank2 rank10'
}

@test "the records do not depend on where the slices are cut" {
    local data='select(.kind != "folder_info" and .kind != "watermark") | del(.path)'
    prof-decode -j "$(sample)" | jq -c "$data" | sort >whole
    prof-decode -j "$(sample --slice-size 1500)" | jq -c "$data" | sort | cmp - whole
    [[ -n $(find "$(sample --slice-size 1500)" -name 'stars_soc*slice_11') ]]
}

@test "every kind comes in order, and no record breaks a watermark" {
    prof-decode -j "$(sample --tasks 6000 --devices 2)" | jq -en '
        reduce inputs as $r ({ok: true, marks: 0, mark: -1e18, last: {}};
            if $r.kind == "watermark" then .mark = $r.time_ns | .marks += 1
            elif $r.start_ns then
                .ok = (.ok and $r.start_ns >= .mark and $r.start_ns >= (.last[$r.kind] // -1e18))
                | .last[$r.kind] = $r.start_ns
            else . end)
        | .ok and .marks > 3'
}

@test "a raw file is known by its name, or by --family" {
    local file
    file=$(echo "$(sample)"/device_*/data/stars_soc.data.*.slice_0)
    assert_equal "$(prof-decode -j "$file" | count log)" "$(($(wc -c <"$file") / 64))"
    prof-decode -j --family stars_soc --mhz 50 --device 3 --expanded <"$file" >at50
    prof-decode -j --family stars_soc --mhz 25 --expanded <"$file" >at25
    local span='map(select(.kind == "log")) | last.start_ns - first.start_ns'
    assert_equal "$(jq -s "$span" at25)" "$(jq -s "2 * ($span)" at50)"
    assert_equal "$(jq -r 'select(.kind == "capture").clock' at50)" device
    assert_equal "$(jq 'select(.kind == "log").device' at50 | uniq)" 3
    refuses 1 'give its family with --family' prof-decode - <"$file"
}

@test "--only and --skip leave families unread" {
    prof-decode -j --only api_event "$(sample)" >only
    assert_equal "$(count log <only)" 0
    assert_equal "$(count call <only)" "$(prof-decode -j "$(sample)" | count call)"
    assert_equal "$(prof-decode -j --skip api_event "$(sample)" | count call)" 0
    refuses 2 "no family is called 'api'" prof-decode --only api "$(sample)"
}

@test "a folder that is no capture, and an unknown chip, get one line" {
    mkdir empty
    refuses 1 'empty: holds no capture' prof-export empty
    assert_equal "${#stderr_lines[@]}" 1
    own_sample
    sed -i 's/"platform_version": *"5"/"platform_version":"77"/' PROF/*/info.json*
    refuses 1 'unknown chip: platform_version is 77' prof-export PROF
    assert_equal "${#stderr_lines[@]}" 1
}

@test "unknown families and record types are counted and named" {
    own_sample
    head -c 300 /dev/zero >PROF/host/data/aging.compact.from_the_future.slice_0
    printf '\001\143\050\000%36s' '' >>"$(echo PROF/device_*/data/ts_track.data.*.slice_0)"
    refuses 0 'from_the_future.slice_0: no family of this name is known for this chip; 300 bytes' \
        prof-decode -j PROF
    assert_contains "$stderr" '1 record(s) of unknown type 99'
    assert_equal "$(jq -r 'select(.kind == "note").code' <<<"$output" | xargs)" 'unknown_family unknown_type'
}

@test "the device's host_start.log stands in for the host's" {
    own_sample
    rm PROF/host/host_start.log
    local starts='map(select(.kind == "call").start_ns)'
    prof-decode -j PROF 2>said | jq -s "$starts" >borrowed
    prof-decode -j "$(sample)" | jq -s "$starts" >own
    # The two files hold two readings of one pair of clocks.
    jq -se 'transpose | length > 100 and all(.[0] - .[1] | fabs < 2000)' borrowed own
    assert_contains "$(<said)" 'has no host_start.log'
}

@test "one bad capture among good ones is damage, not failure" {
    mkdir runs
    cp -r "$(sample)" runs/good
    cp -r "$(sample)" runs/bad
    rm -r runs/bad/device_*
    refuses 3 'continuing without this capture' prof-export -o out runs
    [[ -s $(echo out/good/*/op_summary_*.csv) ]]
}
