#!/usr/bin/env bats
# A second export to one place: it leaves none of the first one's files, and all that are not ours.

load helpers

files() {
    (cd "$1" && find . -type f | sort)
}

two_streams() {
    prof-synth -o job --ranks 2 >ranks
    prof-decode "$(head -n 1 ranks)" | prof-hwts | prof-pmu | prof-iter >whole.pp
    prof-slice --stream 2 -k task whole.pp >part.pp
}

@test "prof-export leaves what a first export would, even of a later run under the same name" {
    two_streams
    prof-slice -j part.pp | jq -c 'if .kind == "capture" then .origin = "1800000000000000000" else . end' >later.json
    local second
    for second in part.pp later.json; do
        rm -rf fresh
        prof-export -o out whole.pp
        prof-export -o fresh "$second"
        (($(files out | wc -l) > $(files fresh | wc -l)))
        prof-export -o out "$second"
        assert_equal "$(files out)" "$(files fresh)"
    done
}

@test "prof-csv removes its own tables, but not other, copied or edited files" {
    two_streams
    prof-csv -t all -o out whole.pp
    [[ -e out/communication_statistic.csv ]]
    echo mine >out/hbm.csv
    cp -a out/step_trace.csv out/ddr.csv
    echo remark >>out/api_statistic.csv
    prof-csv -t op_summary -o out part.pp
    [[ -e out/step_trace.csv ]]
    assert_contains "$(prof-csv -t all -o out part.pp 2>&1)" "3 file(s) have names like"
    [[ -e out/hbm.csv && -e out/ddr.csv && -e out/api_statistic.csv ]]
    [[ ! -e out/step_trace.csv && ! -e out/communication_statistic.csv ]]
}

@test "prof-slice removes its own pieces, even after a gap, and no other" {
    two_streams
    prof-slice --split 20K -o out whole.pp
    rm out/piece_0002.json
    [[ -e out/piece_0003.json ]]
    rm out/piece_0001.json && echo mine >out/piece_0001.json
    prof-slice --split 1G -o out whole.pp
    assert_equal "$(files out | xargs)" "./piece_0000.json ./piece_0001.json"
}

@test "an unfinished file stays while its writer lives, and goes after it was killed" {
    prof-decode "$(sample)" | prof-hwts >run.pp
    mkfifo never
    prof-tojson -o out/slow.json never 3>&- &
    local writer=$! unfinished
    until unfinished=$(compgen -G 'out/.profpipe*'); do sleep 0.02; done
    echo mine >out/.profpipe.config
    prof-csv -t all -o out run.pp
    local survived=true
    [[ -e $unfinished ]] || survived=false
    kill -KILL "$writer"
    wait "$writer" || true
    $survived
    mkdir "$unfinished.d" && touch "$unfinished.d/table.csv" # as prof-msprof leaves it
    prof-csv -t all -o out run.pp
    assert_equal "$(compgen -G 'out/.profpipe*')" out/.profpipe.config
}
