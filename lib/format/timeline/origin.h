/*
 * One origin for all the captures of a timeline: that of the earliest, which may come last.
 *
 * Files are looked through first. A pipe is read ahead into $TMPDIR: to its end if it shows a rank
 * or a second capture, and otherwise only a little, so that one large capture still streams.
 */
#ifndef FORMAT_TIMELINE_ORIGIN_H
#define FORMAT_TIMELINE_ORIGIN_H

#include "stream/stage.h"

/* As stage_run(), but first sets `origin_ns`; to ABSENT if it saw no capture. */
bool stage_run_with_origin(const struct stage *stage, struct words paths, int64_t *origin_ns);

#endif
