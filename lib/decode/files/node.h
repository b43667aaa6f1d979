/*
 * The input files as one tree of nodes, on disk or from an archive. A folder on disk is listed when
 * it is first needed. Errors go to fail().
 */
#ifndef DECODE_FILES_NODE_H
#define DECODE_FILES_NODE_H

#include <sys/types.h>

#include "base/io/input.h"
#include "base/map.h"

struct node {
    char *path; /* for messages; on disk, also for open() */
    char *name;
    bool is_folder;
    int64_t size;
    struct node *parent;
    struct map unreadable;     /* in a root: the count of unreadable nodes below it */
    const struct node *cut_at; /* in a truncated archive: the last node that was read */

    /* private */
    struct node **children;
    size_t child_count;
    bool is_listed, is_sorted;
    int spool_fd; /* the spill file that holds the bytes, or -1 on disk */
    int64_t spool_offset;
    uint64_t file_system, inode;
};

/* Returns a root on disk, or null. */
struct node *node_at(const char *path);

/* Makes a file in a spill file, or a folder of such files. A root owns the descriptor. */
struct node *node_spooled(struct node *parent, const char *name, bool is_folder, int spool_fd);

/* Frees a root and all below it. */
void node_free(struct node *node);

/* Frees the nodes below a folder on disk. The folder is listed again if needed. */
void node_forget(struct node *node);

/* The children are in natural order: slice_2 comes before slice_10. A null node has none. */
struct node **node_children(struct node *node, size_t *count);
struct node *node_child(struct node *node, const char *name);

/* Returns the first file called `name` or `name`.NUMBER, or null. */
struct node *node_numbered_child(struct node *node, const char *name);

/* Returns why the file or folder cannot be read, or null. */
const char *node_read_error(const struct node *node);

/* Reads a file from its start, up to the size that it had when it was listed. */
struct node_reader {
    const struct node *node;
    int fd;
    int64_t offset;
};

bool node_open(struct node_reader *reader, const struct node *node);
size_t node_read(struct node_reader *reader, void *into, size_t room);
void node_close(struct node_reader *reader);

/* Like pread() at the offset, which stays. It reports nothing, so any thread may call it. */
ssize_t node_try_read(const struct node_reader *reader, void *into, size_t room);

/* Reads the file through an input, which is valid until both are closed. */
void node_as_input(struct node_reader *reader, struct input *input);

/*
 * Reads a complete text file as UTF-8, without a byte order mark. A file of more than `limit` bytes
 * is a failure. An unreadable file below a root is not: it is noted, and counted in the root.
 */
bool node_read_all(const struct node *node, size_t limit, struct buffer *contents);

#endif
