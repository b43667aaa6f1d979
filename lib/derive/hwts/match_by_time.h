/*
 * Finds a task's launch when the batch numbers are unreliable. Host and device count batches
 * separately, so one lost flip would give a wrong name to every later task of the stream. A stream
 * is matched by time once its ids and times contradict the counts. In a damaged capture, it is
 * matched by time from the start.
 *
 * The match uses three rules. A stream runs its tasks in order. No task runs before its launch. An
 * id is not launched again before its task has ended. If no launch fits, the task stays unnamed.
 */
#ifndef DERIVE_HWTS_MATCH_BY_TIME_H
#define DERIVE_HWTS_MATCH_BY_TIME_H

#include "derive/hwts/state.h"

/* Reads from a decoder note which data the capture has lost. */
void match_by_time_note_loss(struct joining *joining, const struct note *note);

/* Returns false if task ids are unique, or if host and device have no common clock. */
static inline bool needs_match_by_time(const struct joining *joining,
                                       const struct task_stream *stream)
{
    return stream->matches_by_time || (joining->is_damaged && stream->id != ABSENT &&
                                       !text_is(joining->context->capture->clock, "device"));
}

/* Returns the launch that the batch numbers select (which may be null), a better one, or null. */
struct launched *match_by_time(struct joining *joining, struct task_stream *stream,
                               struct launched *counted, int64_t task, int64_t start_ns);

/* Records that the device has started that launch. */
void match_by_time_note_run(struct task_stream *stream, const struct launched *launch,
                            int64_t start_ns);

/* Returns whether an end at that time may belong to a later run, because of a gap in the log. */
bool end_may_be_of_later_run(struct joining *joining, const struct running *running,
                             int64_t end_ns);

/* Returns whether the next untimed counters with the task's id may belong to another run. */
bool counters_may_be_of_other_run(const struct joining *joining, const struct running *running);

/* Returns whether blocks may be missing from the sum for a MIX task's second core. */
bool second_core_may_lack_blocks(const struct joining *joining, const struct running *running);

#endif
