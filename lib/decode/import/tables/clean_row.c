#include "decode/import/tables/clean_row.h"

#include "base/memory.h"

enum { VECTOR_SIZE = 16, BLOCK_SIZE = 64 };

typedef signed char chars __attribute__((vector_size(VECTOR_SIZE)));
typedef uint64_t words __attribute__((vector_size(VECTOR_SIZE)));

/* Takes bytes that are 0 or 0xFF, and returns a bit for each. */
static uint64_t bits_of(uint64_t word)
{
    return (word & 0x8040201008040201U) * 0x0101010101010101U >> 56;
}

/*
 * Copies a block. Returns a bit for each separator, and for each byte that may need more than a
 * copy: line ends, quotes, what cell_trim() looks for, and bytes that are not ASCII.
 */
static uint64_t copy_block(char *to, const char *from, signed char separator)
{
    uint64_t marks = 0;
    FULLY_UNROLLED
    for (size_t at = 0; at < BLOCK_SIZE; at += VECTOR_SIZE) {
        chars c;
        memcpy(&c, from + at, sizeof c);
        memcpy(to + at, &c, sizeof c);
        const words found = (words)((c == separator) | (c <= '\'') | (c == '='));
        marks |= (bits_of(found[0]) | bits_of(found[1]) << 8) << at;
    }
    return marks;
}

/* Removes the outer quotes, and one of each pair inside. Returns the new end, or null. */
static char *unquote(char *start, const char *end)
{
    if (*start != '"' || *--end != '"')
        return NULL;
    char *to = start;
    for (const char *from = start + 1; from < end; from++) {
        if (*from == '"' && (++from == end || *from != '"'))
            return NULL;
        *to++ = *from;
    }
    return to;
}

/* Returns the size that the cell has if N/A counts as text. */
ALWAYS_INLINE size_t set_cell(struct cell *cell, char *room, struct cell text)
{
    *cell = (struct cell){text.bytes, cell_means_absent(text) ? 0 : text.size};
    room[(size_t)(text.bytes - room) + cell->size] = '\0';
    return text.size;
}

size_t clean_row_split(struct row_form form, const char *bytes, size_t size, char *room,
                       struct cell cells[CSV_COLUMNS_MAX])
{
    const char separator = form.separator;
    struct cell *cell = cells;
    char *start = room;
    size_t sizes = 0, quotes = 0; /* the quotes of this cell so far */
    bool is_plain = true;         /* and whether it has no marks */
    /* One more byte is there, to tell CR from CRLF. */
    size = MIN(size, CLEAN_ROW_MAX + 1);
    for (size_t block = 0; block + BLOCK_SIZE < size; block += BLOCK_SIZE) {
        if (cell + BLOCK_SIZE > cells + CSV_COLUMNS_MAX)
            return 0;
        char *const copy = room + block;
        for (uint64_t marks = copy_block(copy, bytes + block, (signed char)separator); marks;
             marks &= marks - 1) {
            char *const mark = copy + (unsigned)__builtin_ctzll(marks), *end = mark;
            const char c = *mark;
            if (!RARELY(c != separator || !is_plain)) {
                sizes |= set_cell(cell++, room, (struct cell){start, (size_t)(mark - start)});
                start = mark + 1;
                continue;
            }
            const bool is_line_end = c == '\n' || c == '\r';
            if ((signed char)c <= 0 || (is_line_end && quotes % 2))
                return 0;
            if ((c != separator && !is_line_end) || quotes % 2) {
                quotes += c == '"';
                is_plain = false;
                continue;
            }
            if (quotes && !(end = unquote(start, mark)))
                return 0;
            const size_t length = (size_t)(end - start);
            sizes |= set_cell(cell++, room,
                              is_plain ? (struct cell){start, length} : cell_trim(start, length));
            start = mark + 1;
            quotes = 0;
            is_plain = true;
            if (is_line_end) {
                const size_t end_at = (size_t)(start - room);
                const bool is_clean = sizes && cell == cells + form.column_count;
                return is_clean ? end_at + (c == '\r' && bytes[end_at] == '\n') : 0;
            }
        }
    }
    return 0;
}
