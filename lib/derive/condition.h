/*
 * The language of --where, which prof-slice(1) describes:
 *
 *     duration_ns > 1ms and (name ~ "MatMul" or not op_type)
 */
#ifndef DERIVE_CONDITION_H
#define DERIVE_CONDITION_H

#include "stream/scene.h"

enum { CONDITION_DEPTH_MAX = 64 };

/* Null if the text is no condition; `problem` then gets "column N: what is wrong". */
struct condition *condition_parse(const char *text, struct buffer *problem);
void condition_free(struct condition *condition);

/* Once for each batch, after batch_rows() or batch_common(). */
void condition_bind(struct condition *condition, const struct kind *kind,
                    const struct scene *scene);
bool condition_holds(struct condition *condition, const struct record *record);

bool condition_names(const struct condition *condition, const struct text *field);

/* A field that it names and that no kind has had so far, or null. */
const struct text *condition_unknown_field(const struct condition *condition);

#endif
