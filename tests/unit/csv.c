/* The fast paths for CSV must read what libcsv and the general number readers do. */
#include "support/unit.h"

#include <csv.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "decode/import/tables/clean_row.h"
#include "support/streams.h"

#define ONE_OF(array) ((array)[random_below(COUNT_OF(array))])

static const char separators[] = {',', ';', '\t', '|'};
static const char *const line_ends[] = {"\n", "\n", "\r\n", "\r"};

static void add_random(struct buffer *text, const char *const *parts, size_t kinds, size_t most)
{
    for (size_t count = random_below(most + 1); count--;)
        buffer_add_string(text, parts[random_below(kinds)]);
}

static void add_cell(struct buffer *text, char separator)
{
    static const char *const parts[] = {"a",
                                        "1.5",
                                        "N/A",
                                        "n/a",
                                        "#",
                                        " ",
                                        "'",
                                        "=",
                                        "-",
                                        "\t",
                                        "aclnnMatmul_MatMulCommon_MatMulV2",
                                        ",",
                                        ";",
                                        "\""};
    struct buffer cell = {0};
    add_random(&cell, parts, COUNT_OF(parts), 3);
    const char *const bytes = buffer_string(&cell);
    if (strchr(bytes, separator) || strchr(bytes, '"') || !random_below(8)) {
        const size_t room = 2 * cell.size + 2;
        text->size += csv_write(buffer_reserve(text, room), room, bytes, cell.size);
    } else {
        buffer_add_string(text, bytes);
    }
    buffer_free(&cell);
}

static void add_row(struct buffer *text, char separator, size_t cells)
{
    for (size_t i = 0; i < cells; i++) {
        if (i)
            buffer_add_char(text, separator);
        add_cell(text, separator);
    }
    buffer_add_string(text, ONE_OF(line_ends));
}

static void list_cell(void *bytes, size_t size, void *list)
{
    const struct cell cell = cell_trim(bytes, size);
    const int length = cell_means_absent(cell) ? 0 : (int)cell.size;
    buffer_format(list, "%d<%.*s>", length, length, cell.bytes);
}

static void list_end(int end, void *list)
{
    /* The LF of a CRLF ends a row without cells. */
    const struct buffer *const so_far = list;
    if (end != '\n' || !so_far->size || so_far->bytes[so_far->size - 1] != '$')
        buffer_add_char(list, '$');
}

/* Returns whether the row was clean. */
static bool check_split(const struct buffer *text, struct row_form form)
{
    static char room[CLEAN_ROW_MAX];
    static struct cell cells[CSV_COLUMNS_MAX];
    char *const exact = xmemdup(text->bytes, text->size); /* for the sanitizer */
    const size_t size =
        clean_row_split(form, exact, text->size, random_below(2) ? room : exact, cells);
    struct buffer ours = {0}, theirs = {0};
    for (size_t i = 0; size && i < form.column_count; i++)
        buffer_format(&ours, "%zu<%s>", cells[i].size, cells[i].bytes);
    buffer_add_string(&ours, size ? "$" : "");
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)form.separator);
    assert_int_equal(csv_parse(&parser, text->bytes, size, list_cell, list_end, &theirs), size);
    csv_free(&parser);
    assert_string_equal(buffer_string(&ours), buffer_string(&theirs));
    for (size_t i = 0; i < size; i++)
        assert_in_range((uint8_t)text->bytes[i], 1, 127);
    buffer_free(&ours);
    buffer_free(&theirs);
    free(exact);
    return size;
}

TEST(a_row_is_split_as_by_libcsv_or_not_at_all)
{
    static const char damage[] = {'"', '"', '"', '\n', '\r', '\0', '\xC3', ' ', ',', '\v'};
    size_t still_clean = 0;
    for (int i = 0; i < 20000; i++) {
        const struct row_form form = {ONE_OF(separators), 2 + random_below(30)};
        struct buffer text = {0};
        buffer_format(&text, "x%c", form.separator);
        add_row(&text, form.separator, form.column_count - 1);
        const size_t size = text.size;
        memset(buffer_extend(&text, 64), 'x', 64);
        assert_true(check_split(&text, form));
        for (size_t count = 1 + random_below(3); count--;)
            text.bytes[random_below(size)] = ONE_OF(damage);
        text.size -= random_below(2) * random_below(64);
        still_clean += check_split(&text, form);
        buffer_free(&text);
    }
    assert_in_range(still_clean, 1000, 19000);
}

TEST(a_row_over_a_limit_is_not_clean)
{
    struct buffer text = {0};
    memset(buffer_extend(&text, CLEAN_ROW_MAX + 64), 'x', CLEAN_ROW_MAX + 64);
    text.bytes[0] = ',';
    text.bytes[CLEAN_ROW_MAX] = '\n';
    assert_false(check_split(&text, (struct row_form){',', 2}));
    text.bytes[CLEAN_ROW_MAX - 1] = '\n';
    assert_true(check_split(&text, (struct row_form){',', 2}));
    memset(text.bytes, ',', CSV_COLUMNS_MAX);
    assert_false(check_split(&text, (struct row_form){',', CSV_COLUMNS_MAX + 1}));
    buffer_free(&text);
}

static void skip_header(void *list, struct saved_csv *csv, const struct cell *cells, size_t count)
{
    (void)list, (void)csv, (void)cells;
    assert_int_equal(count, 4);
}

