# Daemons that a test file starts for itself, in the foreground and on 127.0.0.1 alone.
# shellcheck shell=bash

# listening PORT: prints the addresses that listen on it, as /proc spells them.
listening() {
    cat /proc/net/tcp /proc/net/tcp6 2>/dev/null |
        awk -v port="$(printf %04X "$1")" '$4 == "0A" && split($2, at, ":") && at[2] == port { print at[1] }'
}

free_port() {
    local port
    until port=$((20000 + RANDOM % 10000)) && [[ -z $(listening "$port") ]]; do :; done
    echo "$port"
}

# eventually COMMAND...
eventually() {
    local try
    for ((try = 0; try < 150; try++)); do
        "$@" && return
        sleep 0.2
    done
    echo "gave up on: $*" >&2
    tail -n 20 "$BATS_FILE_TMPDIR"/*.log >&2
    return 1
}

is_on_loopback() {
    [[ $(listening "$1") == 0100007F ]]
}

# start_daemon NAME COMMAND...
start_daemon() {
    "${@:2}" >"$BATS_FILE_TMPDIR/$1.log" 2>&1 </dev/null 3>&- &
    echo $! >>"$BATS_FILE_TMPDIR/daemons"
}

has_ended() {
    [[ ! -e /proc/$1 || $(cut -d ' ' -f 3 "/proc/$1/stat") == Z ]]
}

stop_daemons() {
    local pid
    [[ -f $BATS_FILE_TMPDIR/daemons ]] || return 0
    for pid in $(tac "$BATS_FILE_TMPDIR/daemons"); do
        has_ended "$pid" || { kill "$pid" && eventually has_ended "$pid"; }
    done
}
