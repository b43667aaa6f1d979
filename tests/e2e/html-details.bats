# The sections of prof-html that only some inputs have.
load helpers
load html

# words ID: the text of that section of the file "page", with single spaces.
words() {
    sed -n "/<section id='$1'/,/<\/section>/p" page |
        sed 's/<wbr>//g; s/<[^>]*>/ /g; s/  */ /g; s/^ //; s/ $//'
}

# shows ID TEXT
shows() {
    assert_contains "$(words "$1")" "$2"
}

# lacks ID
lacks() {
    assert_equal "$(grep -c "<section id='$1'" page)" 0
}

# task NAME DURATION [FIELDS]
task() {
    echo "{\"kind\":\"task\",\"name\":\"$1\",\"start_ns\":0,\"duration_ns\":$2${3:+,$3}}"
}

@test "a kernel shows its shapes, blocks, spread, and pipe ratios weighted by time" {
    {
        task mm 1000 '"input_shapes":"8,4096;4096,64","blocks":20,"aic_mac_ratio":0.2,"aic_mte2_ratio":0.9'
        task mm 3000 '"input_shapes":"8,4096;4096,64","blocks":24,"aic_mac_ratio":0.6,"aic_mte2_ratio":0.9'
        task mm 1000 '"input_shapes":"1,2"'
        task copy 9000 '"is_op":false'
    } | prof-html >page
    shows kernels 'mm 8,4096;4096,64 80.0% 2 2.00 µs 50.0% 1.00 µs to 3.00 µs 20 to 24 aic_mte2 90.0% aic_mac 50.0%'
    shows kernels 'mm 1,2 20.0% 1 1.00 µs'
    grep -qF '8,<wbr>4096;<wbr>4096,<wbr>64' page
    for id in variants changes waits stages categories roofline memory; do lacks $id; done
}

@test "the top kernel is exact among more names than memory holds" {
    awk 'BEGIN { for (i = 0; i < 30000; i++)
        printf "{\"kind\":\"task\",\"name\":\"k%d\",\"duration_ns\":%d}\n", i % 10 ? i : 0, i % 10 ? 1000 : 3 }' |
        prof-html >page
    shows kernels 'top 50 of 27,001 compute kernels'
    assert_equal "$(words kernels | grep -c '^k0 .* 3,000 3 ns')" 1
}

@test "categories, layers and the flame graph add up the same tasks" {
    {
        task a 3000 '"category":"matmul","base_type":"MatMul","layer":0'
        task a 4000 '"category":"matmul","base_type":"MatMul","layer":1'
        task b 1000 '"category":"norm","base_type":"RmsNorm","layer":1'
        task b 2000 '"category":"norm","base_type":"RmsNorm"'
    } | prof-html >page
    shows categories 'matmul 70.0% 7.00 µs 2 3.50 µs'
    shows categories 'Layer 1: 5.00 µs'
    shows categories '2.00 µs is outside these layers'
    shows flame 'RmsNorm: 3.00 µs, 30.0%'
    grep -qF "RmsNorm: 3.00 µs, 30.0%</title><rect x='756.0' y='38.0'" page
}

@test "in a browser, a frame of the flame graph zooms in, and there are two ways back" {
    need_command chromium
    local name="<img src=x>: a"
    {
        task big 98000 '"category":"matmul","base_type":"MatMul"'
        task "$name" 500 '"category":"norm","base_type":"LayerNorm"'
        task b 1500 '"category":"norm","base_type":"RmsNorm"'
    } | sed "s/LayerNorm/$name/" | prof-html >page
    browse page "(() => {
        const frames = [...document.querySelectorAll('#flame g')], back = document.querySelector('#flame button');
        const frame = name => frames.find(g => g.firstChild.textContent.startsWith(name + ':'));
        const click = name => frame(name).dispatchEvent(new MouseEvent('click'));
        const state = () => [...['matmul', 'norm', '$name'].map(name => frame(name).style.display ||
            Math.round(frame(name).querySelector('rect').getBBox().width + 0.6)),
            frame('$name').querySelector('text').textContent == '$name', back.disabled].join(' ');
        const answers = [state()];
        for (const act of [() => click('$name'), () => click('norm'), () => back.click()])
            act(), answers.push(state());
        return [...answers, document.images.length].join('|');
    })()" >answer
    local all='1058 22 5 false true'
    assert_equal "$(<answer)" "$all|none 1080 1080 true false|none 1080 270 true false|$all|0"
}

