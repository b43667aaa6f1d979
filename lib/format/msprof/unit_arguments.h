/* msprof's arguments of CCU and DPU work, which its timeline and its database both list. */
#ifndef FORMAT_MSPROF_UNIT_ARGUMENTS_H
#define FORMAT_MSPROF_UNIT_ARGUMENTS_H

#include "stream/record.h"

enum { ARGUMENTS_MAX = 20 };

/* Absent ones are left out. Keys need no escapes. */
struct arguments {
    size_t count;
    struct {
        const char *key;
        struct value value;
    } items[ARGUMENTS_MAX];
};

/* The database gives bandwidths in bytes a second; the timeline in larger units. */
struct arguments ccu_arguments(const struct ccu_instruction *instruction, bool in_bytes);
struct arguments dpu_arguments(const struct dpu_task *task, bool in_bytes);

struct trace;
void trace_arguments(struct trace *trace, const struct arguments *arguments);

#endif
