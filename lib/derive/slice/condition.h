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

/* Null if the text is no condition; `problem` then gets "column N: what is wrong". */
struct condition *condition_parse(const char *text, struct buffer *problem);
void condition_free(struct condition *condition);

/* Keeps the row set for which it holds. Of a frame, it unpacks only the fields that it tests. */
void condition_narrow(struct condition *condition, struct batch *batch,
                      const struct capture_context *context, struct row_set *row_set);

/* A field that it names and that no kind has had so far, or null. */
const struct text *condition_unknown_field(const struct condition *condition);

#endif
