# prof-cluster under a local GNU Parallel. `make check-cluster` tries ssh and Slurm.
# tests/run: once
# shellcheck disable=SC2016,SC2119 # inner shells expand their own words
load helpers
load cluster

setup() {
    common_setup
    need_command parallel
    export PARALLEL_HOME=$BATS_TEST_TMPDIR
}

@test "mapped ranks give the one-machine answer, in any order and as a tree" {
    make_job job 4
    on_one_machine job >expected
    prof-cluster -j 2 -o out job >job.pp
    cmp job.pp out/cluster.pp
    records job.pp | diff - expected
    local ranks=(out/ranks/*.pp)
    prof-comm -m "${ranks[3]}" "${ranks[0]}" >left
    prof-comm -m "${ranks[2]}" "${ranks[1]}" >right
    prof-comm -m right left | records | diff - expected
    prof-advise -sj job.pp | grep -q '"rule":"slow_rank"'
    prof-advise -t job | diff - <(prof-advise -t job.pp)
}

@test "paths are not evaluated" {
    make_job "$ODD_NAME" 2
    prof-cluster -o "$ODD_NAME.out" -- "$ODD_NAME" | records | diff - <(on_one_machine "$ODD_NAME")
    prof-cluster -S : -o each -- "$ODD_NAME"/PROF_* | cmp - "./$ODD_NAME.out/cluster.pp"
    assert_nothing_evaluated
}

@test "a failed rank is named while the others finish, and only what changed is done again" {
    make_job "$ODD_NAME" 3
    cp -a -- "$ODD_NAME" whole
    local broken
    broken=$(break_rank "$ODD_NAME")
    refuses 3 "$broken: left out" bash -c 'prof-cluster -o out -- "$0" >job.pp' "$ODD_NAME"
    assert_contains "$(failures job.pp)" "$ODD_NAME/$broken: left out: prof-decode"
    assert_equal "$(find out/ranks -type f | wc -l)" 2
    cp -a "whole/$broken" "./$ODD_NAME"
    refuses 0 "2 of 3 captures were done before" bash -c 'prof-cluster -o out -- "$0" >job.pp' "$ODD_NAME"
    records job.pp | diff - <(on_one_machine whole)
}

@test "a host needs no SHELL, and one that runs nothing is told from one without captures" {
    stand_in_for_ssh
    make_job job 2
    prof-cluster -j 1 -S one -o out job | records | diff - <(on_one_machine job)
    refuses 3 "mute: left out: the login did not run" \
        bash -c 'prof-cluster -j 1 -S one,mute -o out job >job.pp'
    assert_contains "$(failures job.pp)" "mute: left out"
    refuses 1 "one: has no capture there" prof-cluster -j 1 -S one -o out nowhere
}

@test "a run that was killed is resumed" {
    make_job job 3
    # This copy's prof-decode kills the run, once, when it comes to the third rank.
    mkdir bin
    ln -s "$BIN"/prof-* bin && rm bin/prof-{cluster,decode} && cp "$BIN/prof-cluster" bin
    cat >bin/prof-decode <<END
#!/bin/sh
[ "\$1" != --list ] || exec "$BIN/prof-decode" "\$@"
echo >>"$PWD/calls"
[ "\$(wc -l <"$PWD/calls")" != 3 ] || { kill -KILL "-\$(cat "$PWD/group")"; exit 1; }
exec "$BIN/prof-decode" "\$@"
END
    chmod +x bin/prof-decode
    run ! setsid -w bash -c 'echo $$ >group; exec bin/prof-cluster -j 1 -o out job'
    [[ ! -e out/cluster.pp ]]
    bin/prof-cluster -j 1 -o out job | records | diff - <(on_one_machine job)
    assert_equal "$(wc -l <calls)" 4
}

@test "there may be more ranks than open files" {
    prof-synth -o job --ranks 40 --steps 1 --layers 1 --metrics none >/dev/null
    (ulimit -n 36 && prof-cluster -j 2 -o out job) | records | cmp - <(on_one_machine job)
}

@test "wrong use is refused" {
    mkdir empty full
    touch full/mine
    refuses 2 "name the folder" prof-cluster
    refuses 2 "--jobs takes" prof-cluster -j 0 empty
    refuses 2 "either --slurm or --sshlogin" prof-cluster --slurm -S : empty
    refuses 2 "need --slurm" prof-cluster --no-wait empty
    refuses 1 "nowhere: no such file" prof-cluster nowhere
    refuses 1 "holds no capture" prof-cluster empty
    refuses 1 "holds other files" prof-cluster -o full empty
    mkdir empty/PROF_1
    refuses 1 "no rank could be read" prof-cluster empty
}
