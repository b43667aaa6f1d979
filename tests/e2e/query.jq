# Prints the paths at which $ours differs from the input, msprof's answer. Sentences are not
# compared; links come in any order; and msprof divides by -1 where no bandwidth is nominal.
def plain:
    walk(if type == "object" and has("link_info") then .link_info |= sort_by(.["Src Rank", "Dst Rank"]) else . end
        | if type == "object" and (.["Bandwidth(Utilization)"] // 0) < 0 then .["Bandwidth(Utilization)"] = 0 else . end);
def is_sentence: any(.[]; type == "string" and test("Suggestion|^Time Ratio"));
# Ranks 2 and 3 are on a second host, whose stamps msprof converts with the first one's clock.
def is_misdated: .[-1] == "Start Timestamp(us)" and (.[1] == "2" or .[1] == "3");
def leaves: [paths(scalars) | select(is_sentence or is_misdated | not)];
def near($a; $b):
    if ($a | type) == "number" and ($b | type) == "number"
    then ($a - $b | fabs) <= (if $a > 1e15 then 1 elif $a > 1e9 then 0.05 else 0.0002 + $a / 1e4 + $slack end)
    else $a == $b end;

plain as $theirs | ($ours[0] | plain) as $mine
| ($theirs | leaves) + ($mine | leaves) | unique[] as $path
| select(near($theirs | getpath($path); $mine | getpath($path)) | not)
| [$path, ($theirs, $mine | getpath($path))]
