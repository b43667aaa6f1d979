/*
 * Which records prof-slice keeps. It writes nothing: for each capture, call
 *
 *     selection_open()  ( selection_judge()  selection_keeps()* )*  selection_close()
 *
 * and selection_finish() after the last. Asking for what is not there goes to fail().
 */
#ifndef DERIVE_SELECTION_H
#define DERIVE_SELECTION_H

#include "derive/condition.h"
#include "derive/ranges.h"
#include "stream/stage.h"

enum selector { BY_ITERATION, BY_MODEL, BY_DEVICE, BY_STREAM, BY_RANK };
enum { SELECTORS = BY_RANK + 1 };

/* A record must meet all that is set. */
struct criteria {
    struct ranges numbers[SELECTORS];
    int64_t from_ns, to_ns; /* or ABSENT; a record is kept if it overlaps [from, to) */
    struct words kinds;
    struct condition *where;
};

bool criteria_are_set(const struct criteria *criteria);

enum verdict { KEEP_NONE, KEEP_SOME, KEEP_ALL };

/* The criteria stay the caller's. */
struct selection *selection_new(const struct criteria *criteria);
void selection_free(struct selection *selection);

void selection_open(struct selection *selection, const struct scene *scene);

/* Decodes the batch only if neither its header nor its constant columns settle the matter. */
enum verdict selection_judge(struct selection *selection, struct batch *batch);

/* For the records of a batch that was just judged KEEP_SOME. */
bool selection_keeps(struct selection *selection, const struct record *record);

void selection_close(struct selection *selection);
bool selection_finish(const struct selection *selection);

#endif
