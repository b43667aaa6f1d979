/* Finds the captures in a tree, and the layout of each. A zeroed search is empty and ready. */
#ifndef DECODE_LAYOUT_SEARCH_H
#define DECODE_LAYOUT_SEARCH_H

#include "decode/layout/layout.h"

struct find {
    struct node *node;           /* null for a pipe or the like, which has only a path */
    const struct layout *layout; /* null for an archive, timeline or stream: its bytes decide */
    const char *path;
};

struct search {
    const struct decode_options *options;
    bool keeps_unreadable; /* unreadable folders with a capture's name are found too */
    bool all_archives;     /* not only those that are named as captures */
    struct find *finds;    /* to free() */
    size_t find_count;
    const struct text *unread_table; /* the path of the first one that was found */
};

/* For a folder that has only the name of a capture, so that its rank is not lost silently. */
extern const struct layout empty_capture_layout;

/* These add to the results. search_node() looks only at the node that the user named. */
void search_add(struct search *search, struct node *node, const struct layout *layout);
bool search_node(struct search *search, struct node *node);
void search_tree(struct search *search, struct node *root);

bool is_named_as_capture(const char *name);

/* Returns the name without its archive suffix, or null if it has no such suffix. */
const struct text *archive_stem(const char *name);

#endif
