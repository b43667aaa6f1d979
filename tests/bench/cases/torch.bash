# A whole *_ascend_pt folder with stacks and memory. It runs once, on inputs of its own.
# shellcheck shell=bash disable=SC2016

# torch_folder NAME PROF-SYNTH-FLAG...
torch_folder() {
    prepare "$1.path" 'prof-synth -o "$ROUND/'"$1"'" --torch 2025 --stacks --memory --gc '"${*:2}"
}

torch_folders() {
    local tasks=${BENCH_TORCH_TASKS:-100000}
    torch_folder torch --tasks "$tasks"
    measure "keep-cann-$tasks" 'prof-torch --keep-cann -o "$OUT" "$ROUND/torch"'
    measure "prof-torch-$tasks" 'prof-torch -o "$OUT" "$ROUND/torch"'
    # analyse() writes into the folder, and each run starts again from the raw data.
    [[ -z ${TORCH_ANALYSE-} ]] ||
        against 'analyse()' "$TORCH_ANALYSE"' "$ROUND/torch" &&
            test -s "$ROUND"/torch/*/ASCEND_PROFILER_OUTPUT/kernel_details.csv'

    prepare analysed.log 'prof-torch -o "$ROUND/analysed" "$ROUND/torch"'
    measure "advice-$tasks" 'prof-advise -t "$ROUND/analysed"'
    ! command -v msprof-analyze >/dev/null ||
        against 'advisor' 'msprof-analyze advisor all -d "$ROUND"/analysed/*_pt -o "$OUT" &&
            test -s "$OUT"/*.html'

    # About ten Python calls for each task.
    torch_folder torch-large --tasks $((10 * tasks)) --python-calls 18
    measure "prof-torch-$((10 * tasks))" 'prof-torch --type text,db -o "$OUT" "$ROUND/torch-large"'
    rm -r "$ROUND"/{torch,analysed,torch-large}
}

only_once torch_folders
