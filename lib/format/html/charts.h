/* A report's drawings, as inline SVG whose size does not depend on the capture's. */
#ifndef FORMAT_HTML_CHARTS_H
#define FORMAT_HTML_CHARTS_H

#include "model/report_data.h"

extern const char *const share_names[SHARES];

/* Draws one bar of the three shares. Its relative length is the mean of `bin` / `full_ns`. */
void chart_stack(struct buffer *out, const struct bin *bin, int64_t full_ns);

/* "3", or "8 to 15" for a bin of several keys. */
void put_bin_keys(struct buffer *out, const struct bin_series *series, size_t index);

void chart_step_times(struct buffer *out, const struct bin_series *by_number);
void chart_step_shares(struct buffer *out, const struct bin_series *by_step);
void chart_lanes(struct buffer *out, const struct device_activity *lanes, size_t count);

/* Draws the heat map, beside a table of the slowest links. */
void chart_heat(struct buffer *out, const struct heat_map *heat);

#endif
