/*
 * The documents of msprof's `query --data-type`, each made of the records of all captures of a
 * stream. They are described under query/ and listed in query.c.
 */
#ifndef FORMAT_MSPROF_QUERY_QUERY_H
#define FORMAT_MSPROF_QUERY_QUERY_H

#include "base/io/input.h"
#include "base/words.h"

/* What is ABSENT does not narrow it down. Model 4294967295 stands for steps. */
struct query_request {
    const char *name;
    int64_t id; /* a rank; a device, where captures have no rank */
    int64_t model, iteration;
    bool may_lack; /* if there is nothing to show, that is a note, and no file is written */
};

/* The kinds that it reads, separated by commas; to free(). */
char *query_kinds(const char *name);

/* Both write to `path`, or to stdout if that is null. Nothing to show is a failure. */
bool query_write(const struct query_request *request, const char *path, struct words paths);
bool query_write_input(const struct query_request *request, const char *path, struct input *input);

#endif
