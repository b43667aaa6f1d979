/*
 * Finding a task's launch when batches cannot be trusted. They are counted on each side, so one
 * lost flip would put every later task of its stream under a wrong name. A stream is in doubt
 * once its ids and times contradict the counts, and from the start in a damaged capture.
 *
 * Then time decides: a stream runs its tasks in turn, none runs before it is launched, and an id
 * is not launched again before its task is over. Where nothing fits, the task stays unnamed.
 */
#ifndef DERIVE_HWTS_MATCH_BY_TIME_H
#define DERIVE_HWTS_MATCH_BY_TIME_H

#include "derive/hwts/state.h"

/* Learns from a note of the decoder what the capture has lost. */
void match_by_time_note_loss(struct joining *joining, const struct note *note);

/* Never where ids are unique, or where the two sides have no common clock. */
static inline bool needs_match_by_time(const struct joining *joining,
                                       const struct task_stream *stream)
{
    return stream->matches_by_time || (joining->is_damaged && stream->id != ABSENT &&
                                       !text_is(joining->context->capture->clock, "device"));
}

/* Returns the launch that the batches point at, which may be null, or a better one, or null. */
struct launched *match_by_time(struct joining *joining, struct task_stream *stream,
                               struct launched *counted, int64_t task, int64_t start_ns);

/* The device has started that launch. */
void match_by_time_note_run(struct task_stream *stream, const struct launched *launch,
                            int64_t start_ns);

/* Whether an end at that time may be of a later run, because the log has a gap before it. */
bool end_may_be_of_later_run(struct joining *joining, const struct running *running,
                             int64_t end_ns);

/* Whether the next untimed counters with the task's id may be those of another run. */
bool counters_may_be_of_other_run(const struct joining *joining, const struct running *running);

/* Whether the sum over the blocks of a MIX task's second core may lack some. */
bool second_core_may_lack_blocks(const struct joining *joining, const struct running *running);

#endif
