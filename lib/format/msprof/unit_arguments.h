/* msprof's arguments of CCU and DPU work, which its timeline and its database both list. */
#ifndef FORMAT_MSPROF_UNIT_ARGUMENTS_H
#define FORMAT_MSPROF_UNIT_ARGUMENTS_H

#include "stream/record.h"

enum { ARGUMENTS_MAX = 20 };

/* Absent arguments are omitted. Keys must not need escapes. */
struct arguments {
    size_t count;
    struct {
        const char *key;
        struct value value;
    } items[ARGUMENTS_MAX];
};

/* The database gives bandwidths in bytes per second. The timeline uses larger units. */
struct arguments ccu_arguments(const struct ccu_instruction *instruction, bool in_bytes);
struct arguments dpu_arguments(const struct dpu_task *task, bool in_bytes);

struct trace;
void trace_arguments(struct trace *trace, const struct arguments *arguments);

#endif
