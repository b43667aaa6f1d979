/* What a report shows of a flame graph: its widest frames. */
#ifndef MODEL_REPORT_FLAME_H
#define MODEL_REPORT_FLAME_H

#include "base/text.h"

/* A frame is kept if it has one part in REPORT_FLAME_PARTS of the total, or more. */
enum { REPORT_FLAME_BOXES = 600, REPORT_FLAME_PARTS = 500, REPORT_FLAME_DEPTH = 24 };

struct flame_boxes {
    size_t count;
    struct flame_box {
        const struct text *name;
        int64_t depth, offset_ns, total_ns;
    } boxes[REPORT_FLAME_BOXES]; /* by depth; the first is the root */
};

#endif
