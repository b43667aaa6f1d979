/* Prints prof-diff's result for a terminal: a table for each scope, without unchanged rows. */
#ifndef FORMAT_TEXT_DIFF_TEXT_H
#define FORMAT_TEXT_DIFF_TEXT_H

#include "format/table/table_writer.h"

/* Zero the struct, and set the first four members. */
struct diff_text {
    const struct text *const *keys; /* the fields that name an op */
    size_t key_count;
    int64_t limit;     /* of ops, and of steps */
    const char *phase; /* the heading above all tables, or null */

    /* private */
    const struct text *scope;
    struct table_writer table_writer;
    int64_t changed, same, shown;
    bool per_step; /* as the heading says */
};

/* Takes records grouped by scope, and writes to stdout. */
void diff_text_put(void *text, const struct change *change);
void diff_text_finish(struct diff_text *text);

#endif