@test "the roofline places kernels on logarithmic axes" {
    local peaks='"peak_tflops":200,"peak_gbps":1000'
    {
        task mm 1000 "\"flops\":100000000,\"moved_bytes\":100000,\"bound\":\"compute\",\"peak_share\":0.5,$peaks"
        task add 1000 "\"flops\":100000,\"moved_bytes\":100000,\"bound\":\"memory\",\"peak_share\":0.1,$peaks"
    } | prof-html >page
    shows roofline '100 TFLOPS, 1000 operations per byte, 50.0% of the peak'
    shows roofline '200 TFLOPS, 1000 GB/s'
    grep -qF "<circle cx='812.5' cy='104.0'" page
    shows kernels '50.0% compute'
}

@test "a job of 1,024 ranks keeps its one long wait, and its stages" {
    awk 'BEGIN { for (r = 0; r < 1024; r++) {
        printf "{\"kind\":\"capture\",\"rank\":%d,\"pipeline_stage\":%d}\n", r, r / 512
        printf "{\"kind\":\"breakdown\",\"iteration\":1,\"compute_ns\":%d,\"exposed_comm_ns\":2000,\"idle_ns\":1000}\n",
            r == 700 ? 8120 : 3000
        for (p = r % 32; p < 1024; p += 32) for (s = 0; s < 2; s++)
            printf "{\"kind\":\"comm_wait\",\"scope\":\"%s\",\"peer\":%d,\"blocking_ns\":9000,\"exposed_ns\":%d}\n",
                s ? "run" : "iteration", p, r == 28 && p == 700 ? 8000 : 1000
    } }' | prof-html >page
    shows waits 'Rank 28 waits for rank 700: 8.00 µs exposed'
    shows waits '28 rank 700 8.00 µs 9.00 µs'
    shows waits '32 rank 700 39.00 µs 288.0 µs'
    shows stages '1 512 3.01 µs 2.00 µs 1.00 µs 8.12 µs rank 700'
    lacks variants
    (($(wc -c <page) < 1000000))
}

@test "a sweep is shown by label, and compared within the other labels" {
    for run in 'old 1 2000' 'new 1 1000' 'old 32 9000' 'new 32 3000'; do
        read -r variant batch ns <<<"$run"
        echo "{\"kind\":\"capture\",\"labels\":\"variant,batch\",\"label.variant\":\"$variant\",\"label.batch\":$batch}"
        task add "$ns"
    done | prof-html >page
    shows variants 'old 1 1 2.00 µs 2.00× 1 add'
    shows variants 'old 32 1 9.00 µs 3.00× 1 add'
    shows kernels 'add variant=new batch=32 20.0% 1 3.00 µs'
    shows ops 'These are sums over separate runs'
    assert_equal "$(words ops | grep -o 'Name Share.*Calls.*\|^add .*')" $'Name Share Total Calls\nadd 100.0% 15.00 µs 4'
}

@test "the time budget of a sweep names its bars by variant" {
    for path in runs/old/PROF_1 runs/new/PROF_2; do
        echo "{\"kind\":\"capture\",\"name\":\"${path##*/}\",\"path\":\"$path\"}"
        task add 1000
    done | prof-overlap | prof-advise | prof-html >page
    shows budget 'old 1.00 µs'
    shows budget 'new 1.00 µs'
}

