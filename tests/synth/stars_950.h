/* The Ascend 950's records with the STARS header. */
#ifndef SYNTH_STARS_950_H
#define SYNTH_STARS_950_H

#include "task.h"

enum {
    PMU_950_MARGIN_NS = 40
}; /* the cores work from this long after the start, and before the end */

char *stars_950_record(struct device *device, const char *family, size_t size, int function,
                       int unit, int64_t ns);
char *stars_950_log(const struct task *task, int function, int64_t ns);

void stars_950_log_start(const struct task *task);
void stars_950_log_end(const struct task *task);
void stars_950_log_counters(const struct task *task);

#endif
