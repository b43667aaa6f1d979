/* msprof shows only those calls of the operating system that may block or move data. */
#ifndef FORMAT_MSPROF_SAMPLES_OS_CALLS_H
#define FORMAT_MSPROF_SAMPLES_OS_CALLS_H

#include "base/text.h"

bool vendor_lists_os_call(const struct text *name);

#endif
