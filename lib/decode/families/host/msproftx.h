/* Connects the device's marks to the mstx events that they belong to. */
#ifndef DECODE_FAMILIES_HOST_MSPROFTX_H
#define DECODE_FAMILIES_HOST_MSPROFTX_H

#include "decode/raw/family.h"

/* Whether the host logged any mstx event, for families that are listed after msproftx. */
static inline bool has_mstx_events(const struct decoder *decoder)
{
    return decoder->mstx_parts.count > 0;
}

/* Adds a mark whose point is "user". Call it during the survey of the files, not later. */
void mstx_add_mark(struct decoder *decoder, const struct mark *mark);

#endif