static void list_row(void *list, struct saved_csv *csv, const struct cell *cells)
{
    buffer_format(list, "\n%" PRId64, csv->line);
    for (size_t i = 0; i < 4; i++)
        buffer_format(list, " %zu<%s>", cells[i].size, cells[i].bytes);
}

/* The rows that a reader gets, with their lines, and then the messages. */
static struct buffer rows_of(const char *path, const struct buffer *text)
{
    FILE *const file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(text->bytes, 1, text->size, file), text->size);
    fclose(file);
    forget_messages();
    struct buffer list = {0};
    struct writer *const writer = start_writing(AS_FRAMES);
    struct decoder *const decoder = decoder_new(&(struct decode_options){0}, writer);
    struct node *const node = node_at(path);
    assert_true(saved_csv_read(&(struct saved_csv_reader){&list, "start", skip_header, list_row},
                               decoder, node));
    buffer_add_string(&list, messages());
    node_free(node);
    decoder_free(decoder);
    struct buffer written = finish_writing(writer);
    buffer_free(&written);
    return list;
}

/* A no-break space before a row changes no cell, but leaves the row to libcsv. */
TEST(a_file_is_read_alike_on_both_paths)
{
    char *const folder = new_folder(), *const path = xformat("%s/table.csv", folder);
    for (int i = 0; i < 8; i++) {
        const char separator = separators[i % 4];
        /* Long runs of clean rows are split by a thread. */
        const size_t rarity = i < 4 ? 50 : 20000, row_count = i < 4 ? 3000 : 40000;
        struct buffer clean = {0}, other = {0}, row = {0};
        buffer_format(&clean, "start%cb%cc%ca\n", separator, separator, separator);
        buffer_add(&other, clean.bytes, clean.size);
        for (size_t rows = 0; rows < row_count; rows++, row.size = 0) {
            buffer_format(&row, "%s%c", random_below(rarity / 25) ? "1" : "", separator);
            add_row(&row, separator, random_below(rarity) ? 3 : 1 + random_below(4));
            add_random(&row, line_ends, COUNT_OF(line_ends), !random_below(rarity));
            buffer_add(&clean, row.bytes, row.size);
            buffer_format(&other, "\xC2\xA0%s", buffer_string(&row));
        }
        struct buffer ours = rows_of(path, &clean), theirs = rows_of(path, &other);
        assert_true(ours.size > 10 * row_count);
        assert_string_equal(buffer_string(&ours), buffer_string(&theirs));
        struct buffer *const all[] = {&clean, &other, &row, &ours, &theirs};
        for (size_t j = 0; j < COUNT_OF(all); j++)
            buffer_free(all[j]);
    }
    unlink(path);
    rmdir(folder);
    free(path);
    free(folder);
}

static void check_number(struct cell cell, int scale)
{
    struct saved_csv ours = {.separator = ONE_OF(separators),
                             .decimal_mark = "\0.,"[random_below(3)]},
                     theirs = ours;
    char plain[NUMBER_MAX], *end = NULL;
    int64_t integer = 0, expected = 0;
    const bool is_decimal = parse_decimal(plain, saved_csv_number(&theirs, cell, !scale, plain),
                                          scale, &expected, NULL);
    assert_int_equal(scale ? saved_csv_decimal(&ours, cell, scale, &integer)
                           : saved_csv_count(&ours, cell, &integer),
                     is_decimal);
    assert_true(!is_decimal || integer == expected);

    double real = 0;
    const size_t size = saved_csv_number(&theirs, cell, false, plain);
    const double expected_real = size ? strtod(plain, &end) : 0;
    const bool is_real = size && end == plain + size;
    assert_int_equal(saved_csv_real(&ours, cell, &real), is_real);
    assert_true(!is_real || (real == expected_real && signbit(real) == signbit(expected_real)));
    assert_int_equal(ours.decimal_mark, theirs.decimal_mark);
}

TEST(plain_numbers_are_read_as_any_others)
{
    static const char *const edges[] = {"",
                                        ".",
                                        "9223372036854775807",
                                        "9223372036854775808",
                                        "9223372036854775.807",
                                        "9223372036854775.81",
                                        "18446744073709551616",
                                        "1.234",
                                        "1.000",
                                        "+1.000",
                                        "-0.0",
                                        "1.e30",
                                        "9007199254.740993"};
    static const int scales[] = {0, 3, 9};
    for (size_t i = 0; i < COUNT_OF(edges) * COUNT_OF(scales); i++)
        check_number((struct cell){edges[i / 3], strlen(edges[i / 3])}, scales[i % 3]);
    for (int i = 0; i < 200000; i++) {
        char text[24] = "";
        const size_t size = 1 + random_below(22);
        for (size_t at = 0; at < size; at++)
            text[at] = (char)('0' + random_below(10));
        for (size_t count = random_below(3); count--;)
            text[random_below(size)] = "......,-e /:"[random_below(12)];
        check_number((struct cell){text, size}, ONE_OF(scales));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(a_row_is_split_as_by_libcsv_or_not_at_all),
        UNIT(a_row_over_a_limit_is_not_clean),
        UNIT(a_file_is_read_alike_on_both_paths),
        UNIT(plain_numbers_are_read_as_any_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
