/* Tells the variants of a sweep apart. prof-html(1) has the rule. A zeroed struct is ready. */
#ifndef DERIVE_COMMON_VARIANT_FINDER_H
#define DERIVE_COMMON_VARIANT_FINDER_H

#include "model/report/comparisons.h"
#include "stream/capture_context.h"

struct variant_finder {
    struct map members; /* each variant's ranks, or its devices */
    struct collection_time {
        int64_t from_ns, to_ns;
    } times[REPORT_VARIANTS]; /* of each variant's first capture */
};

/* Finds or adds the capture's variant. Returns null if the list is full. */
struct variant *variant_find(struct variant_finder *finder, struct variant_list *list,
                             const struct capture_context *context);
void variant_finder_free(struct variant_finder *finder);

/*
 * If the names are paths, it removes the folders that all begin with, and the last part if the rest
 * tells them apart. Call it after the last capture.
 */
void variant_paths_shorten(struct variant_list *list);

#endif
