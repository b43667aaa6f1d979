/*
 * Reads and splits a run of clean rows on another core, while the caller uses the earlier ones.
 * The thread reports nothing and receives no signal. The run ends at the first row that it cannot
 * read or split, so the caller meets that row as if there were no thread.
 */
#ifndef DECODE_IMPORT_TABLES_SPLIT_AHEAD_H
#define DECODE_IMPORT_TABLES_SPLIT_AHEAD_H

#include "decode/import/tables/clean_row.h"

/* Starts at the reader's offset. Returns null if no thread can be created. */
struct split_ahead *split_ahead_start(const struct node_reader *file, struct row_form form);

/* Returns the cells of the next row, valid until the next call, or null at the end of the run. */
const struct cell *split_ahead_next(struct split_ahead *ahead);

/* Frees it. Returns the offset where the run ended, if split_ahead_next() got there. */
int64_t split_ahead_finish(struct split_ahead *ahead);

#endif
