/* The part of a report's data that only some inputs have. Each member backs one section. */
#ifndef MODEL_REPORT_DETAILS_H
#define MODEL_REPORT_DETAILS_H

#include <stdbool.h>

struct report_details {
    bool is_comparison; /* of variants or of two runs, so that sums over captures mean little */
};

#endif
