# Holds every task of a damaged capture against prof-synth's truth. Prints what is wrong, then
# how many tasks have their true name.
#   jq -nr --slurpfile truth TRUTH -f salvage.jq STREAM
# A task may be missing and may lack fields, but it must not say anything false.

def id: "\(.device) \(.task)";

# Without its launch a task goes by the device's type; without its node, by the kernel or the
# runtime's type; without its line in a dictionary, by a number.
def is_fallback($true):
    .launch_ns == null or .name == .runtime_type or .name == $true.op_type
    or (.name | test("^[0-9]+$"));

# A MIX kernel that lost its subtask is left with the task around it.
def ran_as($true):
    (.start_ns == $true.start_ns and .duration_ns == $true.duration_ns)
    or (.context == null and $true.context != null and ($true.start_ns - .start_ns | fabs) < 500
        and (.duration_ns - $true.duration_ns | fabs) < 900);

($truth | map(select(.kind == "task")) | group_by(id) | INDEX(.[0] | id)) as $runs
| [inputs | select(.kind == "task") | . as $task
    | ($runs[id] // [] | map(. as $true | select($task | ran_as($true)))[0]) as $true
    | "\(id) at \(.start_ns)" as $where
    | if $true == null then "\($where): no such task ran for \(.duration_ns) ns"
      elif .stream != $true.stream and .stream != 65535 then "\($where): is on another stream"
      elif .launch_ns and .launch_ns != $true.launch_ns then "\($where): has another's launch"
      elif .name == $true.name and .launch_ns then true
      elif is_fallback($true) then false
      else "\($where): is called \(.name), not \($true.name)" end]
| (map(strings)[:5][]), (map(select(. == true)) | length)
