# Holds a stream against prof-synth's truth, and prints what differs: nothing if all is well.
#   jq -nr --slurpfile truth TRUTH -f truth.jq STREAM
# The stream may have more kinds and fields than the truth, but no more records of a kind.

def key:
    if .kind == "task" then [.device, .stream, .batch, .task, .context, .start_ns]
    elif .kind == "call" then [.thread, .start_ns]
    elif .kind == "iteration" then [.device, .model, .iteration]
    elif .kind == "l2_cache" then [.device, .stream, .task, .requests]
    else [] end;

# The cores' times are rounded to ns, and other metrics are doubles; all else must be equal.
def agrees($field; $expected):
    . == $expected or (type == "number" and ($expected | type == "number" and . != floor)
        and (. - $expected | fabs)
            <= if $field | endswith("_time_ns") then 1 else 1e-9 * $expected end);

def differences($kind; $expected; $actual):
    if ($expected | length) != ($actual | length) then
        "\($kind): \($actual | length) records, expected \($expected | length)"
    else
        range($expected | length) as $i
        | $expected[$i] | key as $key | to_entries[]
        | . as {key: $field, value: $value}
        | $actual[$i][$field] | select(agrees($field; $value) | not)
        | "\($kind) \($key): \($field) is \(tojson), expected \($value | tojson)"
    end;

def of_kind($kind): map(select(.kind == $kind)) | sort_by(key);

[inputs] as $stream
| if any($truth[]; .kind == "task") | not then "the truth has no tasks" else
    limit(20; ("capture", "call", "task", "iteration", "l2_cache", "join") as $kind
        | differences($kind; $truth | of_kind($kind); $stream | of_kind($kind)))
  end
