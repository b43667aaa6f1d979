/*
 * Decides which records prof-slice keeps. It writes nothing. For each capture, call:
 *
 *     selection_open()  selection_apply()*  selection_close()
 *
 * After the last capture, call selection_finish(). It calls fail() if the user asks for something
 * that the input does not have.
 */
#ifndef DERIVE_SLICE_SELECTION_H
#define DERIVE_SLICE_SELECTION_H

#include "derive/slice/condition.h"
#include "derive/slice/ranges.h"
#include "stream/stage.h"

enum selector { BY_ITERATION, BY_MODEL, BY_DEVICE, BY_STREAM, BY_RANK };
enum { SELECTORS = BY_RANK + 1 };

/* A record must meet all criteria that are set. */
struct criteria {
    struct ranges numbers[SELECTORS];
    int64_t from_ns, to_ns; /* or ABSENT; a record is kept if it overlaps [from, to) */
    struct words kinds;
    struct condition *where;
};

bool criteria_are_set(const struct criteria *criteria);

/* The caller keeps ownership of the criteria. */
struct selection *selection_new(const struct criteria *criteria);
void selection_free(struct selection *selection);

void selection_open(struct selection *selection, const struct capture_context *context);

/* Reads as little of the batch as possible: only its header, or the fields that are tested. */
void selection_apply(struct selection *selection, struct batch *batch, struct row_set *row_set);

void selection_close(struct selection *selection);
bool selection_finish(const struct selection *selection);

#endif
