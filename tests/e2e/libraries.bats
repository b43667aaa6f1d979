# Where a library lets through, or refuses, more than its caller might think.

load helpers

@test "gzip data that fails its checksum is damage" {
    # So short a text is stored as it is, which lets one digit be changed.
    local text='[{"ph":"X","name":"a","ts":1,"dur":2}]'
    gzip <<<"$text" >whole.gz
    {
        printf '\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x27\0\xd8\xff%s\n' "$text"
        tail -c 8 whole.gz
    } >stored.gz
    gzip -t stored.gz
    prof-decode stored.gz >/dev/null
    LC_ALL=C sed 's/"dur":2/"dur":3/' stored.gz >changed.gz
    refuses 3 'fails its checksum' prof-decode -j changed.gz
    head -c 1000 /dev/zero | cat changed.gz - >padded.gz
    refuses 3 'fails its checksum' prof-decode -j padded.gz
}

@test "gzip data in several members, or padded, is whole" {
    prof-decode -j "$(sample)" >stream
    { head -n 50 stream | gzip && tail -n +51 stream | gzip; } >members.gz
    { gzip <stream && head -c 200000 /dev/zero; } >padded.gz
    prof-decode members.gz padded.gz >/dev/null
}

@test "every gzip member is checked" {
    prof-decode -j "$(sample)" >stream
    head -n 50 stream | gzip >first.gz
    tail -n +51 stream | gzip >second.gz
    # The checksum and the length are the last eight bytes of a member.
    with_wrong_checksum() { head -c -8 "$1" && printf 'oops' && tail -c 4 "$1"; }
    { cat first.gz && with_wrong_checksum second.gz; } >last.gz
    refuses 3 'fails its checksum' prof-decode -j last.gz

    tar cf whole.tar -C "$(sample)" .
    { gzip <whole.tar && head -c 300000 /dev/zero | gzip; } >long.tar.gz
    prof-decode long.tar.gz >/dev/null
    with_wrong_checksum long.tar.gz >wrong.tar.gz
    refuses 3 'fails its checksum' prof-decode -j wrong.tar.gz
}

@test "a tar that is cut between two members is damage" {
    tar -c -b 1 -f whole.tar -C "$(sample)" .
    prof-decode whole.tar >/dev/null
    head -c -1024 whole.tar >cut.tar
    refuses 3 'cut short' prof-decode -j cut.tar
}

@test "a comment does not hide how deep metadata is nested" {
    cp -r "$(sample)" capture
    {
        printf '/*"*/'
        head -c 1000000 /dev/zero | tr '\0' '['
        head -c 1000000 /dev/zero | tr '\0' ']'
    } >capture/host/info.json
    run --separate-stderr prof-decode -j capture
    ((status == 1 || status == 3))
    # shellcheck disable=SC2154 # bats sets stderr
    assert_contains "$stderr" 'over the limit of 64 levels'
}

@test "a byte that is not UTF-8 does not cost the metadata" {
    cp -r "$(sample)" capture
    LC_ALL=C sed -i 's/"hostname": *"[^"]*"/"hostname":"caf\xe9"/' capture/*/info.json*
    prof-decode -j capture >stream
    assert_equal "$(jq -r 'select(.kind == "capture").host' stream)" 'caf\xE9'
}

@test "what follows a timeline without a newline is not overlooked" {
    for rest in tru '"text' 5; do
        printf '[{"ph":"X","name":"a","ts":1,"dur":2}] %s' "$rest" >timeline.json
        run -3 prof-decode -j timeline.json
    done
}

@test "a word in a database's column of numbers is absent, not 0" {
    need_command sqlite3
    prof-decode "$(sample)" | prof-hwts | prof-db -o run.db
    sqlite3 run.db "UPDATE TASK SET streamId = 'N/A'"
    assert_equal "$(prof-decode -j run.db | jq -c 'select(.kind == "task").stream' | sort -u)" null
}
