/* Decompresses zstd data, as a layer over an input. */
#ifndef STREAM_CODEC_UNZSTD_H
#define STREAM_CODEC_UNZSTD_H

#include "base/io/input.h"

enum { ZSTD_WINDOW_LOG_MAX = 27 }; /* 128 MiB, which is also the zstd program's limit */

/* Whether a zstd frame comes next, other than a packed frame of our own. */
bool unzstd_comes_next(struct input *input);

/*
 * Opens `inner` on the zstd frames that come next in `outer`. It ends where they end, and `outer`
 * continues from there.
 */
void unzstd_open(struct input *inner, struct input *outer);
void unzstd_close(struct input *inner);

/* For contents that detect truncation themselves. A cut then only ends the input. */
void unzstd_allow_cut(struct input *inner);

/* Whether an input that was read to its end is such a layer, and was cut short. */
bool unzstd_was_cut(const struct input *input);

#endif
