# prof-cluster over a real sshd, with keys and a configuration of its own.
# shellcheck disable=SC2016
load ../e2e/helpers
load ../e2e/cluster
load daemons

setup_file() {
    local dir=$BATS_FILE_TMPDIR port
    port=$(free_port)
    ssh-keygen -q -t ed25519 -N '' -f "$dir/host"
    ssh-keygen -q -t ed25519 -N '' -f "$dir/user"
    printf '%s\n' "ListenAddress 127.0.0.1:$port" "HostKey $dir/host" "PidFile none" \
        "AuthorizedKeysFile $dir/user.pub" "AuthenticationMethods publickey" "StrictModes no" \
        "UsePAM no" "PermitUserRC no" "DisableForwarding yes" "SetEnv HOME=$dir" \
        "ForceCommand cd $dir && eval \"\$SSH_ORIGINAL_COMMAND\"" >"$dir/sshd_config"
    echo "[127.0.0.1]:$port $(<"$dir/host.pub")" >"$dir/known_hosts"
    printf '%s\n' "Host locked" "User no-such-user" "Host *" "HostName 127.0.0.1" "Port $port" \
        "IdentityFile $dir/user" "IdentitiesOnly yes" "IdentityAgent none" "BatchMode yes" \
        "UserKnownHostsFile $dir/known_hosts" >"$dir/ssh_config"
    ((EUID)) || mkdir -p /run/sshd
    start_daemon sshd /usr/sbin/sshd -D -e -f "$dir/sshd_config"
    eventually is_on_loopback "$port"
    export PARALLEL_SSH="ssh -F $dir/ssh_config" PARALLEL_HOME=$dir
}

teardown_file() {
    stop_daemons
}

@test "hosts share the ranks that they both see, and paths are not evaluated" {
    make_job "$ODD_NAME" 4
    prof-cluster -j 2 -S one,two -o "$ODD_NAME.out" -- "$ODD_NAME" >job.pp
    records job.pp | diff - <(on_one_machine "$ODD_NAME")
    assert_equal "$(cut -d ' ' -f 3 "./$ODD_NAME.out/captures" | sort | xargs)" "1 1 2 2"
    (($(grep -c 'Accepted publickey' "$BATS_FILE_TMPDIR/sshd.log") >= 6))
    assert_nothing_evaluated
}

@test "a failed rank and a host that lets nobody in are named, and a second run resumes" {
    make_job job 3
    local broken
    broken=$(break_rank job)
    printf '%s\n' '# hosts' one locked >hosts
    refuses 3 "locked: left out" bash -c 'prof-cluster -j 2 --sshloginfile hosts -o out job >job.pp'
    assert_contains "$(failures job.pp)" "one:$PWD/job/$broken: left out: prof-decode"
    assert_contains "$(failures job.pp)" "locked: left out"
    refuses 3 "2 of 3 captures were done before" bash -c 'prof-cluster -S one -o out job >job.pp'
}
