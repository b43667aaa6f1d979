/* The chips that captures can be made for. */
#include "stars_950.h"

static const struct chip chips[] = {
    {1, 100000000, 997, 32, 0, false, "PipeUtilization", hwts_log_start, hwts_log_end,
     hwts_log_counters, false},
    {4, 38400000, 1080, 8, 0, false, "PipeUtilization", hwts_log_start, hwts_log_end,
     hwts_log_counters, false},
    {5, 49999001, 1800, 20, 40, true, "PipeUtilization", stars_log_start, stars_log_end,
     stars_log_counters, false},
    {7, 47999001, 1250, 1, 1, false, "PipelineExecuteUtilization", stars_log_start, stars_log_end,
     stars_log_counters, false},
    {15, 1000000000, 1650, 32, 64, true, "PipeUtilization", stars_950_log_start, stars_950_log_end,
     stars_950_log_counters, true},
};

const struct chip *chip_find(int64_t platform)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        if (chips[i].platform == platform)
            return &chips[i];
    }
    return NULL;
}
