#include "decode/layout/repeats.h"

#include <fnmatch.h>
#include <fts.h>
#include <sys/stat.h>

#include "base/io/earlier_files.h"
#include "base/memory.h"
#include "decode/import/files.h"

enum { DATA_DEPTH = 4 }; /* x_ascend_pt/PROF_x/device_0/data/file */

/* From the best source to the worst. */
enum find_source { RAW_DATA, EXPORT, OWN_EXPORT, NO_DATA };

struct candidate {
    struct find find;
    char *real_path;          /* null in an archive */
    const struct text *name;  /* as an export of it would be called */
    const struct text *inner; /* the PROF_* folder that is read as a part of a PyTorch run */
    enum find_source source;
    bool is_linked, is_dropped;
};

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

static const struct node *root_of(const struct node *node)
{
    while (node->parent)
        node = node->parent;
    return node;
}

static bool is_behind_link(const struct node *node)
{
    struct stat status;
    while (node && !(lstat(node->path, &status) == 0 && S_ISLNK(status.st_mode)))
        node = node->parent;
    return node != NULL;
}

/* The vendor never puts msprof's database beside the PyTorch profiler's output; prof-export does.
 */
static bool is_own_export(struct node *folder)
{
    size_t count = 0;
    struct node **const children = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        if (matches("msprof_+([0-9]).db", children[i]->name) &&
            (node_child(folder, "ASCEND_PROFILER_OUTPUT") || file_is_marked(children[i]->path) ||
             (folder->parent && strcmp(folder->parent->name, "prof-out") == 0)))
            return true;
    }
    return false;
}

static const struct text *first_raw_folder(struct node *folder)
{
    size_t count = 0;
    struct node **const children = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        if (children[i]->is_folder && prof_has_raw_data(children[i]))
            return text_of(children[i]->name);
    }
    return NULL;
}

static struct candidate describe(struct find find)
{
    struct candidate self = {.find = find};
    struct node *const node = find.node;
    if (!node)
        return self;
    self.real_path = node->spool_fd < 0 ? realpath(node->path, NULL) : NULL;
    self.is_linked = self.real_path && is_behind_link(node);
    self.name = find.layout ? NULL : archive_stem(node->name);
    self.name = self.name ? self.name : text_of(node->name);
    if (find.layout == &empty_capture_layout)
        self.source = NO_DATA;
    else if (find.layout == &export_layout || export_file_of(node).sort != NO_EXPORT)
        self.source = is_own_export(node) ? OWN_EXPORT : EXPORT;
    else if (find.layout == &torch_layout)
        self.inner = first_raw_folder(node);
    node_forget(node);
    return self;
}

static void drop(struct candidate *self, const char *relation, const struct candidate *other)
{
    self->is_dropped = true;
    if (strcmp(self->find.path, other->find.path) == 0)
        diag_note("%s: was reached more than once, and is read once", self->find.path);
    else
        diag_note("%s: skipped as %s %s", self->find.path, relation, other->find.path);
}

static uint64_t file_identity(const struct stat *status)
{
    return hash_word(hash_word(status->st_dev) ^ status->st_ino);
}

/* Of the files, not of their folder: a tree of links to a capture's files is that capture. */
static uint64_t files_identity(char *path)
{
    uint64_t identity = 0;
    FTS *const walk = fts_open((char *[]){path, NULL}, FTS_LOGICAL, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F)
            identity += file_identity(entry->fts_statp);
        else if (entry->fts_level >= DATA_DEPTH)
            fts_set(walk, entry, FTS_SKIP);
    }
    if (walk)
        fts_close(walk);
    return identity ? identity : text_of(path)->hash;
}

