/*
 * The files of the input, as one tree, whether they lie on disk or came out of an archive.
 * A folder on disk is listed when it is first asked for. Errors go to fail().
 */
#ifndef DECODE_FILES_NODE_H
#define DECODE_FILES_NODE_H

#include "base/io/input.h"
#include "base/map.h"

struct node {
    char *path; /* for messages; on disk, also for open() */
    char *name;
    bool is_folder;
    int64_t size;
    struct node *parent;
    struct map unreadable;     /* of a root: those below it that could not be read */
    const struct node *cut_at; /* of an archive that ends too soon: the last that came of it */

    /* private */
    struct node **children;
    size_t child_count;
    bool is_listed, is_sorted;
    int spool_fd; /* the spill file that holds the bytes, or -1 on disk */
    int64_t spool_offset;
    uint64_t file_system, inode;
};

/* A root on disk, or null. */
struct node *node_at(const char *path);

/* A node whose bytes lie in a spill file, or a folder of such. A root owns the descriptor. */
struct node *node_spooled(struct node *parent, const char *name, bool is_folder, int spool_fd);

/* Frees a root and all below it. */
void node_free(struct node *node);

/* Frees what was listed below a folder on disk; it would be listed again. */
void node_forget(struct node *node);

/* In natural order: slice_2 comes before slice_10. A null node has none. */
struct node **node_children(struct node *node, size_t *count);
struct node *node_child(struct node *node, const char *name);

/* The first file whose name is `name`, or that and a dot and a number; or null. */
struct node *node_numbered_child(struct node *node, const char *name);

/* Null, or why the file or folder cannot be read. */
const char *node_read_error(const struct node *node);

/* Reads a file from its start, as far as it reached when it was listed. */
struct node_reader {
    const struct node *node;
    int fd;
    int64_t offset;
};

bool node_open(struct node_reader *reader, const struct node *node);
size_t node_read(struct node_reader *reader, void *into, size_t room);
void node_close(struct node_reader *reader);

/* The same as an input, which lasts until both are closed. */
void node_as_input(struct node_reader *reader, struct input *input);

/* A whole text, as UTF-8 without a byte order mark. One over `limit` bytes is a failure. An
 * unreadable one below a root is not: it is noted, and counted in the root. */
bool node_read_all(const struct node *node, size_t limit, struct buffer *contents);

#endif
