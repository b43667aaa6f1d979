/* What reduces records to the data of one section. details.c lists the reducers. */
#ifndef DERIVE_HTML_DETAILS_REDUCER_H
#define DERIVE_HTML_DETAILS_REDUCER_H

#include "model/report/details.h"
#include "stream/stage.h"

struct detail_input {
    struct report_details *details;
    const struct capture_context *context;
    struct variant *variant; /* of this capture; null if it is in none */
};

/* Each function is optional. */
struct detail_reducer {
    size_t state_size; /* the state starts zeroed */
    void (*open)(void *state, const struct detail_input *input);
    void (*add_batch)(void *state, struct batch *batch); /* of any kind */
    void (*add[KINDS_DECLARED])(void *state, const struct detail_input *input,
                                const struct record *record);
    void (*close)(void *state, struct report_details *details);  /* after each capture */
    void (*finish)(void *state, struct report_details *details); /* frees what the state holds */
};

extern const struct detail_reducer variant_reducer, change_reducer, kernel_reducer,
    category_reducer, wait_reducer, stage_reducer, memory_reducer, flame_reducer;

#endif
