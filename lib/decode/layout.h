/* A layout is one way in which a capture lies in folders and files. decode.c lists them. */
#ifndef DECODE_LAYOUT_H
#define DECODE_LAYOUT_H

#include "decode/decoder.h"

struct layout {
    /* `is_given`: the user named this very node, so a likeness that is weak will do. */
    bool (*claims)(struct node *node, bool is_given, const struct decode_options *options);
    /* Ends with decoder_run(), or with decoder_refuse() before anything is written. */
    void (*decode)(struct decoder *decoder, struct node *node);
};

extern const struct layout prof_layout; /* PROF_* folders */
extern const struct layout job_layout;  /* JOB* folders */
extern const struct layout raw_layout;  /* one raw file */

#endif
