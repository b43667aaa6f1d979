#include "decode/layout/operands.h"

#include <sys/stat.h>

#include "base/memory.h"
#include "decode/files/archive.h"
#include "decode/files/gunzip.h"
#include "decode/import/files.h"
#include "decode/import/timeline/timeline.h"
#include "decode/layout/copies.h"
#include "decode/layout/repeats.h"
#include "decode/layout/unread.h"
#include "decode/list.h"
#include "stream/codec/unzstd.h"
#include "stream/reader.h"

const struct text *no_capture_message(const struct search *search, const struct node *root)
{
    if (search->unread_table)
        return text_format("%s: holds no capture; %s is %s, which is not read; expected raw data, "
                           "or " TABLES_THAT_ARE_READ,
                           root->path, search->unread_table->bytes,
                           unread_table_named(search->unread_table->bytes)->bytes);
    return text_format("%s: holds no capture; expected a PROF_* folder with host/ and device_N/ in "
                       "it, or a JOB* or *_ascend_pt folder, or an op_summary, kernel_details or "
                       "msprof database",
                       root->path);
}

static struct node *add_root(struct operands *operands, const char *path)
{
    struct node *const root = node_at(path);
    if (root)
        *APPEND(operands->roots, operands->root_count) = root;
    return root;
}

/* A table is read with its slices and its timeline; a kernel's launch is named after its folder. */
static bool needs_its_folder(struct node *node, const struct layout *layout)
{
    if (!node || !node->parent)
        return false;
    if (layout == &operator_layout)
        return !node->name[strspn(node->name, "0123456789")];
    struct export_files files = {0};
    if (layout == &export_layout && !node->is_folder)
        export_files_beside(&files, node);
    free(files.items);
    return files.count > 1;
}

/* FOLDER/./NAME, as decode_list() writes it. */
static bool search_in_folder(struct operands *operands, const char *path)
{
    const char *const name = basename(path);
    if (name - path < 3 || strncmp(name - 3, "/./", 3) != 0)
        return false;
    struct node *const folder =
        add_root(operands, text_intern(path, (size_t)(name - 2 - path))->bytes);
    struct node *const node = folder && !node_read_error(folder) ? node_child(folder, name) : NULL;
    const struct layout *const layout = node && node->is_folder ? &operator_layout : &export_layout;
    if (!needs_its_folder(node, layout) || !layout->claims(node, true, operands->search.options))
        return false;
    search_add(&operands->search, node, layout);
    return true;
}

/* By its first bytes. A file that cannot be read may be one; decoding it will say why. */
static bool may_hold_capture(const struct node *file)
{
    struct input input;
    if (archive_stem(file->name) || node_read_error(file) || !input_open(&input, file->path))
        return true;
    const bool may = unzstd_comes_next(&input) || gunzip_comes_next(&input) ||
                     looks_like_archive(&input) || looks_like_timeline(&input) ||
                     looks_like_stream(&input);
    input_close(&input);
    return may;
}

static void search_folder(struct operands *operands, struct node *root)
{
    struct search *const search = &operands->search;
    const size_t found_before = search->find_count;
    search->unread_table = NULL;
    if (!operands->is_listing || !node_read_error(root))
        search_tree(search, root);
    if (search->find_count > found_before)
        return;
    if (!operands->is_listing)
        fail("%s", no_capture_message(search, root)->bytes);
    else if (is_named_as_capture(root->name) || node_read_error(root))
        search_add(search, root, &empty_capture_layout);
    else
        diag_note("%s", no_capture_message(search, root)->bytes);
}

static void search_path(struct operands *operands, const char *path)
{
    struct search *const search = &operands->search;
    struct stat status;
    const bool is_stdin = strcmp(path, "-") == 0;
    if (is_stdin ||
        (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))) {
        *APPEND(search->finds, search->find_count) = (struct find){.path = path};
        return;
    }
    struct node *const root = search_in_folder(operands, path) ? NULL : add_root(operands, path);
    if (root && root->is_folder) {
        search_folder(operands, root);
    } else if (root && !search_node(search, root)) {
        if (!operands->is_listing || may_hold_capture(root))
            search_add(search, root, NULL);
        else
            diag_note("%s: skipped: it is not a capture, export, archive or stream", path);
    }
}

void operands_search(struct operands *operands, struct words paths)
{
    operands->search.keeps_unreadable = operands->is_listing;
    for (size_t i = 0; i < paths.count && !failed(); i++)
        search_path(operands, paths.items[i]);
    if (!failed())
        drop_repeats(&operands->search);
}

size_t operands_count_unreadable(const struct operands *operands)
{
    size_t count = 0;
    for (size_t i = 0; i < operands->root_count; i++)
        count += operands->roots[i]->unreadable.count;
    return count;
}

void operands_free(struct operands *operands)
{
    if (operands->copies)
        copies_report(operands->copies, &operands->search);
    for (size_t i = 0; i < operands->root_count; i++)
        node_free(operands->roots[i]);
    free(operands->roots);
    free(operands->search.finds);
}

bool decode_list(struct words paths, const struct decode_options *options, bool all_archives,
                 void (*put)(const char *path))
{
    struct operands operands = {.search = {.options = options, .all_archives = all_archives},
                                .is_listing = true};
    operands_search(&operands, paths);
    if (!operands.search.find_count)
        diag_mark_failed(); /* each operand has had its note */
    for (size_t i = 0; i < operands.search.find_count && !failed(); i++) {
        const struct find find = operands.search.finds[i];
        if (needs_its_folder(find.node, find.layout))
            put(text_format("%.*s./%s", (int)(basename(find.path) - find.path), find.path,
                            find.node->name)
                    ->bytes);
        else
            put(find.path);
    }
    if (operands_count_unreadable(&operands))
        diag_mark_damaged();
    operands_free(&operands);
    return !failed();
}
