/* Reduces streams to a report's details. */
#ifndef DERIVE_HTML_DETAILS_DETAILS_H
#define DERIVE_HTML_DETAILS_DETAILS_H

#include "model/report/details.h"
#include "stream/stage.h"

struct detail_states *details_begin(void);
void details_open(struct detail_states *states, const struct capture_context *context);
void details_add(struct detail_states *states, struct batch *batch);

/* Frees the states. */
void details_finish(struct detail_states *states, struct report_details *details);

/* The row of the current capture's variant, or ABSENT. */
int64_t details_variant(const struct detail_states *states);

#endif
