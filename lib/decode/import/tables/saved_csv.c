#include "decode/import/tables/saved_csv.h"

#include <csv.h>
#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/io/encoding.h"
#include "base/memory.h"
#include "decode/import/tables/split_ahead.h"

enum { PEEK_SIZE = 64 << 10, CELL_MAX = TEXT_MAX / 8, PIECE_SIZE = 16 << 10 };

/* A thread pays only for a long run of clean rows. */
enum { ROWS_BEFORE_THREAD = 4096 };

struct header_place {
    size_t offset;
    int64_t line;
    char separator;
};

struct parsing {
    const struct saved_csv_reader *reader;
    struct saved_csv csv;
    struct node_reader *file; /* behind the input, or null if that is recoded */
    struct buffer bytes;      /* of the row's cells, one after another */
    struct cell cells[CSV_COLUMNS_MAX];
    size_t count, filled; /* cells of the row; and up to the last that is not empty */
    size_t column_count;  /* 0 before the header */
    const struct text *last_heading;
    int last_end;
    bool is_overlong, has_reported_encoding, is_between_rows;
    char clean_bytes[CLEAN_ROW_MAX];
};

void heading_key(const char *bytes, size_t size, struct buffer *key)
{
    for (size_t i = 0; i < size; i++) {
        const unsigned char c = (unsigned char)bytes[i];
        if (isalnum(c))
            buffer_add_char(key, (char)tolower(c));
        else if (c == 0xB5 || (c == 0xBC && i && bytes[i - 1] == '\xCE')) /* micro, and mu */
            buffer_add_char(key, 'u');
    }
}

/* The separator that the line has most of, if it has enough for a table; else 0. */
static char separator_of(const char *line, size_t size)
{
    char best = 0;
    size_t most = 1;
    for (const char *separator = ",;\t|"; *separator; separator++) {
        size_t count = 0;
        for (size_t i = 0; i < size; i++)
            count += line[i] == *separator;
        if (count > most) {
            most = count;
            best = *separator;
        }
    }
    return best;
}

/* Its separator is 0 if there is none. */
static struct header_place find_header(struct input *input, const char *sign)
{
    struct buffer text = {0}, key = {0};
    peek_text(input, PEEK_SIZE, &text);
    const char *const start = buffer_string(&text);
    const char first = start[strspn(start, " \t\r\n")];
    const bool is_json = (first == '{' || first == '[') && strstr(start, "\":");
    struct header_place place = {.line = 1};
    for (const char *line = start; *line && !is_json; place.line++) {
        const size_t size = strcspn(line, "\r\n");
        key.size = 0;
        heading_key(line, size, &key);
        place.offset = (size_t)(line - start);
        if (strstr(buffer_string(&key), sign) && (place.separator = separator_of(line, size)))
            break;
        line += size + (line[size] == '\r' && line[size + 1] == '\n') + (line[size] != '\0');
    }
    buffer_free(&text);
    buffer_free(&key);
    return place;
}

bool saved_csv_has_header(struct input *input, const char *header_sign)
{
    return find_header(input, header_sign).separator != 0;
}

bool saved_csv_is_null(struct cell cell)
{
    static const char *const words[] = {"nan", "na", "null", "none", "-", "inf"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(cell.bytes, words[i]) == 0)
            return true;
    }
    return false;
}

static void add_cell(void *bytes, size_t size, void *context)
{
    struct parsing *const parsing = context;
    const struct cell cell = cell_trim(bytes, size);
    parsing->count++;
    if (cell.size)
        parsing->filled = parsing->count;
    parsing->is_overlong |= size > CELL_MAX || parsing->bytes.size > TEXT_MAX;
    if (parsing->count > CSV_COLUMNS_MAX || parsing->is_overlong)
        return;
    const size_t before = parsing->bytes.size;
    const char *const encoding = recode_legacy(cell.bytes, cell.size, &parsing->bytes);
    if (!encoding && !cell_means_absent(cell))
        buffer_add(&parsing->bytes, cell.bytes, cell.size);
    parsing->cells[parsing->count - 1].size = parsing->bytes.size - before;
    buffer_add_char(&parsing->bytes, '\0');
    if (encoding && !parsing->has_reported_encoding) {
        parsing->has_reported_encoding = true;
        decoder_note(parsing->csv.decoder, "encoding", IN_FILE(parsing->csv.path),
                     "line %" PRId64 ": is not UTF-8; reading it as %s", parsing->csv.line,
                     encoding);
    }
}

