// Usage: node perfetto.js UI-FOLDER TRACE SQL
// Loads the trace in the trace processor of Perfetto's web UI, and prints the query's text cells.
'use strict';
const fs = require('fs');
const path = require('path');
const [folder, trace, sql] = process.argv.slice(2);

// From Perfetto's trace_processor.proto.
const STREAM = {message: 1};
const RPC = {sequence: 1, method: 2, bytes: 101, query: 103, appended: 201, answer: 203};
const METHOD = {append: 1, finish: 2, query: 3};
const RESULT = {error: 2, batch: 3, strings: 5};

function varint(number) {
    const rest = Math.floor(number / 128);
    return rest ? [128 + number % 128, ...varint(rest)] : [number];
}

function field(tag, value) {
    if (typeof value === 'number')
        return Buffer.from([...varint(8 * tag), ...varint(value)]);
    return Buffer.concat([Buffer.from([...varint(8 * tag + 2), ...varint(value.length)]), value]);
}

// The contents of the fields at that path of tags.
function* select(message, tag, ...below) {
    let at = 0;
    const next = () => message[at] < 128 ? message[at++] : message[at++] - 128 + 128 * next();
    while (at < message.length) {
        const [key, size] = [next(), next()];
        if (key % 8 !== 2)
            continue;
        const contents = message.subarray(at, at += size);
        if (key >> 3 === tag)
            yield* below.length ? select(contents, ...below) : [contents];
    }
}

// The engine expects to be a web worker.
function loadEngine() {
    const read = name => fs.readFileSync(path.join(folder, name));
    class LocalFile {
        open() {}
        send() { this.response = read('trace_processor.wasm'); }
    }
    const worker = {location: {href: ''}};
    const scope = {self: worker, importScripts() {}, XMLHttpRequest: LocalFile, process: undefined,
                   console: {...console, warn() {}}};
    new Function(...Object.keys(scope), read('engine_bundle.js'))(...Object.values(scope));
    return worker;
}

function run(worker) {
    let replies = [];
    let sequence = 0;
    const port = {postMessage: bytes => replies.push(Buffer.from(bytes))};
    worker.onmessage({data: port});

    function call(method, resultTag, ...fields) {
        replies = [];
        const header = [field(RPC.sequence, sequence++), field(RPC.method, method)];
        port.onmessage({data: field(STREAM.message, Buffer.concat([...header, ...fields]))});
        const results = [...select(Buffer.concat(replies), STREAM.message, resultTag)];
        for (const error of results.flatMap(result => [...select(result, RESULT.error)]))
            throw new Error(error);
        return results;
    }

    const bytes = fs.readFileSync(trace);
    for (let at = 0; at < bytes.length; at += 1 << 20)
        call(METHOD.append, RPC.appended, field(RPC.bytes, bytes.subarray(at, at + (1 << 20))));
    call(METHOD.finish, 0);
    for (const result of call(METHOD.query, RPC.answer, field(RPC.query, field(1, Buffer.from(sql))))) {
        for (const cells of select(result, RESULT.batch, RESULT.strings))
            process.stdout.write(String(cells).replaceAll('\0', '\n'));
    }
}

setImmediate(run, loadEngine());
