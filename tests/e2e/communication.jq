# Holds our communication.json against the PyTorch profiler's, and prints what differs.
# Theirs is nested by step, names the total otherwise, and has Elapse over all planes: span_ns.

def by_name: with_entries(.key |= (sub("@.*"; "") | sub("^Total.*"; "total")));

def over_all_planes($name):
    first($records[] | select(.kind == "comm_time" and (.name // "total") == $name)) as $time
    | .["Communication Time Info"] |= (.["Elapse Time(ms)"] = $time.span_ns / 1e6
        | .["Idle Time(ms)"] += ($time.span_ns - $time.elapsed_ns) / 1e6);

# Sizes are keys, and theirs carry the noise of sums in binary.
def leaves:
    [paths(numbers) as $path
        | {key: ($path | map(tostring | sub("(?<size>^[0-9]+\\.[0-9]{6}).*"; .size)) | join("/")),
           value: getpath($path)}]
    | from_entries;

($theirs[0][].collective | by_name) as $want
| ($ours[0] | by_name | with_entries(.key as $name | .value |= over_all_planes($name)) | leaves) as $got
| [$want | leaves | to_entries[]
    | (if .key | contains("Timestamp") then 0.3 else 0.0002 end) as $margin
    | select(($got[.key] // infinite) - .value | fabs > $margin)
    | "\(.key): \($got[.key]), expected \(.value)"]
| .[], "\($want | length) operators, \(length) differences"