/* A path without a link is preferred, since it has the capture's own name. */
static void drop_same_files(struct candidate *all, size_t count)
{
    struct map firsts = {0};
    for (int takes_links = 0; takes_links < 2; takes_links++) {
        for (struct candidate *self = all; self < all + count; self++) {
            if (!self->real_path || self->is_linked != takes_links)
                continue;
            const uint64_t identity = files_identity(self->real_path);
            const struct candidate *const first = map_get(&firsts, identity);
            if (first)
                drop(self, "the same capture as", first);
            else
                map_put(&firsts, identity, self);
        }
    }
    map_free(&firsts, NULL);
}

/* A capture's folder may also hold what is not read with it: a stream, or another capture. */
static bool is_part_of(const struct candidate *self, const struct candidate *outer)
{
    const struct layout *const layout = self->find.layout;
    if (layout == &prof_layout || layout == &torch_layout)
        return text_is(outer->inner, basename(self->real_path));
    return outer->source != NO_DATA && (layout || self->source == EXPORT);
}

static void drop_parts(struct candidate *all, size_t count)
{
    struct map by_path = {0};
    for (struct candidate *self = all; self < all + count; self++) {
        if (self->real_path && !self->is_dropped && self->source != NO_DATA)
            map_put(&by_path, text_of(self->real_path)->hash, self);
    }
    for (struct candidate *self = all; self < all + count; self++) {
        const char *const path = self->real_path;
        for (const char *end = path; end && !self->is_dropped && (end = strchr(end + 1, '/'));) {
            const struct candidate *const outer =
                map_get(&by_path, text_intern(path, (size_t)(end - path))->hash);
            if (outer && is_part_of(self, outer))
                drop(self, "a part of", outer);
        }
        const struct text *const stem = path && !self->is_dropped ? archive_stem(path) : NULL;
        const struct candidate *const unpacked = stem ? map_get(&by_path, stem->hash) : NULL;
        if (unpacked)
            drop(self, "an archive of", unpacked);
    }
    map_free(&by_path, NULL);
}

/* The profilers put the time in a capture's name. Other names, such as rank0, are used again. */
static bool is_unique_name(const struct text *name)
{
    return is_named_as_capture(name->bytes) &&
           matches("*_20[0-9][0-9][01][0-9][0-3][0-9][0-9][0-9][0-9][0-9][0-9][0-9]*", name->bytes);
}

static bool is_export_of(const struct candidate *self, const struct candidate *best)
{
    if (self == best || self->source == RAW_DATA)
        return false;
    if (self->source == NO_DATA)
        return best->source == RAW_DATA && root_of(self->find.node) == root_of(best->find.node);
    if (is_unique_name(self->name))
        return true;
    return self->source > best->source &&
           (self->source == OWN_EXPORT || root_of(self->find.node) == root_of(best->find.node));
}

static void keep_better(struct map *by_name, const struct text *name, struct candidate *self)
{
    const struct candidate *const best = name ? map_get(by_name, name->hash) : NULL;
    if (name && (!best || self->source < best->source))
        map_put(by_name, name->hash, self);
}

/* An export has the name of the capture that it was made from. */
static void drop_exports(struct candidate *all, size_t count)
{
    struct map by_name = {0};
    for (struct candidate *self = all; self < all + count; self++) {
        if (self->is_dropped)
            continue;
        keep_better(&by_name, self->name, self);
        keep_better(&by_name, self->inner, self);
        if (self->real_path)
            keep_better(&by_name, text_of(basename(self->real_path)), self);
    }
    for (struct candidate *self = all; self < all + count; self++) {
        const struct candidate *const best =
            self->name && !self->is_dropped ? map_get(&by_name, self->name->hash) : NULL;
        if (best && is_export_of(self, best))
            drop(self, "an export of", best);
    }
    map_free(&by_name, NULL);
}

void drop_repeats(struct search *search)
{
    const size_t count = search->find_count;
    if (count < 2)
        return;
    struct candidate *const all = xcalloc(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = describe(search->finds[i]);
    drop_same_files(all, count);
    drop_parts(all, count);
    drop_exports(all, count);
    search->find_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!all[i].is_dropped)
            search->finds[search->find_count++] = all[i].find;
        free(all[i].real_path);
    }
    free(all);
}
