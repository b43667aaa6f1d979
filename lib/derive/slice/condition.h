/*
 * The language of --where, which prof-slice(1) describes:
 *
 *     duration_ns > 1ms and (name ~ "MatMul" or not op_type)
 */
#ifndef DERIVE_SLICE_CONDITION_H
#define DERIVE_SLICE_CONDITION_H

#include "stream/capture_context.h"
#include "stream/reader.h"
#include "stream/row_set.h"

enum { CONDITION_DEPTH_MAX = 64 };

/* Returns null if the text is not a condition, and sets `problem` to "column N: what is wrong". */
struct condition *condition_parse(const char *text, struct buffer *problem);
void condition_free(struct condition *condition);

/* Keeps only the rows that meet the condition. It unpacks only the fields that it tests. */
void condition_narrow(struct condition *condition, struct batch *batch,
                      const struct capture_context *context, struct row_set *row_set);

/* Returns a field that the condition names and that no kind has had so far, or null. */
const struct text *condition_unknown_field(const struct condition *condition);

#endif
