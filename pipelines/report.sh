# The steps of report.mk: report.sh CAPTURES OUT PIECE stale | build JOB | index
# shellcheck shell=bash
set -euo pipefail
shopt -s nullglob
unset CDPATH

# The programs are in ../../bin after a build or an install, and in ../build/bin from the sources.
here=$(cd -- "$(dirname -- "$0")" && pwd)
if [[ -x $here/../../bin/prof-html ]]; then
    PATH=$here/../../bin:$PATH
elif [[ -x $here/../build/bin/prof-html ]]; then
    PATH=$here/../build/bin:$PATH
fi

die() {
    printf 'report.mk: %s\n' "$1" >&2
    exit 1
}

# Reports, of this run or another, hold tables that would be taken for exports.
is_in_report() {
    local path=$1
    while [[ $path == "$captures"/* ]]; do
        [[ ! $path -ef $out && ! -e $path/.built ]] || return 0
        path=${path%/*}
    done
    return 1
}

# Sets `names` to the paths of the captures below `root`.
list_captures() {
    local path
    local -A held=() # how many captures each folder holds
    local paths=()
    while IFS= read -rd '' path; do
        is_in_report "$path" && continue
        paths+=("$path")
        while [[ $path == "$captures"/* ]]; do
            path=${path%/*}
            held[$path]=$((${held[$path]:-0} + 1))
        done
    done < <(prof-decode --list -0 --all-archives -- "$captures")
    ((${#paths[@]})) || die "$captures: holds no capture"
    names=()
    for path in "${paths[@]}"; do
        # A table of ops that is the only capture in its folder has the name of that folder.
        local folder=${path%/*}
        folder=${folder%/.}
        [[ ${path##*/} != op_summary*.csv || ${held[$folder]:-0} != 1 ]] || path=$folder
        [[ $path != "$captures" ]] || use_parent_as_root
        names+=("${path#"$root"/}")
    done
}

