# prof-html, as text and in a browser.
load helpers
load html

@test "the sections come in order, and the page refers to nothing outside" {
    prof-decode "$(sample)" | prof-hwts | prof-iter | prof-overlap | prof-comm | prof-html >page
    [[ $(grep -o "<section id='[a-z]*" page | cut -d"'" -f2 | xargs) == \
        "pictures steps breakdown ops"*timeline*collection ]]
    assert_contains "$(section ops page)" FlashAttentionScoreGrad
    run -1 grep -E "src=|url\(|https?:|@import|href='[^#]" page
}

@test "figures are those of the records, and advice is ranked" {
    {
        echo '{"kind":"advice","rule":"small","text":"Second.","stake_ns":5}'
        echo '{"kind":"advice","rule":"slow_link","text":"First.","stake_ns":2500000,"src":1,"dst":2}'
        echo '{"kind":"breakdown","compute_ns":600,"exposed_comm_ns":300,"idle_ns":100}'
        echo '{"kind":"note","text":"a slice is missing","damage":true}'
    } | prof-html >page
    [[ $(section advice page) == *"2.50 ms"*First.*"link 1 → 2"*Second.* ]]
    assert_contains "$(<page)" "<b>30.0%</b>Exposed communication"
    assert_contains "$(section losses page)" "a slice is missing"
    assert_contains "$(section collection page)" prof-iter
}

@test "the heat map counts ranks as the job does, not as a group does" {
    printf '{"kind":"comm_matrix","scope":"%s","group":"g","rank":%d,"src":%d,"dst":%d,"size_bytes":%d,"transit_ns":10}\n' \
        run 4 0 1 200 run 6 1 0 30 op 6 1 0 999 run 6 1 2 50 | prof-html >page
    assert_equal "$(grep -o '<title>[^<]*GB/s' page | cut -c8-)" $'4 → 6: 20.0 GB/s\n6 → 4: 3.0 GB/s'
    assert_contains "$(<page)" "capture is missing: 1"
}

@test "the page stays small, and keeps the one slow step and the one slow link" {
    awk 'BEGIN {
        for (i = 0; i < 50000; i++) {
            printf "{\"kind\":\"iteration\",\"iteration\":%d,\"time_ns\":%d}\n", i, i == 777 ? 9000 : 1000
            printf "{\"kind\":\"breakdown\",\"iteration\":%d,\"rank\":%d,\"compute_ns\":9}\n", i, i % 1024
            printf "{\"kind\":\"task\",\"name\":\"op%d\",\"op_type\":\"t%d\",\"duration_ns\":%d}\n", i, i, i
            printf "{\"kind\":\"interval\",\"device\":%d,\"start_ns\":%d,\"duration_ns\":9,\"state\":\"compute\"}\n", i % 99, i
            printf "{\"kind\":\"comm_matrix\",\"src\":%d,\"dst\":%d,\"size_bytes\":%d,\"transit_ns\":10}\n",
                i % 1024, int(i / 49), i == 4321 ? 10 : 200
        }
    }' | prof-html >page
    [[ $(wc -c <page) -lt 1000000 ]]
    assert_contains "$(section steps page)" "Step 768 to 1023: mean 1.03 µs, from 1.00 µs to 9.00 µs"
    assert_contains "$(section bandwidth page)" "225 → 88: 1.0 GB/s"
    assert_contains "$(section ops page)" ">op49999<"
}

@test "raw records are refused, and no file is left" {
    prof-decode "$(sample)" >raw
    refuses 1 "add prof-hwts" prof-html -o page raw
    [[ ! -e page ]]
}

@test "in a browser, names stay text and a click sorts by value" {
    need_command chromium
    local name="</td></table><img src=x onerror='document.title=1'><script>document.title=2</script>&lt;"
    {
        jq -nc --arg name "$name" '{kind: "capture", $name}, {kind: "advice", text: $name},
            {kind: "gap", duration_ns: 1, next: $name}, {kind: "task", $name, duration_ns: 2000000}'
        printf '{"kind":"task","name":"%s","duration_ns":%d}\n' few 30000 many 900 many 900
    } | prof-html >page
    browse page "(() => {
        const table = document.querySelector('#ops table');
        const order = heading => {
            [...table.tHead.rows[0].cells].find(th => th.textContent == heading).firstChild.click();
            return [...table.tBodies[0].rows].map(row => row.cells[0].textContent.length);
        };
        return [document.title.length, document.images.length, document.scripts.length,
            order('Calls')[0], order('Total'), order('Total')].join(' ');
    })()" >answer
    assert_equal "$(<answer)" "${#name} 0 2 4 ${#name},3,4 4,3,${#name}"
}

@test "extreme and absent numbers make a page, a breakdown and a comparison" {
    awk 'BEGIN {
        srand(1)
        n = split("0 1 -1 7 4611686018427387904 9223372036854775807 -9223372036854775807 null", v)
        split("task comm_op iteration breakdown interval gap comm_matrix advice", kinds)
        m = split("start_ns duration_ns iteration time_ns rank device compute_ns idle_ns src dst " \
            "size_bytes transit_ns stake_ns launch_ns", fields)
        for (i = 0; i < 800; i++) {
            printf "{\"kind\":\"%s\",\"state\":\"compute\"", kinds[i % 8 + 1]
            for (f = 1; f <= m; f++)
                printf ",\"%s\":%s", fields[f], v[int(rand() * n) + 1]
            print "}"
        }
    }' | prof-sort >wild
    prof-html wild >page
    run -1 grep -iE "[=' ]-?(nan|inf)\b" page
    prof-overlap --latency wild | prof-html -o derived
    run -0 prof-diff -t wild wild
    assert_contains "$output" "ops: 0 changed"
}
