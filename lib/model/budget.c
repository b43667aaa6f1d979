#include "model/budget.h"

static const struct {
    const char *name, *label;
} parts[BUDGET_PARTS] = {
    [BUDGET_COMPUTE] = {"compute", "compute"},
    [BUDGET_PEER_WAIT] = {"peer_wait", "waiting for a peer"},
    [BUDGET_PIPELINE_BUBBLE] = {"pipeline_bubble", "pipeline bubble"},
    [BUDGET_TRANSIT] = {"transit", "transit"},
    [BUDGET_OTHER_COMM] = {"other_comm", "other communication"},
    [BUDGET_LATE_HOST] = {"late_host", "idle: late host"},
    [BUDGET_SYNCHRONIZATION] = {"synchronization", "idle: synchronization"},
    [BUDGET_COPY] = {"copy", "idle: copy"},
    [BUDGET_DEVICE_STALL] = {"device_stall", "idle: device stall"},
    [BUDGET_ONE_TIME_PAUSE] = {"one_time_pause", "idle: one-time pause"},
    [BUDGET_UNKNOWN] = {"unknown", "idle: unknown cause"},
};

const char *budget_part_name(enum budget_part part)
{
    return parts[part].name;
}

const char *budget_part_label(enum budget_part part)
{
    return parts[part].label;
}

enum budget_part budget_part_find(const struct text *name)
{
    enum budget_part part = 0;
    while (part < BUDGET_PARTS && !text_is(name, parts[part].name))
        part++;
    return part;
}
