/* Where the parts of the analysis put their records. */
#ifndef DERIVE_COMM_OUTLET_H
#define DERIVE_COMM_OUTLET_H

#include "stream/scene.h"

struct outlet {
    const struct scene *scene;
    void (*put)(void *context, const struct record *record);
    void *context;
};

static inline void outlet_put(const struct outlet *outlet, const struct record *record)
{
    outlet->put(outlet->context, record);
}

static inline int64_t outlet_rank(const struct outlet *outlet, int64_t device)
{
    return or_else(outlet->scene->capture->rank, device);
}

/* Says it on stderr and in a note record. `code` is a literal. */
void outlet_note(const struct outlet *outlet, const char *code, int64_t count, const char *format,
                 ...) PRINTF_LIKE(4);

#endif