/* Points the cells at their bytes, and pads the row with empty ones. */
static void settle_cells(struct parsing *parsing, size_t wanted)
{
    const char *bytes = parsing->bytes.bytes;
    for (size_t i = 0; i < wanted; i++) {
        if (i >= parsing->count) {
            parsing->cells[i] = (struct cell){"", 0};
            continue;
        }
        parsing->cells[i].bytes = bytes;
        bytes += parsing->cells[i].size + 1;
    }
}

static void lose_row(struct parsing *parsing, const char *why)
{
    decoder_damage(parsing->csv.decoder, "bad_row", IN_FILE(parsing->csv.path),
                   "line %" PRId64 ": %s; the row is skipped", parsing->csv.line, why);
}

static void take_header(struct parsing *parsing)
{
    if (parsing->is_overlong || parsing->filled > CSV_COLUMNS_MAX) {
        decoder_refuse(parsing->csv.decoder, "%s: the header is over the limit of %d columns",
                       parsing->csv.path, CSV_COLUMNS_MAX);
        return;
    }
    settle_cells(parsing, parsing->column_count = parsing->filled);
    parsing->last_heading = text_of(parsing->cells[parsing->filled - 1].bytes);
    parsing->reader->header(parsing->reader->state, &parsing->csv, parsing->cells, parsing->filled);
}

static void give_row(struct parsing *parsing, const struct cell *cells)
{
    /* Parts that were joined with cat repeat the header. */
    const struct cell last = cells[parsing->column_count - 1];
    if (last.size != parsing->last_heading->size || !text_is(parsing->last_heading, last.bytes))
        parsing->reader->row(parsing->reader->state, &parsing->csv, cells);
}

static void take_row(struct parsing *parsing, bool has_line_end)
{
    const size_t columns = parsing->column_count;
    if (parsing->is_overlong) {
        lose_row(parsing, "a cell is over the limit of 128 KiB; a quote may be missing");
    } else if (parsing->filled > columns) {
        lose_row(parsing, "has more cells than the header");
    } else if (parsing->count < columns && !has_line_end) {
        lose_row(parsing, "the file ends inside this row; it was cut short");
    } else {
        settle_cells(parsing, columns);
        give_row(parsing, parsing->cells);
    }
}

static void end_row(int end, void *context)
{
    struct parsing *const parsing = context;
    if (parsing->filled && !parsing->csv.decoder->refusal) {
        if (parsing->column_count)
            take_row(parsing, end >= 0);
        else
            take_header(parsing);
    }
    parsing->csv.line += parsing->count || end != '\n' || parsing->last_end != '\r';
    parsing->last_end = end;
    parsing->count = parsing->filled = parsing->bytes.size = 0;
    parsing->is_overlong = false;
    parsing->is_between_rows = true;
}

static void take_clean_row(struct parsing *parsing, const struct cell *cells)
{
    give_row(parsing, cells);
    parsing->last_end = '\n';
    parsing->csv.line++;
}

static void take_rows_split_ahead(struct parsing *parsing, struct row_form form,
                                  struct input *input)
{
    struct node_reader *const file = parsing->file;
    file->offset -= (int64_t)input_available(input);
    input_consume(input, input_available(input));
    struct split_ahead *const ahead = split_ahead_start(file, form);
    if (!ahead)
        return;
    for (const struct cell *cells;
         !parsing->csv.decoder->refusal && (cells = split_ahead_next(ahead));)
        take_clean_row(parsing, cells);
    file->offset = split_ahead_finish(ahead);
}

/* Stops before the first row that is one for libcsv. */
static void take_clean_rows(struct parsing *parsing, struct input *input)
{
    const struct row_form form = {parsing->csv.separator, parsing->column_count};
    for (size_t count = 1; !parsing->csv.decoder->refusal; count++) {
        const size_t available = input_fill(input, CLEAN_ROW_MAX + 1);
        const size_t size = clean_row_split(form, (const char *)input_bytes(input), available,
                                            parsing->clean_bytes, parsing->cells);
        if (!size)
            return;
        take_clean_row(parsing, parsing->cells);
        input_consume(input, size);
        if (count == ROWS_BEFORE_THREAD && parsing->file)
            take_rows_split_ahead(parsing, form, input);
    }
}

