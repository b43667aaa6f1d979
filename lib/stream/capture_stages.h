/*
 * Which programs have worked on a capture. Each one that others ask about has a field in the
 * capture record: absent if it has not run, true if it has, false if its results are outdated.
 */
#ifndef STREAM_CAPTURE_STAGES_H
#define STREAM_CAPTURE_STAGES_H

#include "stream/record.h"

/* Sets the program's field, if it has one, and outdates the results that depend on it. */
void capture_mark_stage(struct capture *capture, const char *program);

/* The value of the program's field. It is ABSENT for a program that has none. */
int64_t capture_stage_state(const struct capture *capture, const char *program);

/* Gives each of these fields that is absent in `capture` the value that it has in `other`. */
void capture_fill_stages(struct capture *capture, const struct capture *other);

#endif
