/* Streams written by release 0.1.0 lack some fields. They are derived from the older ones. */
#ifndef STREAM_UPGRADE_H
#define STREAM_UPGRADE_H

#include "stream/rows.h"

/* Fills in a capture's `*_done` fields and a note's `family`, where they are absent. */
void rows_upgrade(struct rows *rows);

#endif
