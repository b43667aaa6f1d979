/* Follows the allocators of a capture through time, and finds their peaks and the live blocks. */
#ifndef DERIVE_MEM_PEAKS_H
#define DERIVE_MEM_PEAKS_H

#include "derive/mem/mem.h"
#include "derive/mem/memory_events.h"

/* Consumes the events, but the caller must still free them. Devices come in order of number. */
void memory_find_peaks(struct memory_events *events, const struct capture_context *context,
                       memory_callback *put, void *put_context);

#endif
