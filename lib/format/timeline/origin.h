/*
 * Finds one time origin for all captures of a timeline. It is the origin of the earliest capture,
 * which may come last in the input.
 *
 * Files are scanned first. A pipe is read ahead into $TMPDIR. If the pipe shows a rank or a second
 * capture, it is read to its end. Otherwise only a little is read, so that one large capture still
 * streams.
 */
#ifndef FORMAT_TIMELINE_ORIGIN_H
#define FORMAT_TIMELINE_ORIGIN_H

#include "stream/stage.h"

/* Works like stage_run(), but first sets `origin_ns`, which is ABSENT if there is no capture. */
bool stage_run_with_origin(const struct stage *stage, struct words paths, int64_t *origin_ns);

#endif
