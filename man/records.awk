# Copies a page, with the table of kinds as mdoc in place of the line @KINDS@.
# -v kinds=FILE is the table, and -v root=DIR is where its #include lines start from.

BEGIN {
    type_name["INT"] = "integer"
    type_name["REAL"] = "real"
    type_name["STRING"] = "string"
    type_name["BOOL"] = "boolean"
    # One string literal, or several side by side.
    literal = "\"([^\"\\\\]|\\\\.)*\""
}

# Prints the string literals of a declaration as running text, a sentence a line.
function put_meaning(declaration,    text) {
    while (match(declaration, literal)) {
        text = text substr(declaration, RSTART + 1, RLENGTH - 2)
        declaration = substr(declaration, RSTART + RLENGTH)
    }
    gsub(/\\"/, "\"", text)
    gsub(/\\\\/, "\\(rs", text)
    gsub(/\. /, ".\n", text)
    print (text ~ /^[.']/ ? "\\&" : "") text
}

function put_declaration(declaration,    word) {
    split(declaration, word, /[(, ]+/)
    if (word[1] == "KIND") {
        print ".Ss " word[2]
        put_meaning(declaration)
        if (declaration ~ /KIND_IS_RAW/)
            print "Raw: prof-hwts consumes it."
        print ".Pp\n.Bl -tag -width 26n -compact"
    } else if (word[1] in type_name) {
        print ".It Li \\&" word[2] " Pq " type_name[word[1]]
        put_meaning(declaration)
    } else if (word[1] == "END") {
        print ".El"
    } else {
        print "records.awk: cannot read: " declaration | "cat >&2"
        exit 1
    }
}

function put_table(path,    line, part, pending, in_comment) {
    while ((getline line < path) > 0) {
        if (in_comment || line ~ /^ *\/\*/) {
            in_comment = line !~ /\*\//
        } else if (line ~ /^#include/) {
            split(line, part, "\"")
            put_table(root "/" part[2])
        } else if (line !~ /^#/) {
            sub(/ *\/\*[^"]*\*\/ *$/, "", line)
            pending = pending line
            if (pending ~ /^END|" *\) *$/) {
                put_declaration(pending)
                pending = ""
            }
        }
    }
    close(path)
}

$0 == "@KINDS@" { put_table(kinds); next }
{ print }
