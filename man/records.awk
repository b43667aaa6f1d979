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

# Returns the string literals of a declaration, joined.
function meaning_in(declaration,    text) {
    while (match(declaration, literal)) {
        text = text substr(declaration, RSTART + 1, RLENGTH - 2)
        declaration = substr(declaration, RSTART + RLENGTH)
    }
    return text
}

# Replaces a leading "as in a task" with what a task says about that field, so each entry reads alone.
function meaning_of(kind, field,    text, word, words) {
    text = meanings[kind, field]
    if (!match(text, /^as in (an? |the )?[a-z0-9_]+/))
        return text
    words = split(substr(text, 1, RLENGTH), word, " ")
    text = substr(text, RLENGTH + 1)
    if (!((word[words], field) in meanings))
        fail(kind "." field " refers to " word[words] ", which has no such field")
    return meaning_of(word[words], field) text
}

function fail(message) {
    print "records.awk: " message | "cat >&2"
    exit 1
}

# Prints running text, a sentence a line.
function put_text(text) {
    gsub(/\\"/, "\"", text)
    gsub(/\\\\/, "\\(rs", text)
    gsub(/\. /, ".\n", text)
    print (text ~ /^[.']/ ? "\\&" : "") text
}

function keep_declaration(declaration,    word) {
    declarations[++count] = declaration
    split(declaration, word, /[(, ]+/)
    if (word[1] == "KIND")
        kind = word[2]
    else
        meanings[kind, word[2]] = meaning_in(declaration)
}

function put_declaration(declaration,    word, text) {
    split(declaration, word, /[(, ]+/)
    if (word[1] == "KIND") {
        kind = word[2]
        print ".Ss " kind
        put_text(meaning_in(declaration))
        if (declaration ~ /KIND_IS_RAW/)
            print "You see this kind only between prof-decode and prof-hwts."
        print ".Pp\n.Bl -tag -width 26n -compact"
    } else if (word[1] in type_name) {
        print ".It Li \\&" word[2] " Pq " type_name[word[1]]
        text = meaning_of(kind, word[2])
        put_text((word[1] == "BOOL" && text !~ /^true / ? "true if " : "") text)
    } else if (word[1] == "END") {
        print ".El"
    } else {
        fail("cannot read: " declaration)
    }
}

function read_table(path,    line, part, pending, in_comment) {
    while ((getline line < path) > 0) {
        if (in_comment || line ~ /^ *\/\*/) {
            in_comment = line !~ /\*\//
        } else if (line ~ /^#include/) {
            split(line, part, "\"")
            read_table(root "/" part[2])
        } else if (line !~ /^#/) {
            sub(/ *\/\*[^"]*\*\/ *$/, "", line)
            pending = pending line
            if (pending ~ /^END|" *\) *$/) {
                keep_declaration(pending)
                pending = ""
            }
        }
    }
    close(path)
}

$0 == "@KINDS@" {
    read_table(kinds)
    for (i = 1; i <= count; i++)
        put_declaration(declarations[i])
    next
}
{ print }
