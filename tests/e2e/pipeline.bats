# How the front ends run their stages, seen through prof-export.
load helpers

# replace PROGRAM SCRIPT: an installation in ./bin where a script stands for that program.
replace() {
    mkdir -p bin
    find "$BIN" -name '*prof-export' -exec cp -t bin {} + # under emulation, there are two
    ln -s "$BIN"/* bin 2>/dev/null || true
    rm "bin/$1"
    printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

contents() {
    find "$1" -type f -exec cksum {} + | sort
}

@test "only the first failure speaks, and the earlier export stays" {
    prof-export -o out "$(sample)"
    local before
    before=$(contents out)
    replace prof-pmu 'head -c 20000; echo "prof-pmu: no luck" >&2; exit 1'
    run -1 bin/prof-export -o out "$(sample)"
    assert_equal "$output" "prof-pmu: no luck"
    assert_equal "$(contents out)" "$before"
}

@test "a sink that fails is the one that is heard" {
    replace prof-tojson 'echo "prof-tojson: disk full" >&2; exit 1'
    run -1 bin/prof-export -o out "$(sample)"
    assert_equal "$output" "prof-tojson: disk full"
    assert_equal "$(find . -name '.profpipe*')" ""
}

@test "a stage that is killed or missing is named" {
    replace prof-hwts 'kill -KILL $$'
    refuses 1 "prof-hwts died of SIGKILL" bin/prof-export -o out "$(sample)"
    rm bin/prof-hwts
    refuses 1 "bin/prof-hwts: cannot run" bin/prof-export -o out "$(sample)"
    [[ ! -e out ]]
}

@test "lost bytes give status 3, output, and one summary" {
    cp -r "$(sample)" torn
    truncate -s -5 torn/device_*/data/stars_soc.data*slice_0
    run -3 prof-export -o out torn
    assert_equal "$(grep -c 'the result is incomplete' <<<"$output")" 1
    compgen -G 'out/torn/*/op_summary_*.csv'
}

@test "a signal stops every stage and leaves no file" {
    replace prof-pmu 'echo $$ >pid; exec sleep 60'
    bin/prof-export -o out "$(sample)" 3>&- &
    local front=$! status=0
    until [[ -s pid ]]; do sleep 0.02; done
    kill "$front"
    wait "$front" || status=$?
    assert_equal "$status" 143
    [[ ! -e /proc/$(<pid) && ! -e out ]]
}
