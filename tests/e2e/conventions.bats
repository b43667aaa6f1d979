# What every command has in common.
load helpers

commands() {
    (cd "$BIN" && ls)
}

# More than a pipe holds, once it is NDJSON.
write_stream() {
    seq -f '{"kind":"task","name":"Add","start_ns":%.0f,"duration_ns":1}' 50000 | prof-slice
}

@test "every command has help with examples, and a version" {
    for command in $(commands); do
        run -0 "$command" --help
        assert_contains "${output,,}" "usage: $command"
        assert_contains "${output,,}" example
        run -0 "$command" --version
        [[ $output =~ ^$command\ \(profpipe\)\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
    done
}

@test "every command has a page, and a line in the overview" {
    for command in $(commands); do
        assert_contains "$(<"$ROOT/man/$command.1")" ".Nm $command"
        grep -qx ".It Xr $command 1" "$ROOT/man/profpipe.7" ||
            assert_equal "no line for $command" "one in man/profpipe.7"
    done
}

@test "flags are read in every spelling, and wrong ones are usage errors" {
    printf '{"kind":"a","v":%d}\n' 1 2 3 >in
    local expected
    expected=$(prof-sort -j -r v -n 2 in)
    assert_equal "$(jq -sc 'map(.v // empty)' <<<"$expected")" "[3,2]"
    assert_equal "$(prof-sort -jrv -n2 - <in)" "$expected"
    assert_equal "$(prof-sort in --json --descending=v --limit 2)" "$expected"
    refuses 2 "unknown option --lim" prof-sort --lim 2 in
    refuses 2 "--limit needs a value" prof-sort in -n
    refuses 2 "takes an integer" prof-sort -n two in
    refuses 1 "-n: cannot read" prof-sort -- -n
}

@test "a stage that dies fails the last one" {
    write_stream >whole
    head -c "$(($(wc -c <whole) / 2))" whole >half
    run -1 bash -c 'prof-slice half | prof-stat --by name | prof-sort -r count'
    assert_contains "$output" "prof-sort: stdin"
}

@test "head ends a pipeline quietly" {
    write_stream >whole
    run -0 bash -c 'prof-slice -j whole | head -n 1'
    assert_equal "$output" '{"kind":"begin","version":1}'
}

@test "the zstd program and -z read each other" {
    write_stream >whole
    prof-slice -z whole | zstd -d | cmp - whole
    zstd -c whole | prof-slice | cmp - whole
}

@test "a refusal gives the true cause, and advice that helps" {
    prof-load -q "$(sample)" >run.pp
    refuses 1 "cannot be summarised; prof-csv -k device lists them" prof-stat -k device run.pp
    refuses 1 "such as user_range or call" prof-range -k torch_op run.pp
    tar cf run.tar -C "$(sample)" .
    refuses 1 "prof-load makes one from a capture" prof-csv -k task <run.tar
    seq -f '{"kind":"parallel_group","name":"%.0f"}' 4097 >groups
    refuses 1 "4096 devices, metrics and groups" prof-slice groups
}
