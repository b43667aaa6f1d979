/* Decompresses gzip data, as a layer over an input. */
#ifndef DECODE_FILES_GUNZIP_H
#define DECODE_FILES_GUNZIP_H

#include "base/io/input.h"

bool gunzip_comes_next(struct input *input);

/* Opens `inner` on the rest of `outer`. Broken or truncated data ends `inner` without failing. */
void gunzip_open(struct input *inner, struct input *outer);

/* Returns false if the data was broken or truncated. That has already been noted. */
bool gunzip_close(struct input *inner);

#endif
