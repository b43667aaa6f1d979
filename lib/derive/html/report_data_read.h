/* Reduces streams to the data that a report shows. */
#ifndef DERIVE_HTML_REPORT_DATA_READ_H
#define DERIVE_HTML_REPORT_DATA_READ_H

#include "base/words.h"
#include "model/report_data.h"

/* Reads the files, or stdin. Returns data that the caller frees, or null after a failure. */
struct report_data *report_data_read(struct words paths);

#endif