@test "without labels, a repeated rank or device is another run" {
    for run in 'a/0 0 1000' 'a/1 1 3000' 'b/0 0 4000' 'b/1 1 4000'; do
        read -r path rank ns <<<"$run"
        echo "{\"kind\":\"capture\",\"path\":\"runs/$path\",\"rank\":$rank,\"origin\":\"$((16#${path%/*} * 1000 + rank))\"}"
        task add "$ns"
    done | prof-html >page
    shows variants 'a 2 2.00 µs 1.00×'
    shows variants 'b 2 4.00 µs 2.00×'
    assert_equal "$(grep -c runs/ page)" 0
    for path in x y; do
        echo "{\"kind\":\"capture\",\"path\":\"$path\"}"
        task add 1000
    done | prof-html >page
    shows variants 'These are 2 separate runs'
}

@test "prof-diff's records show before and after" {
    { task mm 10000 && task old 2000; } >a
    { task mm 30000 && task new 1000; } >b
    prof-diff a b | prof-html >page 2>errors
    shows changes 'op_time whole run slower 12.00 µs 31.00 µs +19.00 µs'
    shows changes 'mm slower 10.00 µs 30.00 µs +20.00 µs 200.0%'
    shows changes 'old removed 2.00 µs -2.00 µs'
    [ ! -s errors ]
}

@test "memory is that of the highest device, and a short peak is drawn" {
    for device in 0 1; do
        for event in '0 1024' "500000 $((4096 << device))" '500001 2048' '1000000 1024'; do
            echo "{\"kind\":\"torch_memory\",\"device\":$device,\"start_ns\":${event% *},\"allocated_bytes\":${event#* },\"reserved_bytes\":16384}"
        done
        echo "{\"kind\":\"memory_peak\",\"device\":$device,\"is_highest\":true,\"peak_ns\":500000,\"allocated_bytes\":$((4096 << device))}"
        for op in mm mm mm add; do
            echo "{\"kind\":\"live_block\",\"device\":$device,\"op\":\"$op\",\"size_bytes\":$((1024 << device))}"
        done
    done | prof-html >page
    shows memory 'on NPU 1. It is the highest of 2 devices.'
    shows memory 'mm 75.0% 6.00 KiB 3'
    # 8, then 2 of 16 KiB, on an axis from y=180 to y=20
    grep -q "class='s0' d='M100.0 180.0V170.0.*V100.0H[0-9.]*V160.0H" page
}

@test "names stay text in every section" {
    local name='<i>{x}&'
    {
        task "$name" 1000 "\"input_shapes\":\"$name\",\"category\":\"$name\",\"flops\":5,\"moved_bytes\":5"
        task b 1000 '"category":"norm","flops":5,"moved_bytes":1'
        echo "{\"kind\":\"change\",\"scope\":\"op\",\"name\":\"$name\"}"
        echo "{\"kind\":\"comm_wait\",\"scope\":\"run\",\"group\":\"$name\",\"dst\":1,\"blocking_ns\":1}"
        echo "{\"kind\":\"memory_peak\",\"is_highest\":true,\"allocated_bytes\":1,\"op\":\"$name\"}"
    } | prof-html >page
    for id in kernels categories flame roofline changes waits memory; do
        shows $id '&#60;i&#62;{x}&#38;'
    done
    for value in "$name" b; do
        echo "{\"kind\":\"capture\",\"labels\":\"$name\",\"label.$name\":\"$value\"}"
    done | prof-html >>page
    shows variants '&#60;i&#62;{x}&#38;'
    assert_equal "$(grep -cF "$name" page)" 0
}

@test "the findings of separate runs are not merged, and name their run" {
    for path in old new; do
        echo "{\"kind\":\"capture\",\"path\":\"$path\"}"
        task gather 9000000 '"device":0,"op_type":"Gather","task_type":"AI_CPU"'
    done | prof-overlap | prof-advise | prof-html >page
    shows advice 'old: On device 0'
    shows advice 'new: On device 0'
    assert_equal "$(grep -c 'worst of' page)" 0
}
