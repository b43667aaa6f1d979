#!/usr/bin/env bats
# A constructed capture with every sampled family, against what msprof made of it. Whatever is
# left out of the comparison is a fault of msprof's, and is held against the raw files instead.

load helpers

CASE=$SHARED/corpus/constructed/system-samples

# Not setup_file, in which bats 1.8 takes a skip for a failure.
setup() {
    common_setup
    need_compare
    [[ ! -s $BATS_FILE_TMPDIR/theirs.json ]] || return 0
    prof-export -o "$BATS_FILE_TMPDIR/out" "$CASE/capture"
    zstd -dcq "$CASE"/expected/*/msprof.json.zst >"$BATS_FILE_TMPDIR/theirs.json"
}

ours() {
    echo "$BATS_FILE_TMPDIR"/out/*/mindstudio_profiler_output/"$1"_[0-9]*
}

# both FILTER: what it makes of our timeline, and of msprof's. named(N) are the events N, by time.
both() {
    local named='def named(name): map(select(.name == name)) | sort_by(.ts);'
    mine=$(jq -c "$named $1" "$(ours msprof)")
    theirs=$(jq -c "$named ${2-$1}" "$BATS_FILE_TMPDIR/theirs.json")
}

# near TABLE ROW COLUMN VALUE
near() {
    awk -F, -v row="$2" -v column="$3" -v want="$4" '
        index($0, row) == 1 { got = $column; found = (got - want) ^ 2 <= (0.001 + want / 1e6) ^ 2 }
        END { if (!found) print "got " got ", expected " want; exit !found }' "$(ours "$1")"
}

@test "all that msprof gets right agrees" {
    "$SHARED/tools/compare" "$CASE/expected" "$BATS_FILE_TMPDIR/out" \
        --skip 'msprof.json/HBM' --skip 'msprof.json/LLC' --skip 'msprof.json/HCCS' \
        --skip 'msprof.json/Stars Soc Info' --skip 'msprof.json/OS Runtime API' \
        --allow 'hbm.csv:*(MB/s)' --allow 'llc_read_write.csv:Throughput*' \
        --allow 'hccs.csv:Average' --allow 'pcie.csv:M[ia][nx]' --allow 'pcie.csv:Avg' \
        --allow '*cpu_usage.csv:*(%)' --allow 'nic.csv:[TRrt][ix]*' --allow 'roce.csv:[TRrt][ix]*'
}

@test "HBM and LLC lack only the zero of their first sample, and hit rates are percent" {
    for name in "HBM 0/Read" "HBM 3/Write" "LLC 1 Read/Throughput"; do
        both "named(\"$name\") | map(.args[])"
        jq -e --argjson mine "$mine" '.[0] == 0 and length == ($mine | length) + 1 and
            ([.[1:], $mine] | transpose | all(.[0] / .[1] - 1 | fabs < 1e-4))' <<<"$theirs"
    done
    near hbm 4,Average 3 "$(jq -n '79332.536 * 65 / 64')"
    near llc_read_write 4,read,Average 5 "$(jq -n '2375.638 * 65 / 64')"
    both 'named("LLC 0 Read/Hit Rate") | map(.args[] * 10 | round)' \
        'named("LLC 0 Read/Hit Rate") | map(.args[] * 1000 | round)'
    assert_equal "$mine" "$theirs"
}

@test "HCCS has its last interval too" {
    both 'named("Tx") | .[:-1] | map([.ts, (.args[] | round)])' \
        'named("Tx") | map([.ts, (.args[] | round)])'
    assert_equal "$mine" "$theirs"
    near hccs "4,Tx" 5 "$(awk -F'[: ]' 'NR > 1 { time = $1 + $2 / 1e9 }
        NR > 2 { sum += ($3 - sent) / (time - last) / 2 ^ 20 } { sent = $3; last = time }
        END { printf "%.3f", sum / (NR - 2) }' "$CASE"/capture/*/device_4/data/hccs.data.4.slice_0)"
}

@test "the 3-bit level is the Mata's" {
    both 'named("Mata Bw Level") | map([.ts, .args[]])' 'named("L2 Buffer Bw Level") | map([.ts, .args[]])'
    assert_equal "$mine" "$theirs"
    assert_equal "$(jq 'map(.[1]) | max' <<<"$mine")" 7
}

@test "OS calls are 3 ms later than msprof has them, and none is lost" {
    local us='(.ts[7:] | tonumber | round)'
    both "named(\"ioctl\") + named(\"pthread_mutex_lock\") | map([$us - 3000, .dur])" \
        "named(\"ioctl\") + named(\"pthread_mutex_lock\") | map([$us, .dur])"
    assert_equal "$mine" "$theirs"
    both 'named("pthread_mutex_unlock") | length'
    assert_equal "$mine $theirs" "14 13"
}

@test "the tables of links cover all samples" {
    both 'named("PCIe_post") | map(.args.Tx) | add / length'
    near pcie 4,Tx_p_avg 5 "$theirs"
    both 'named("Port 0/Rx") | map(.args["Rx Packets"]) | add / length * 2'
    near nic 4, 5 "$(awk -F, -v both="$theirs" 'NR == 2 { printf "%.3f", both - $5 }' "$(ours roce)")"
    near nic 4, 2 1787989032745092
    near nic 4, 5 "$(awk 'NR > 1 { sum += $3 } END { printf "%.3f", sum / (NR - 1) }' \
        "$CASE"/capture/*/device_4/data/nic.data.4.slice_0)"
}

@test "CPU shares are those of the profiled period" {
    near cpu_usage host, 3 "$(awk '$1 == "cpu" { all = 0; for (i = 2; i <= NF; i++) all += $i
        user = $2; if (!first) { first = all; before = user } }
        END { print 100 * (user - before) / (all - first) }' \
        "$CASE"/capture/*/host/data/host_sys_cpu.data.slice_0)"
    near process_cpu_usage 4,1873 4 5.625
}
