/* Shared code for reading the dump/ folder of `msprof op`. Times are ticks until they are drawn. */
#ifndef DECODE_OPERATOR_DUMP_H
#define DECODE_OPERATOR_DUMP_H

#include "base/bytes.h"
#include "decode/decoder.h"
#include "model/event.h"

struct ticks {
    uint64_t start, end; /* 0 where the log has none */
};

struct block_run {
    struct ticks ticks; /* first, so that a reader of the map may take just these */
    int64_t cycles;
};

struct dump {
    struct decoder *decoder;
    struct node *folder;
    struct clock clock; /* its anchor is the chart's time zero */
    bool is_mc2, is_lccl, is_950;
    int64_t device;
    int64_t core_mhz; /* or ABSENT */

    struct map tasks; /* struct logged_task, by stream and task */
    struct ticks core, cpu;
    struct map blocks; /* struct block_run, by block_key() */
    int64_t cube_blocks, vector_blocks;
};

struct logged_task {
    struct ticks ticks;
    uint32_t type, stream, task;
};

static inline uint64_t block_key(bool on_vector, uint32_t block)
{
    return (on_vector ? UINT64_C(1) << 32 : 0) | block;
}

/*
 * Visits each record of a file, if it exists. With `reports`, an incomplete last record is damage.
 */
void dump_each(struct dump *dump, const struct node *file, size_t size, bool reports,
               void (*visit)(void *context, const uint8_t *record), void *context);

/*
 * Starts a span. The caller adds its arguments and puts it. Returns false if it belongs to an
 * earlier replay, or is not a valid span.
 */
bool dump_span(const struct dump *dump, struct wide_record *event, const char *process,
               const struct text *lane, int64_t lane_order, const struct text *name,
               struct ticks ticks);
bool dump_block_span(const struct dump *dump, struct wide_record *event, bool on_vector,
                     uint32_t block, const struct text *name, struct ticks ticks);

static inline void span_argument(struct wide_record *event, const char *key,
                                 const struct text *value)
{
    record_at(event, event_argument_slot(key, TYPE_STRING))->text = value;
}

/* The chart stores its numbers as strings too. */
void span_number(struct wide_record *event, const char *key, uint64_t value);

/* Reads the scheduler's log and the AI CPU's: AI CORE, AI CPU, TURN, HCCL and HCCL TASK. */
void dump_read_tasks(struct dump *dump);
void dump_draw_tasks(struct dump *dump);

/* Reads the counters' times and the kernel's marks: AIC BLOCK and AIV BLOCK. */
void dump_read_blocks(struct dump *dump);
void dump_draw_blocks(struct dump *dump);
void dump_draw_marks(struct dump *dump);

#endif
