/*
 * The documents of msprof's `query --data-type`, each made of the records of all captures of a
 * stream. They are described under query/ and listed in query.c.
 */
#ifndef FORMAT_MSPROF_QUERY_QUERY_H
#define FORMAT_MSPROF_QUERY_QUERY_H

#include "stream/stage.h"

/* What is ABSENT does not narrow it down. Model 4294967295 stands for steps. */
struct query_request {
    const char *name;
    int64_t id; /* a rank; a device, where captures have no rank */
    int64_t model, iteration;
    bool may_lack; /* if there is nothing to show, that is a note, and no file is written */
};

/* The kinds that it reads, separated by commas; to free(). */
char *query_kinds(const char *name);

/* Whether the document has suggestions. They come from query_add_advice(). */
bool query_needs_advice(const char *name);

/*
 * To write a document: begin, run its stage over the input, add the advice, and finish.
 * It goes to `path`, or to stdout if that is null. query_begin() returns null after a failure.
 */
struct query_run *query_begin(const struct query_request *request, const char *path);
struct stage query_stage(struct query_run *run);
void query_add_advice(void *run, const struct advice *advice);
/* Frees the run. Returns whether the document was written. */
bool query_finish(struct query_run *run);

#endif
