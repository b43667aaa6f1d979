/*
 * Reads a CSV file as a tool wrote it, or as a person saved it again. It accepts their encodings,
 * line ends and separators, and titles or blank rows above the header. Rows that were cut, damaged
 * or overwritten with zeros are skipped and reported as damage.
 */
#ifndef DECODE_IMPORT_TABLES_SAVED_CSV_H
#define DECODE_IMPORT_TABLES_SAVED_CSV_H

#include "decode/decoder.h"
#include "decode/import/tables/cell.h"

enum { CSV_COLUMNS_MAX = 512 };

struct saved_csv {
    struct decoder *decoder;
    const char *path;
    int64_t line; /* of the current row */
    char separator;
    char decimal_mark; /* from the last unambiguous number, or 0 */
};

struct saved_csv_reader {
    void *state;
    /* A part of a line, in the form of heading_key(), that only the header has. */
    const char *header_sign;
    /*
     * Every row has as many cells as the header. To stop reading, a callback refuses the capture.
     */
    void (*header)(void *state, struct saved_csv *csv, const struct cell *cells, size_t count);
    void (*row)(void *state, struct saved_csv *csv, const struct cell *cells);
};

/* Whether a line near the start has that sign and a separator. Consumes nothing. */
bool saved_csv_has_header(struct input *input, const char *header_sign);

/* Returns false, having read nothing, if it has no such header. */
bool saved_csv_read(const struct saved_csv_reader *reader, struct decoder *decoder,
                    const struct node *file);

/* Appends only the letters and digits, in lower case: "Start Time(us)" is starttimeus. */
void heading_key(const char *bytes, size_t size, struct buffer *key);

/* Whether the cell is a value that pandas or a database writes for N/A. */
bool saved_csv_is_null(struct cell cell);

enum { NUMBER_MAX = 64 };

/*
 * Rewrites a number that has a decimal comma or digit groups, as C would write it. `is_integer`
 * means that it is a count. Returns the length, or 0 if the text is too long to be a number.
 */
size_t saved_csv_number(struct saved_csv *csv, struct cell cell, bool is_integer,
                        char plain[NUMBER_MAX]);

/* Read such a number, or return false. A decimal is times 10^scale; scale 0 is for counts. */
bool saved_csv_decimal(struct saved_csv *csv, struct cell cell, int scale, int64_t *value);
bool saved_csv_real(struct saved_csv *csv, struct cell cell, double *value);

/* The same as scale 0. Most counts are a few digits, which take less time than a call. */
static inline bool saved_csv_count(struct saved_csv *csv, struct cell cell, int64_t *value)
{
    const char *at = cell.bytes;
    uint64_t sum = 0;
    for (unsigned digit; (digit = (unsigned)*at - '0') <= 9; at++)
        sum = 10 * sum + digit;
    if (RARELY(*at || !cell.size || cell.size > 18))
        return saved_csv_decimal(csv, cell, 0, value);
    *value = (int64_t)sum;
    return true;
}

#endif
