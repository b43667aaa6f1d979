/* gzip as a layer over an input. */
#ifndef DECODE_FILES_GUNZIP_H
#define DECODE_FILES_GUNZIP_H

#include "base/io/input.h"

bool gunzip_comes_next(struct input *input);

/* Opens `inner` on the rest of `outer`. Data that is broken or cut short only ends it. */
void gunzip_open(struct input *inner, struct input *outer);

/* Returns false if it ended that way, which has been noted. */
bool gunzip_close(struct input *inner);

#endif
