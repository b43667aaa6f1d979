# prof-cluster on 256 and 1,024 small ranks, with few open files: CPU time, which a busy machine
# does not change, and the memory of the merge. It does not depend on the size, so it runs once.
# shellcheck shell=bash disable=SC2016

MERGE_LIMIT_MB=256

measure_cluster() {
    local cpu_ms peak_mb
    "$BIN/prof-synth" -o "$ROUND/cluster" --ranks "$1" --metrics none >/dev/null
    cpu_row "cluster-$1-ranks" 'ulimit -n 64; prof-cluster -o "$ROUND/mapped" "$ROUND/cluster"'
    cluster_ms[$1]=$cpu_ms
    cpu_row "cluster-$1-merge" 'ulimit -n 64; prof-comm --merge -z "$ROUND"/mapped/ranks/*.pp'
    ((peak_mb < MERGE_LIMIT_MB)) || die "the merge of $1 ranks took $peak_mb MB"
    rm -r "$ROUND/cluster" "$ROUND/mapped"
}

cluster_scale() {
    local cluster_ms=()
    measure_cluster 256
    measure_cluster 1024
    ((cluster_ms[1024] < 6 * cluster_ms[256])) || die "prof-cluster's time is not linear in ranks"
}

if command -v parallel >/dev/null; then
    only_once cluster_scale
else
    print_row cluster - - - "skipped: no GNU Parallel"
fi
