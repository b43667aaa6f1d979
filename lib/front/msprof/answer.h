/* Writes a query's document. Its suggestions come from the rules of prof-advise, in the same pass.
 */
#ifndef FRONT_MSPROF_ANSWER_H
#define FRONT_MSPROF_ANSWER_H

#include "format/msprof/query/query.h"

/* Reads `input`, or `paths` if that is null. Writes to `path`, or to stdout if that is null. */
bool answer_query(const struct query_request *request, const char *path, struct words paths,
                  struct input *input);

/* The kinds that answer_query() reads for this document, separated by commas; to free(). */
char *answer_kinds(const char *name);

#endif
