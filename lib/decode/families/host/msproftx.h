/* How the device's marks reach the mstx events that they belong to. */
#ifndef DECODE_FAMILIES_HOST_MSPROFTX_H
#define DECODE_FAMILIES_HOST_MSPROFTX_H

#include "decode/raw/family.h"

/* Whether the host logged any mstx event, for families that are listed after msproftx. */
static inline bool has_mstx_events(const struct decoder *decoder)
{
    return decoder->mstx_parts.count > 0;
}

/* Takes a mark whose point is "user". Call it while the files are surveyed, not later. */
void mstx_add_mark(struct decoder *decoder, const struct mark *mark);

#endif
