# The top of the report: the time budget, the findings and the pictures of steps.
load helpers
load html

# steps PHASE:MICROSECONDS...: a step for each, in which one op runs for half of the time.
steps() {
    local step number=0 at=0 ns
    for step; do
        ns=$((${step#*:} * 1000)) number=$((number + 1))
        jq -nc --arg phase "${step%:*}" --argjson ns $ns --argjson at $at --argjson iteration $number '
            {kind: "task", name: "op\($iteration)", stream: 7, start_ns: $at, duration_ns: ($ns / 2)},
            ({$iteration, phase: ($phase | select(. != "") // null)} |
                . + {kind: "iteration", start_ns: $at, time_ns: $ns},
                . + {kind: "breakdown", begin_ns: $at, elapsed_ns: $ns, compute_ns: ($ns / 2), idle_ns: ($ns / 2)})'
        at=$((at + ns))
    done
}

@test "the budget comes first, has the sums of each rank, and findings link to sections" {
    prof-synth --ranks 2 --fault late-rank --steps 3 --layers 1 -o job >/dev/null
    prof-html job >page
    assert_equal "$(grep -om1 "<section id='[a-z]*" page)" "<section id='budget"
    assert_equal "$(section budget page | grep -c "^<span>rank [01]</span><div class='stack'>")" 2
    local part=peer_wait total
    total=$(prof-advise -j job | jq -s --arg part $part 'map(select(.kind == "budget" and .part == $part).time_ns) | add')
    assert_contains "$(section budget page | grep -o "class='$part'></i>.\{80\}")" "data-v='$total'"
    assert_contains "$(section advice page)" "See the evidence"
    grep -o "href='#[a-z]*" page | cut -d'#' -f2 | sort -u | while read -r id; do
        grep -q "<section id='$id'>" page
    done
}

@test "the budget of 1,024 ranks names the rank that differs" {
    awk 'BEGIN {
        for (i = 0; i < 1024; i++) {
            printf "{\"kind\":\"budget\",\"rank\":%d,\"part\":\"compute\",\"time_ns\":%d}\n", i, i == 700 ? 9000 : 5000
            printf "{\"kind\":\"budget\",\"rank\":%d,\"part\":\"peer_wait\",\"time_ns\":%d}\n", i, i == 700 ? 0 : 4000
        }
    }' | prof-html >page
    assert_equal "$(section budget page | grep -c '<title>rank')" 1024
    assert_contains "$(section budget page)" "9.00 µs<td class='who'>rank 700"
    assert_contains "$(section budget page)" "0 ns<td class='who'>rank 700"
}

@test "each phase has its own figures, and its median and slowest step" {
    steps prefill:900 decode:30 decode:10 decode:80 decode:20 decode:40 | prof-html >page
    assert_contains "$(<page)" "<b>900.0 µs</b>Mean step of prefill</div><div><b>36.00 µs</b>Mean step of decode"
    assert_equal "$(section pictures page | grep -o '<h3>[^<]*\|<li>op[0-9]*' | cut -d'>' -f2 | xargs)" \
        "The only step of prefill: 900.0 µs op1 A typical step of decode: 30.00 µs op2 The slowest step of decode: 80.00 µs op4"
    assert_equal "$(section steps page | grep -c '<svg')" 1
}

@test "a section without data is left out, and a stake is also given per step" {
    echo '{"kind":"advice","rule":"slow_link","text":"Slow.","stake_ns":8000,"steps":4}' | prof-html >page
    assert_equal "$(grep -o "<section id='[a-z]*" page | cut -d"'" -f2 | xargs)" "advice collection"
    assert_contains "$(section advice page)" "8.00 µs<small>2.00 µs per step"
    run -1 grep evidence page
}

@test "a picture of many events is bounded, and keeps their number and time" {
    awk 'BEGIN {
        for (i = 0; i < 60000; i++)
            printf "{\"kind\":\"task\",\"name\":\"op%d\",\"stream\":%d,\"start_ns\":%d,\"duration_ns\":70}\n", i, i % 20, i * 100
        print "{\"kind\":\"breakdown\",\"begin_ns\":0,\"elapsed_ns\":6000000,\"compute_ns\":1}"
    }' | prof-html >page
    assert_contains "$(section pictures page)" "The whole run"
    [[ $(section pictures page | wc -c) -lt 250000 ]]
    assert_equal "$(grep -o "data-bars='[^']*" page | cut -d"'" -f2 | tr ' ' '\n' |
        awk -F, 'NF { count += NF > 3 ? $4 : 1; ns += NF > 3 ? $5 : $2 } END { print count, ns }')" \
        "60000 4200000"
}

@test "in a browser, a picture zooms, a table filters, and names stay text" {
    need_command chromium
    local name="</li></script><img src=x onerror='document.title=1'>"
    steps :{10..22}0 | jq -c --arg name "$name" 'select(.name == "op7").name = $name' | prof-html >page
    browse page "(() => {
        const picture = document.querySelector('.picture'), canvas = picture.querySelector('canvas');
        const range = () => picture.querySelector('output').value, box = canvas.getBoundingClientRect();
        const point = (type, place) => canvas.dispatchEvent(new MouseEvent(type, {bubbles: true,
            clientX: box.left + 170 + place * (box.width - 170), clientY: box.top + 30}));
        const answers = [range()], before = canvas.toDataURL();
        point('mousemove', 0.25);
        answers.push(picture.querySelector('.tip').textContent.split('\n')[0].length);
        picture.querySelector('button').click();
        answers.push(range(), canvas.toDataURL() != before);
        point('mousedown', 0.5), point('mouseup', 1);
        answers.push(Math.round(parseFloat(range())));
        const filter = document.querySelector('#ops .filter');
        filter.value = 'OP1', filter.dispatchEvent(new Event('input'));
        answers.push([...document.querySelectorAll('#ops tbody tr')].filter(row => row.offsetHeight).length);
        return [...answers, document.images.length].join('|');
    })()" >answer
    assert_equal "$(<answer)" "160 µs from 0 ns|${#name}|80 µs from 40 µs|true|40|5|0"
}

@test "in a browser, a job with awkward names gives no message, and an error would" {
    need_command chromium
    prof-synth --ranks 2 --torch 2025 --stacks --memory --awkward-names --steps 3 --layers 1 -o job >/dev/null
    prof-html job >page
    echo '<script>console.error("planted")</script>' >>page
    browse page "document.querySelectorAll('canvas').length + ' ' + document.images.length" >answer
    assert_equal "$(grep -v planted answer)" "2 0"
    grep -q planted answer
}

@test "a slower capture without ops does not hide the picture of a later one" {
    {
        echo '{"kind":"capture","name":"summary","rank":0}'
        steps :90 | grep -v task
        echo '{"kind":"capture","name":"full","rank":1}'
        steps :20
    } | prof-html >page
    assert_contains "$(section pictures page)" "The only step: 20.00 µs"
}
