/* A report's drawings, as inline SVG whose size does not depend on the capture's. */
#ifndef FORMAT_HTML_CHARTS_H
#define FORMAT_HTML_CHARTS_H

#include "model/report_data.h"

extern const char *const share_names[SHARES];

/* One bar of the three shares, as long as `bin`'s mean is of `full_ns`. */
void chart_stack(struct buffer *out, const struct bin *bin, int64_t full_ns);

/* "3", or "8 to 15" for a bin of several keys. */
void put_bin_keys(struct buffer *out, const struct bin_series *series, size_t index);

void chart_step_times(struct buffer *out, const struct bin_series *by_number);
void chart_step_shares(struct buffer *out, const struct bin_series *by_step);
void chart_lanes(struct buffer *out, const struct device_activity *lanes, size_t count);

/* The map, beside a table of the slowest links. */
void chart_heat(struct buffer *out, const struct heat_map *heat);

#endif
