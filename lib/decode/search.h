/* Finds the captures in a tree, and the layout of each. Zeroed is empty and ready. */
#ifndef DECODE_SEARCH_H
#define DECODE_SEARCH_H

#include "decode/layout.h"

struct find {
    struct node *node;
    const struct layout *layout;
};

struct search {
    const struct decode_options *options;
    struct find *finds;
    size_t find_count;
    char **archives; /* the paths of those that are to be read as well, each to free() */
    size_t archive_count;
};

/* Both add to what was found. The first looks at nothing but the node that the user named. */
bool search_node(struct search *search, struct node *node);
void search_tree(struct search *search, struct node *root);

#endif
