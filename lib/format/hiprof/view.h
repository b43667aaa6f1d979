/* One of hiprof.sh's JSON documents. Each is described under hiprof/ and listed in view.c. */
#ifndef FORMAT_HIPROF_VIEW_H
#define FORMAT_HIPROF_VIEW_H

#include "base/io/output.h"
#include "base/words.h"
#include "stream/capture_context.h"

enum { VIEW_KINDS_MAX = 4 };

/* The JSON that encloses a view's items. */
enum view_frame {
    VIEW_ARRAY,
    VIEW_DEVICE_TRACE, /* {"device_id": N, "traceEvents": [...]}, for one device only */
    VIEW_REPLY,        /* {"data": [...], "status": 0, "info": ""} */
    VIEW_LINES,        /* NDJSON, for the other filters */
};

struct view_run {
    const struct view *view;
    const struct capture_context *context;
    void *state; /* `state_size` zeroed bytes for each capture */
    int64_t item_count;

    /* private */
    struct output output;
    int64_t device;
};

struct view {
    const char *name;
    enum view_frame frame;
    enum kind_id kinds[VIEW_KINDS_MAX]; /* those that it reads */
    const char *lacks;                  /* the reason to give if the view is empty */
    size_t state_size;
    void (*record)(struct view_run *run, const struct record *record);
    void (*close)(struct view_run *run); /* optional; after each capture */
};

extern const struct view training_trace_view, hwts_view, hccl_view, core_cpu_reduce_view;
extern const struct view iteration_time_view, data_aug_view, fp_bp_view, grad_refresh_view;
extern const struct view trace_page_view, iteration_count_view;

/* Starts an item about that device, for the caller to fill with one JSON value. */
struct buffer *view_item(struct view_run *run, int64_t device);

/* Writes the view to `path`, or to stdout if `path` is null. An empty view is a failure. */
bool view_write(const char *name, const char *path, struct words paths);

#endif
