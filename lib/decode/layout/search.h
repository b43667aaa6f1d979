/* Finds the captures in a tree, and the layout of each. Zeroed is empty and ready. */
#ifndef DECODE_LAYOUT_SEARCH_H
#define DECODE_LAYOUT_SEARCH_H

#include "decode/layout/layout.h"

struct find {
    struct node *node;           /* null for a pipe or the like, which has only a path */
    const struct layout *layout; /* null for an archive, timeline or stream: its bytes tell */
    const char *path;
};

struct search {
    const struct decode_options *options;
    bool keeps_unreadable; /* folders with a capture's name are found even so */
    bool all_archives;     /* not only those that are named as captures */
    struct find *finds;    /* to free() */
    size_t find_count;
    const struct text *unread_table; /* the path of the first that was met */
};

/* For a folder that only has a capture's name, so that its rank is not lost in silence. */
extern const struct layout empty_capture_layout;

/* All add to what was found. search_node() looks at nothing but the node that the user named. */
void search_add(struct search *search, struct node *node, const struct layout *layout);
bool search_node(struct search *search, struct node *node);
void search_tree(struct search *search, struct node *root);

bool is_named_as_capture(const char *name);

/* The name without its suffix if that is an archive's; else null. */
const struct text *archive_stem(const char *name);

#endif
