# prof-cluster on a real Slurm of one node, with a munge key and a configuration of its own.
# shellcheck disable=SC2016
load ../e2e/helpers
load ../e2e/cluster
load daemons

# Slurm listens where the host's name resolves to, so its daemons get a name of their own.
as_localhost() {
    exec unshare --uts sh -c 'hostname localhost && exec "$@"' sh "$@"
}

is_idle() {
    [[ $(sinfo -h -o %t) == idle ]]
}

queue_is_empty() {
    [[ -z $(squeue -h) ]]
}

setup() {
    ((EUID == 0)) || skip "slurmd needs root"
    common_setup
}

setup_file() {
    ((EUID == 0)) || return 0
    local dir=$BATS_FILE_TMPDIR controller node
    controller=$(free_port)
    until node=$(free_port) && ((node != controller)); do :; done
    mkdir "$dir/state" "$dir/spool"
    (umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")
    export SLURM_CONF=$dir/slurm.conf
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller
SlurmdPort=$node
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$dir/munge.socket
SlurmUser=root
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
END
    start_daemon munged munged --foreground --force --key-file "$dir/munge.key" \
        --socket "$dir/munge.socket" --pid-file "$dir/munged.pid" --seed-file "$dir/munged.seed"
    eventually test -S "$dir/munge.socket"
    start_daemon slurmctld as_localhost slurmctld -D
    eventually is_on_loopback "$controller"
    start_daemon slurmd as_localhost slurmd -D
    eventually is_on_loopback "$node"
    eventually is_idle
}

teardown_file() {
    [[ ${SLURM_CONF-} != "$BATS_FILE_TMPDIR"/* ]] || { scancel --name prof-cluster && eventually queue_is_empty; } || true
    stop_daemons
}

@test "an array and its merge give the one-machine answer, and paths are not evaluated" {
    make_job "$ODD_NAME" 3
    prof-cluster --slurm --sbatch '--comment=$(touch evaluated)' -o "$ODD_NAME.out" -- "$ODD_NAME" >job.pp
    records job.pp | diff - <(on_one_machine "$ODD_NAME")
    assert_equal "$(scontrol -o show jobs | grep -c ArrayTaskId)" 3
    assert_nothing_evaluated
}

@test "a failed rank is named while the others finish, and a second run resumes" {
    make_job job 3
    cp -a job whole
    local broken
    broken=$(break_rank job)
    refuses 3 "$broken: left out" bash -c 'prof-cluster --slurm -o out job >job.pp'
    assert_contains "$(failures job.pp)" "$broken: left out: prof-decode"
    cp -a "whole/$broken" job
    refuses 0 "2 of 3 captures were done before" prof-cluster --slurm --no-wait -o out job
    [[ $output =~ ^[0-9]+$ ]]
    eventually test -s out/cluster.pp
    records out/cluster.pp | diff - <(on_one_machine whole)
}
