/* A layout is one way to arrange a capture in folders and files. search.c lists the layouts. */
#ifndef DECODE_LAYOUT_LAYOUT_H
#define DECODE_LAYOUT_LAYOUT_H

#include "decode/decoder.h"

struct layout {
    /* `is_given` means that the user named this node, so a weak match is enough. */
    bool (*claims)(struct node *node, bool is_given, const struct decode_options *options);
    /* Ends with decoder_run(), or with decoder_refuse() before anything is written. */
    void (*decode)(struct decoder *decoder, struct node *node);
};

extern const struct layout torch_layout;    /* *_ascend_pt folders with raw data */
extern const struct layout export_layout;   /* the vendor's results, if there is no raw data */
extern const struct layout prof_layout;     /* PROF_* folders */
extern const struct layout job_layout;      /* JOB* folders */
extern const struct layout operator_layout; /* a kernel under msprof op */
extern const struct layout insight_layout;  /* visualize_data.bin */
extern const struct layout trace_layout;    /* a Kineto trace in a folder */
extern const struct layout raw_layout;      /* one raw file */

/* For a PROF_* folder inside a larger capture. Preparing does everything except decoder_run(). */
bool prof_has_raw_data(struct node *folder);
bool prof_prepare(struct decoder *decoder, struct node *folder);

/* Whether export_layout would accept a file with these bytes. */
bool looks_like_export(struct input *input);
bool looks_like_insight(struct input *input);

#endif
