/*
 * Writes the pipeline chart of `msprof op`: trace.json, or the same data inside visualize_data.bin.
 * Its pids and tids are the names of the tracks. MindStudio Insight accepts only this form for an
 * operator's trace.
 */
#ifndef FORMAT_TIMELINE_CHART_H
#define FORMAT_TIMELINE_CHART_H

#include "base/io/output.h"
#include "stream/stage.h"

/* The caller keeps ownership of the output. */
struct chart *chart_new(struct output *output, bool for_insight);

/* Fails unless the capture is a chart. The tracks of later captures show the capture's number. */
void chart_begin_capture(struct chart *chart, const struct capture_context *context);
void chart_add(struct chart *chart, struct batch *batch);

/* Ends the document, and frees the chart. */
void chart_finish(struct chart *chart);

#endif
