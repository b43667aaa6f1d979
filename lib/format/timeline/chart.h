/*
 * The pipeline chart of `msprof op`: trace.json, whose pids and tids are the tracks' names, or
 * that within visualize_data.bin. MindStudio Insight takes only this form for an operator's trace.
 */
#ifndef FORMAT_TIMELINE_CHART_H
#define FORMAT_TIMELINE_CHART_H

#include "base/io/output.h"
#include "stream/stage.h"

/* The output stays the caller's. */
struct chart *chart_new(struct output *output, bool for_insight);

/* Fails unless the capture is a chart. Each after the first has its number on its tracks. */
void chart_begin_capture(struct chart *chart, const struct capture_context *context);
void chart_add(struct chart *chart, struct batch *batch);

/* Ends the document, and frees the chart. */
void chart_finish(struct chart *chart);

#endif