# For a folder that is a capture itself.
use_parent_as_root() {
    [[ $out != "$captures"/* ]] || die "$out: is inside the capture; give another OUT"
    root=${captures%/*}
}

# Changes when any file of the capture comes, goes or changes, even to an older time.
fingerprint() {
    local files=("$root/$1")
    # FOLDER/./FILE is read with the files beside it.
    [[ /$1 != */./* || -d $root/$1 ]] || files=("$root/${1%/*}" -maxdepth 1)
    {
        echo "$piece $version"
        find -L "${files[@]}" -type f -printf '%P %s %T@\n' | LC_ALL=C sort
    } | cksum
}

is_built() {
    local folder=$out/$1
    [[ -f $folder/report.html && -f $folder/summary.pp && -d $folder/tables && -d $folder/timeline &&
        -f $folder/.built && $(<"$folder/.built") == "$(fingerprint "$1")" ]]
}

index_fingerprint() {
    local name
    for name in "${names[@]}"; do
        echo "$name $(<"$out/$name/.built")"
    done | cksum
}

stale() {
    local name is_current=true
    list_captures
    for name in "${names[@]}"; do
        is_built "$name" && continue
        is_current=false
        if [[ $root == "$captures" ]]; then
            printf %s "$name" | od -An -v -tx1 | tr -d ' \n'
            echo
        else
            echo itself
        fi
    done
    $is_current && [[ -f $out/index.html && -f $out/.index &&
        $(<"$out/.index") == "$(index_fingerprint)" ]] || echo index
}

# Status 3 means that data was lost. The report shows the loss, so the output is kept.
keeping() {
    "$@" || [[ $? == 3 ]]
}

# Writes the report in a hidden folder, and renames the folder when it is complete.
build() {
    local name='' i
    if [[ $1 == itself ]]; then
        use_parent_as_root
        name=${captures##*/}
    else
        for ((i = 0; i < ${#1}; i += 2)); do
            printf -v name '%s%b' "$name" "\\x${1:i:2}"
        done
    fi
    local folder=$out/$name
    [[ ! -e $folder || -e $folder/.built ]] || die "$folder: is not a report; move it away"
    work=$out/.work-$(cksum <<<"$name" | tr ' ' -)
    trap 'rm -rf -- "$work"' EXIT
    rm -rf -- "$work"
    mkdir -p -- "$work/new/tables" "$work/new/timeline"
    cd -- "$work/new"
    fingerprint "$name" >.built
    keeping prof-decode -P 1 --through prof-hwts -- "$root/$name" >../tasks.pp
    keeping prof-load --quiet -z ../tasks.pp >run.pp
    # The steps of run.pp may not be from marks.
    keeping prof-load --for export ../tasks.pp | keeping prof-csv -t all -o tables
    rm ../tasks.pp
    keeping prof-slice --rank-names --split "$piece" -o timeline run.pp
    keeping prof-perfetto -z -o timeline/run.pftrace run.pp
    keeping prof-advise -z run.pp >../advised.pp
    keeping prof-html --title "${name//\/.\//\/}" -o report.html ../advised.pp
    keeping prof-comm --quiet --summary -z ../advised.pp >summary.pp
    mkdir -p -- "${folder%/*}"
    [[ ! -e $folder ]] || mv -T -- "$folder" "$work/old"
    mv -T -- "$work/new" "$folder"
    printf '%s\n' "$folder/report.html"
}

# Prints how many different values a field has in one kind of a stream.
count_values() {
    { prof-csv -k "$1" -f "$2" "$3" 2>/dev/null || true; } | sed '1d; /^"*$/d' | sort -u | wc -l
}

# The page shows what these two say about the input, so only a failure is printed.
merge_summaries() {
    local messages
    messages=$({ keeping prof-comm --quiet --merge -- "$@" | keeping prof-advise -z >.job.pp; } 2>&1) ||
        die "$messages"
}

# job_pages FOLDER SUMMARY...: writes FOLDER/job.html if the summaries below it have several ranks.
# If they are of several jobs, each folder inside it is tried instead.
job_pages() {
    local folder=$1 summary child rules
    shift
    (($# > 1)) || return 0
    merge_summaries "$@"
    (($(count_values capture rank .job.pp) > 1 || $(count_values comm_time rank .job.pp) > 1)) ||
        return 0
    rules=$(keeping prof-csv -k advice -f rule .job.pp 2>/dev/null)
    if [[ $rules == *input_several_jobs* ]]; then
        local -A children=()
        local before=${#jobs[@]}
        for summary; do
            child=${summary#"$folder"/}
            children[$folder/${child%%/*}]=1
        done
        while IFS= read -rd '' child; do
            local below=()
            for summary; do [[ $summary != "$child"/* ]] || below+=("$summary"); done
            job_pages "$child" "${below[@]}"
        done < <(printf '%s\0' "${!children[@]}" | LC_ALL=C sort -z)
        ((${#jobs[@]} == before)) || return 0
        # Folders do not separate the jobs. One page has them all, and each finding names its job.
        merge_summaries "$@"
    fi
    printf '%s\0' "$folder" >>.jobs
    mv -T -- .job.pp "$folder/job.pp"
    keeping prof-html --title "${captures##*/}${folder#.}" -o "$folder/job.html" "$folder/job.pp"
    jobs+=("--job=$folder/job.pp")
    printf '%s\n' "$out${folder#.}/job.html"
}

# .jobs lists the folders that have a job page from an earlier run.
remove_job_pages() {
    local folder
    [[ -f .jobs ]] || return 0
    while IFS= read -rd '' folder; do rm -f -- "$folder"/job.{pp,html}; done <.jobs
    rm .jobs
}

index() {
    local name summaries=() failed=() jobs=()
    list_captures
    for name in "${names[@]}"; do
        if is_built "$name"; then summaries+=("./$name/summary.pp"); else failed+=("$name"); fi
    done
    if ((${#summaries[@]})); then
        cd -- "$out"
        rm -f .index
        remove_job_pages
        job_pages . "${summaries[@]}"
        rm -f .job.pp
        keeping prof-html --index --title "${captures##*/}" "${jobs[@]}" -o index.html "${summaries[@]}"
        printf '%s\n' "$out/index.html"
    fi
    ((!${#failed[@]})) || die "no report of: ${failed[*]}"
    index_fingerprint >.index
}

[[ -n $1 && -n $2 ]] || die "usage: make -f report.mk -j CAPTURES=dir [OUT=dir] [PIECE=size]"
[[ -d $1 ]] || die "$1: no such folder"
captures=$(realpath -- "$1")
out=$(realpath -m -- "$2")
piece=$3
version=$(prof-html --version)
[[ $captures/ != "${out%/}"/* ]] || die "$2: holds the captures; give another OUT"
root=$captures

case $4 in
stale) stale ;;
build) build "$5" ;;
index) index ;;
esac
