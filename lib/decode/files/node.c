#include "decode/files/node.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io/encoding.h"
#include "base/memory.h"
#include "base/text.h"

static struct node *new_node(struct node *parent, const char *name)
{
    struct node *const node = xcalloc(1, sizeof *node);
    node->name = xstrdup(name);
    node->parent = parent;
    node->spool_fd = -1;
    if (!parent) {
        node->path = xstrdup(name);
        return node;
    }
    const bool has_slash = parent->path[0] && parent->path[strlen(parent->path) - 1] == '/';
    node->path = xformat("%s%s%s", parent->path, has_slash ? "" : "/", name);
    *APPEND(parent->children, parent->child_count) = node;
    parent->is_sorted = false;
    return node;
}

static void describe(struct node *node, const struct stat *status)
{
    node->is_folder = S_ISDIR(status->st_mode);
    node->size = status->st_size;
    node->file_system = status->st_dev;
    node->inode = status->st_ino;
}

struct node *node_at(const char *path)
{
    struct stat status;
    char *const resolved = stat(path, &status) == 0 ? realpath(path, NULL) : NULL;
    if (!resolved) {
        fail("%s: cannot read: %s", path, strerror(errno));
        return NULL;
    }
    struct node *const node = new_node(NULL, path);
    describe(node, &status);
    /* A folder given as "." or through a link still goes by its own name. */
    const char *const named = node->is_folder ? resolved : path;
    const char *const slash = strrchr(named, '/');
    free(node->name);
    node->name = xstrdup(slash ? slash + 1 : named);
    free(resolved);
    return node;
}

struct node *node_spooled(struct node *parent, const char *name, bool is_folder, int spool_fd)
{
    struct node *const node = new_node(parent, name);
    node->is_folder = is_folder;
    node->is_listed = true;
    node->spool_fd = spool_fd;
    return node;
}

static void free_children(struct node *node)
{
    while (node->child_count)
        node_free(node->children[--node->child_count]);
    free(node->children);
    node->children = NULL;
    node->is_listed = false;
}

void node_free(struct node *node)
{
    free_children(node);
    if (!node->parent && node->spool_fd >= 0)
        close(node->spool_fd);
    map_free(&node->unreadable, NULL);
    free(node->path);
    free(node->name);
    free(node);
}

void node_forget(struct node *node)
{
    if (node->spool_fd < 0)
        free_children(node);
}

static bool leads_back_up(const struct node *node, const struct stat *status)
{
    for (; node; node = node->parent) {
        if (node->file_system == status->st_dev && node->inode == status->st_ino)
            return true;
    }
    return false;
}

const char *node_read_error(const struct node *node)
{
    const int needed = node->is_folder ? R_OK | X_OK : R_OK;
    return node->spool_fd < 0 && access(node->path, needed) != 0 ? strerror(errno) : NULL;
}

/* True, with a note, for what lies below a root and cannot be read. */
static bool is_passed_over(const struct node *node)
{
    const char *const why = node->parent ? node_read_error(node) : NULL;
    if (!why)
        return false;
    struct node *root = node->parent;
    while (root->parent)
        root = root->parent;
    /* A folder is listed again after node_forget(), but reported only once. */
    if (map_put(&root->unreadable, text_of(node->path)->hash, root) == NULL)
        diag_note("%s: cannot read: %s; continuing without it", node->path, why);
    return true;
}

static void list(struct node *node)
{
    if (is_passed_over(node))
        return;
    DIR *const folder = opendir(node->path);
    if (!folder) {
        fail("%s: cannot read: %s", node->path, strerror(errno));
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        if (fstatat(dirfd(folder), entry->d_name, &status, 0) != 0)
            diag_note("%s/%s: skipped: %s", node->path, entry->d_name, strerror(errno));
        else if (S_ISREG(status.st_mode) ||
                 (S_ISDIR(status.st_mode) && !leads_back_up(node, &status)))
            describe(new_node(node, entry->d_name), &status);
    }
    closedir(folder);
}

static int by_name(const void *a, const void *b)
{
    return strverscmp((*(struct node *const *)a)->name, (*(struct node *const *)b)->name);
}

struct node **node_children(struct node *node, size_t *count)
{
    *count = 0;
    if (!node || !node->is_folder)
        return NULL;
    if (!node->is_listed)
        list(node);
    if (!node->is_sorted && node->child_count)
        qsort(node->children, node->child_count, sizeof(struct node *), by_name);
    node->is_listed = node->is_sorted = true;
    *count = node->child_count;
    return node->children;
}

struct node *node_child(struct node *node, const char *name)
{
    size_t count = 0;
    struct node **const children = node_children(node, &count);
    const struct node wanted = {.name = (char *)name}, *const key = &wanted;
    struct node **const found =
        count ? bsearch(&key, children, count, sizeof(struct node *), by_name) : NULL;
    return found ? *found : NULL;
}

struct node *node_numbered_child(struct node *node, const char *name)
{
    size_t count = 0;
    struct node **const children = node_children(node, &count);
    for (size_t i = 0; i < count; i++) {
        if (children[i]->is_folder || strncmp(children[i]->name, name, strlen(name)) != 0)
            continue;
        const char *const rest = children[i]->name + strlen(name);
        if (!*rest || (*rest == '.' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]))
            return children[i];
    }
    return NULL;
}

bool node_open(struct node_reader *reader, const struct node *node)
{
    const int fd = node->spool_fd >= 0 ? node->spool_fd : open(node->path, O_RDONLY | O_CLOEXEC);
    *reader = (struct node_reader){.node = fd < 0 ? NULL : node, .fd = fd};
    if (fd < 0)
        fail("%s: cannot read: %s", node->path, strerror(errno));
    return fd >= 0;
}

ssize_t node_try_read(const struct node_reader *reader, void *into, size_t room)
{
    const struct node *const node = reader->node;
    const size_t wanted = MIN(room, (size_t)(node->size - reader->offset));
    ssize_t count = 0;
    do
        count = wanted ? pread(reader->fd, into, wanted, node->spool_offset + reader->offset) : 0;
    while (count < 0 && errno == EINTR);
    return count;
}

size_t node_read(struct node_reader *reader, void *into, size_t room)
{
    const ssize_t count = node_try_read(reader, into, room);
    if (count <= 0 && room && reader->offset != reader->node->size)
        return fail("%s: cannot read: %s", reader->node->path,
                    count ? strerror(errno) : "it shrank while it was being read");
    reader->offset += count;
    return (size_t)count;
}

void node_close(struct node_reader *reader)
{
    if (reader->node && reader->node->spool_fd < 0)
        close(reader->fd);
    reader->node = NULL;
}

static size_t pull(struct input *input, void *into, size_t room)
{
    return node_read(input->context, into, room);
}

void node_as_input(struct node_reader *reader, struct input *input)
{
    *input = (struct input){.name = reader->node->path, .pull = pull, .context = reader};
}

bool node_read_all(const struct node *node, size_t limit, struct buffer *contents)
{
    const size_t size = (size_t)node->size;
    struct node_reader reader;
    if (size > limit)
        return fail("%s: is over the limit of %zu bytes for such a file", node->path, limit);
    if (is_passed_over(node) || !node_open(&reader, node))
        return false;
    struct input input;
    node_as_input(&reader, &input);
    peek_text(&input, size, contents);
    input_close(&input);
    node_close(&reader);
    return !failed();
}
