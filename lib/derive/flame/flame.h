/*
 * Implements prof-flame: adds up a weight under stacks of frames; prof-flame(1) has the stacks.
 * To begin, zero the struct and set the options. Then call flame_run(); or, from another stage,
 * flame_open(), flame_add() and flame_close() for each capture, and flame_tree_finish() at the end.
 * Release the result with flame_tree_free().
 */
#ifndef DERIVE_FLAME_FLAME_H
#define DERIVE_FLAME_FLAME_H

#include "derive/flame/host_tree.h"
#include "stream/stage.h"

enum flame_weight { FLAME_COMPUTE, FLAME_COMM, FLAME_HOST, FLAME_IDLE, FLAME_MEMORY };

struct flame {
    enum flame_weight weight;
    bool wants_all_frames; /* for FLAME_COMPUTE and FLAME_COMM; it spills the host's records */
    bool wants_ranks;      /* a frame for each capture */

    struct flame_tree tree;

    /* private */
    struct flame_frame *top;
    struct host_tree host;
};

void flame_open(struct flame *flame, const struct capture_context *context);
void flame_add(struct flame *flame, struct batch *batch); /* of any kind */
void flame_close(struct flame *flame);

/* Reads the files, or stdin, and finishes the tree. */
bool flame_run(struct flame *flame, struct words paths);

#endif
