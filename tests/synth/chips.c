/* The chips that captures can be made for. */
#include "task.h"

static const struct chip chips[] = {
    {5, 49999001, 1800, 20, 40, true, "PipeUtilization", stars_log_start, stars_log_end,
     stars_log_counters},
    {7, 47999001, 1250, 1, 1, false, "PipelineExecuteUtilization", stars_log_start, stars_log_end,
     stars_log_counters},
};

const struct chip *chip_find(int64_t platform)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        if (chips[i].platform == platform)
            return &chips[i];
    }
    return NULL;
}