/* Up to a zero byte, or with the first line end, so that libcsv stops between rows. */
static size_t piece_size(const uint8_t *bytes, size_t available)
{
    size_t size = 0;
    while (size < MIN(available, PIECE_SIZE) && bytes[size]) {
        if (bytes[size++] == '\n' || bytes[size - 1] == '\r')
            break;
    }
    return size;
}

static void report_zeros(struct decoder *decoder, const char *path, int64_t line)
{
    decoder_damage(decoder, "zeroed_bytes", IN_FILE(path),
                   "line %" PRId64 ": has a hole of zero bytes; the rows in the hole and at its "
                   "two ends are lost; copy the file again",
                   line);
}

/* The hole may have overwritten a quote, so parsing restarts on the next line. */
static void skip_zeros(struct parsing *parsing, struct csv_parser *parser, struct input *input)
{
    report_zeros(parsing->csv.decoder, parsing->csv.path, parsing->csv.line);
    if (!parsing->column_count)
        decoder_refuse(parsing->csv.decoder, "%s: its header is damaged", parsing->csv.path);
    csv_fini(parser, NULL, NULL, NULL);
    parsing->filled = 0;
    end_row('\0', parsing);
    parsing->csv.line--;
    while (input_fill(input, 1) && *input_bytes(input) != '\n' && *input_bytes(input) != '\r')
        input_consume(input, 1);
}

static void parse(struct parsing *parsing, struct input *input)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)parsing->csv.separator);
    csv_set_blk_size(&parser, PIECE_SIZE);
    for (size_t size; !parsing->csv.decoder->refusal && (size = input_fill(input, 1));) {
        if (parsing->is_between_rows) {
            parsing->is_between_rows = false;
            take_clean_rows(parsing, input);
            continue;
        }
        size = piece_size(input_bytes(input), size);
        if (!size) {
            skip_zeros(parsing, &parser, input);
            continue;
        }
        if (csv_parse(&parser, input_bytes(input), size, add_cell, end_row, parsing) != size)
            fatal("out of memory");
        input_consume(input, size);
        if (csv_get_buffer_size(&parser) > TEXT_MAX)
            break;
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (input_available(input) || csv_fini(&parser, add_cell, end_row, parsing) != 0) {
        if (!parsing->csv.decoder->refusal)
            decoder_damage(parsing->csv.decoder, "open_quote", IN_FILE(parsing->csv.path),
                           "line %" PRId64 ": a quote is never closed, so the file was cut short "
                           "or damaged; the rest is skipped",
                           parsing->csv.line);
    }
    csv_free(&parser);
}

static bool read_text(const struct saved_csv_reader *reader, struct decoder *decoder,
                      struct input *input, struct node_reader *file)
{
    if (input_fill(input, 3) >= 3 && memcmp(input_bytes(input), "\xEF\xBB\xBF", 3) == 0)
        input_consume(input, 3);
    const struct header_place place = find_header(input, reader->header_sign);
    const size_t peeked = MIN(input_available(input), PEEK_SIZE);
    if (!place.separator && peeked && memchr(input_bytes(input), '\0', peeked))
        report_zeros(decoder, input->name, place.line);
    if (!place.separator)
        return false;
    input_skip(input, place.offset);
    struct parsing *const parsing = xcalloc(1, sizeof *parsing);
    parsing->reader = reader;
    parsing->file = file;
    parsing->csv = (struct saved_csv){decoder, input->name, place.line, place.separator, 0};
    parse(parsing, input);
    buffer_free(&parsing->bytes);
    free(parsing);
    return true;
}

bool saved_csv_read(const struct saved_csv_reader *reader, struct decoder *decoder,
                    const struct node *file)
{
    struct node_reader bytes;
    struct input input, recoded;
    if (!node_open(&bytes, file))
        return false;
    node_as_input(&bytes, &input);
    const bool is_utf16 = utf16_comes_next(&input);
    if (is_utf16)
        utf16_open(&recoded, &input);
    const bool has_header = is_utf16 ? read_text(reader, decoder, &recoded, NULL)
                                     : read_text(reader, decoder, &input, &bytes);
    if (is_utf16)
        utf16_close(&recoded);
    input_close(&input);
    node_close(&bytes);
    return has_header;
}
