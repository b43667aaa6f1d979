/*
 * The frames of a flame graph, as a tree. Equal paths share a frame. A zeroed tree is empty and
 * ready. lib/derive/flame fills it.
 */
#ifndef MODEL_FLAME_TREE_H
#define MODEL_FLAME_TREE_H

#include "base/text.h"

enum { FLAME_FRAMES_MAX = 1 << 18 };

struct flame_frame {
    const struct text *name; /* null in the root */
    struct flame_frame *parent;
    int64_t self; /* the weight that is in none of its children */

    /* Set by flame_tree_finish(). Children are in order of name. None has a total of 0. */
    union {
        int64_t total;
        uint64_t key; /* private, until then */
    };
    struct flame_frame *first_child, *next_sibling;
};

struct flame_tree {
    struct flame_frame root;
    bool is_full; /* some frames were not added, and their weight went to their callers */

    /* private */
    struct flame_frame *frames; /* has room for all, so they never move */
    uint32_t count, *index;     /* a hash table of their numbers, from 1 */
};

/* Finds or adds that child. Returns `parent` if the name is null, or if the tree is full. */
struct flame_frame *flame_tree_child(struct flame_tree *tree, struct flame_frame *parent,
                                     const struct text *name);

/* Call it once, after the last weight is added. */
void flame_tree_finish(struct flame_tree *tree);

void flame_tree_free(struct flame_tree *tree);

#endif
