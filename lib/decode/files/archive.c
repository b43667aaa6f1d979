#include "decode/files/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "base/memory.h"
#include "base/spill/spill.h"

enum {
    TAR_MAGIC_AT = 257,
    COPY_SIZE = 256 << 10,
    DEPTH_MAX = 64,
    ENTRIES_MAX = 1 << 18,
    EXPANSION_MAX = 200, /* real captures pack to about an eighth */
    EXPANSION_ALLOWANCE = 256 << 20,
};

struct spooling {
    struct input *input;
    const struct input *packed;
    size_t entries;
    size_t bytes_given; /* bytes of the input that libarchive still points at */
    struct archive *archive;
    struct node *root;
    const struct node *newest;
    int64_t spool_size;
    char *block;
};

bool looks_like_archive(struct input *input)
{
    const size_t size = input_fill(input, TAR_MAGIC_AT + 5);
    const uint8_t *const bytes = input_bytes(input);
    return (size >= TAR_MAGIC_AT + 5 && memcmp(bytes + TAR_MAGIC_AT, "ustar", 5) == 0) ||
           (size >= 4 && (memcmp(bytes, "\x1F\x8B", 2) == 0 || memcmp(bytes, "PK\3\4", 4) == 0));
}

static la_ssize_t read_callback(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct spooling *const spooling = context;
    input_consume(spooling->input, spooling->bytes_given);
    spooling->bytes_given = input_fill(spooling->input, 1);
    *bytes = input_bytes(spooling->input);
    return failed() ? -1 : (la_ssize_t)spooling->bytes_given;
}

/* The data before a cut is valid. After any other error, that is not known. */
static void give_up(const struct spooling *spooling, bool is_cut)
{
    const char *const why = archive_error_string(spooling->archive);
    if (is_cut && spooling->newest)
        spooling->root->cut_at = spooling->newest;
    else
        fail("%s: cannot read the archive: %s", spooling->input->name,
             why ? why : "it is cut short");
}

/* Members of one folder come together, so the newest child is the likeliest. */
static struct node *obtain(struct node *parent, const char *name, bool is_folder)
{
    for (size_t i = parent->child_count; i-- > 0;) {
        struct node *const child = parent->children[i];
        if (child->is_folder == is_folder && strcmp(child->name, name) == 0)
            return child;
    }
    return node_spooled(parent, name, is_folder, parent->spool_fd);
}

static struct node *obtain_path(const struct spooling *spooling, const char *path, bool is_folder)
{
    char *const copy = xstrdup(path);
    char *rest = copy;
    struct node *node = spooling->root;
    size_t depth = 0;
    for (const char *part; node && (part = strsep(&rest, "/\\"));) {
        if (++depth > DEPTH_MAX)
            node = NULL;
        else if (*part && strcmp(part, ".") != 0 && strcmp(part, "..") != 0)
            node = obtain(node, part, is_folder || rest);
    }
    if (!node)
        fail("%s: a path in the archive is over the limit of %d folders deep",
             spooling->input->name, DEPTH_MAX);
    free(copy);
    return node;
}

static bool may_grow_to(int64_t size, const struct input *packed)
{
    return (size - EXPANSION_ALLOWANCE) / EXPANSION_MAX <= packed->offset ||
           fail("%s: unpacks to over the limit of %d times its size; if you trust it, unpack it "
                "first",
                packed->name, EXPANSION_MAX);
}

static void copy_entry(struct spooling *spooling, struct node *node)
{
    node->spool_offset = spooling->spool_size;
    la_ssize_t count = 0;
    while (may_grow_to(spooling->spool_size, spooling->packed) &&
           (count = archive_read_data(spooling->archive, spooling->block, COPY_SIZE)) > 0) {
        spill_write(node->spool_fd, spooling->block, (size_t)count, spooling->spool_size);
        spooling->spool_size += count;
    }
    node->size = spooling->spool_size - node->spool_offset;
    if (count < 0)
        give_up(spooling, !spooling->bytes_given);
}

static void add_entry(struct spooling *spooling, struct archive_entry *entry)
{
    const char *const path = archive_entry_pathname(entry);
    const char *const twin_path = archive_entry_hardlink(entry);
    const bool is_folder = archive_entry_filetype(entry) == AE_IFDIR;
    if (++spooling->entries > ENTRIES_MAX) {
        fail("%s: is over the limit of %d members; unpack it first", spooling->input->name,
             ENTRIES_MAX);
        return;
    }
    if (!path || (!is_folder && !twin_path && archive_entry_filetype(entry) != AE_IFREG)) {
        diag_note("%s: %s is not a regular file, and was skipped", spooling->input->name,
                  path ? path : "a member without a name");
        return;
    }
    struct node *const node = obtain_path(spooling, path, is_folder);
    spooling->newest = node;
    if (!node || node->is_folder)
        return;
    const struct node *const twin = twin_path ? obtain_path(spooling, twin_path, false) : NULL;
    if (twin) {
        node->spool_offset = twin->spool_offset;
        node->size = twin->size;
    } else {
        copy_entry(spooling, node);
    }
}

/* libarchive treats a tar that stops between two members as complete. */
static bool lacks_end_mark(struct archive *archive)
{
    return (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
           archive_filter_bytes(archive, 0) == archive_read_header_position(archive);
}

struct node *archive_spool(struct input *input, const struct input *packed)
{
    /* libarchive gives no name at all for one that the locale cannot spell. */
    setlocale(LC_CTYPE, "C.UTF-8");
    struct spooling spooling = {.input = input,
                                .packed = packed,
                                .archive = archive_read_new(),
                                .root = node_spooled(NULL, input->name, true, spill_open()),
                                .block = xmalloc(COPY_SIZE)};
    if (!spooling.archive)
        fatal("out of memory");
    archive_read_support_filter_gzip(spooling.archive);
    archive_read_support_format_tar(spooling.archive);
    archive_read_support_format_zip_streamable(spooling.archive);
    int status = archive_read_open(spooling.archive, &spooling, NULL, read_callback, NULL);
    while ((status == ARCHIVE_OK || status == ARCHIVE_WARN) && !failed() &&
           !spooling.root->cut_at) {
        struct archive_entry *entry = NULL;
        status = archive_read_next_header(spooling.archive, &entry);
        if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
            add_entry(&spooling, entry);
    }
    if (status != ARCHIVE_EOF || lacks_end_mark(spooling.archive))
        give_up(&spooling, !spooling.bytes_given || status == ARCHIVE_EOF);
    archive_read_free(spooling.archive);
    free(spooling.block);
    /* Padding follows the last member; its writer must not die of a closed pipe. */
    while (!failed() && input_fill(input, 1))
        input_consume(input, input_available(input));
    setlocale(LC_CTYPE, "C");
    if (!failed())
        return spooling.root;
    node_free(spooling.root);
    return NULL;
}

struct node *file_spool(struct input *input, const struct input *packed)
{
    struct node *const node = node_spooled(NULL, input->name, false, spill_open());
    for (size_t count; may_grow_to(node->size, packed) && (count = input_fill(input, 1));
         input_consume(input, count)) {
        spill_write(node->spool_fd, input_bytes(input), count, node->size);
        node->size += (int64_t)count;
    }
    if (!failed())
        return node;
    node_free(node);
    return NULL;
}
