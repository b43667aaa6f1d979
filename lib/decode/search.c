#include "decode/search.h"

#include <fnmatch.h>

#include "base/memory.h"

static const struct layout *const layouts[] = {&operator_layout, &insight_layout, &torch_layout,
                                               &export_layout,   &prof_layout,    &job_layout,
                                               &raw_layout};

static bool try_claim(struct search *search, struct node *node, bool is_given)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (layouts[i]->claims(node, is_given, search->options)) {
            *APPEND(search->finds, search->find_count) = (struct find){node, layouts[i]};
            node_forget(node);
            return true;
        }
    }
    return false;
}

static bool is_named_as_capture(const char *name)
{
    return fnmatch("PROF_*", name, 0) == 0 || fnmatch("*_ascend_pt", name, 0) == 0;
}

static void refuse_hollow(struct decoder *decoder, struct node *folder)
{
    decoder_refuse(decoder, "%s: holds no capture; it has neither raw data nor an export",
                   folder->path);
}

/* For a folder that only has a capture's name, so that its rank is not lost in silence. */
static const struct layout hollow_layout = {.decode = refuse_hollow};

/* Reads an archive that is named as a capture, unless it lies unpacked beside itself. */
static void consider_archive(struct search *search, const struct node *file)
{
    static const char *const suffixes[] = {".tar", ".tar.gz", ".tgz", ".tar.zst", ".zip"};
    const size_t size = strlen(file->name);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const size_t stem_size = size - MIN(strlen(suffixes[i]), size);
        if (strcmp(file->name + stem_size, suffixes[i]) != 0)
            continue;
        const char *const stem = text_intern(file->name, stem_size)->bytes;
        if (node_child(file->parent, stem))
            return;
        if (file->spool_fd < 0 && is_named_as_capture(stem))
            *APPEND(search->archives, search->archive_count) = xstrdup(file->path);
        else
            diag_note("%s: this archive was not opened; if it holds a capture, name it itself",
                      file->path);
    }
}

static void visit(struct search *search, struct node *node, bool is_given)
{
    if (try_claim(search, node, is_given))
        return;
    if (!node->is_folder && node->parent)
        consider_archive(search, node);
    const size_t found_before = search->find_count + search->archive_count;
    size_t count = 0;
    struct node **const children = node_children(node, &count);
    for (size_t i = 0; i < count && !failed(); i++) {
        if (strcmp(children[i]->name, "__MACOSX") != 0)
            visit(search, children[i], false);
    }
    if (search->find_count + search->archive_count > found_before)
        return;
    if (node->is_folder && !is_given && is_named_as_capture(node->name) && !node_denial(node))
        *APPEND(search->finds, search->find_count) = (struct find){node, &hollow_layout};
    node_forget(node);
}

static bool is_raw(struct find find)
{
    return find.layout != &export_layout && find.layout != &hollow_layout;
}

/* The path of raw data by that name, or null. */
static const char *raw_path(const struct search *search, const char *name)
{
    for (size_t i = 0; i < search->find_count; i++) {
        if (is_raw(search->finds[i]) && strcmp(search->finds[i].node->name, name) == 0)
            return search->finds[i].node->path;
    }
    for (size_t i = 0; i < search->archive_count; i++) {
        const char *const file = basename(search->archives[i]);
        if (strncmp(file, name, strlen(name)) == 0 && file[strlen(name)] == '.')
            return search->archives[i];
    }
    return NULL;
}

/* An earlier run's output may lie beside the capture that it was made from. */
static void drop_exports(struct search *search)
{
    size_t kept = 0;
    for (size_t i = 0; i < search->find_count; i++) {
        const struct find find = search->finds[i];
        const char *const raw = is_raw(find) ? NULL : raw_path(search, find.node->name);
        if (raw)
            diag_note("%s: passed over as an export of %s", find.node->path, raw);
        else
            search->finds[kept++] = find;
    }
    search->find_count = kept;
}

bool search_node(struct search *search, struct node *node)
{
    return try_claim(search, node, true);
}

void search_tree(struct search *search, struct node *root)
{
    visit(search, root, true);
    drop_exports(search);
}
