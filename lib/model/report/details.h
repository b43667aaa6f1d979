/* The part of a report's data that only some inputs have. Each member backs one section. */
#ifndef MODEL_REPORT_DETAILS_H
#define MODEL_REPORT_DETAILS_H

#include "model/report/comparisons.h"
#include "model/report/flame.h"
#include "model/report/job.h"
#include "model/report/kernels.h"
#include "model/report/memory.h"

struct report_details {
    bool is_comparison; /* of variants or of two runs, so that sums over captures mean little */

    struct variant_list variants;
    struct change_lists changes;
    struct top_kernels kernels;
    struct category_times categories;
    struct wait_summary waits;
    struct stage_list stages;
    struct memory_summary memory;
    struct flame_boxes flame;
};

#endif
