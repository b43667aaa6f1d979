#include "decode/layout/search.h"

#include <fnmatch.h>

#include "base/io/output.h"
#include "base/memory.h"
#include "decode/layout/unread.h"

static const struct layout *const layouts[] = {&operator_layout, &insight_layout, &torch_layout,
                                               &export_layout,   &prof_layout,    &job_layout,
                                               &trace_layout,    &raw_layout};

void search_add(struct search *search, struct node *node, const struct layout *layout)
{
    *APPEND(search->finds, search->find_count) = (struct find){node, layout, node->path};
}

static bool try_claim(struct search *search, struct node *node, bool is_given)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (layouts[i]->claims(node, is_given, search->options)) {
            search_add(search, node, layouts[i]);
            node_forget(node);
            return true;
        }
    }
    return false;
}

bool is_named_as_capture(const char *name)
{
    return fnmatch("@(PROF_*|*_ascend_pt|*_ascend_ms|JOB????????+([A-Z0-9]))", name,
                   FNM_EXTMATCH) == 0;
}

static void refuse_empty_capture(struct decoder *decoder, struct node *folder)
{
    decoder_refuse(decoder, "%s: holds no capture; it has neither raw data nor an export",
                   folder->path);
}

const struct layout empty_capture_layout = {.decode = refuse_empty_capture};

const struct text *archive_stem(const char *name)
{
    static const char *const suffixes[] = {".tar", ".tar.gz", ".tgz",    ".tar.zst",
                                           ".zip", ".tar.xz", ".tar.bz2"};
    const struct text *const whole = text_of(name);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (text_ends_with(whole, suffixes[i]))
            return text_intern(name, whole->size - strlen(suffixes[i]));
    }
    return NULL;
}

/* Reads an archive that is named as a capture, unless it lies unpacked beside itself. */
static void consider_file(struct search *search, struct node *file)
{
    if (!search->unread_table && unread_table_named(file->name))
        search->unread_table = text_of(file->path);
    const struct text *const stem = archive_stem(file->name);
    if (!stem || node_child(file->parent, stem->bytes))
        return;
    if (file->spool_fd < 0 && (search->all_archives || is_named_as_capture(stem->bytes)))
        search_add(search, file, NULL);
    else
        diag_note(
            "%s: this archive was not opened; if it holds a capture, give its path as an operand",
            file->path);
}

static void visit(struct search *search, struct node *node, bool is_given)
{
    if (try_claim(search, node, is_given))
        return;
    if (!node->is_folder && node->parent)
        consider_file(search, node);
    const size_t found_before = search->find_count;
    size_t count = 0;
    struct node **const children = node_children(node, &count);
    for (size_t i = 0; i < count && !failed(); i++) {
        if (strcmp(children[i]->name, "__MACOSX") != 0 && !is_temp_file_name(children[i]->name))
            visit(search, children[i], false);
    }
    const bool has_finds = search->find_count > found_before;
    if (is_simulator_folder(node) && has_finds)
        diag_note("%s: only the simulator's visualize_data.bin is read, not its tables; to read a "
                  "trace.json, give its path as an operand",
                  node->path);
    else if (is_simulator_folder(node))
        search_add(search, node, &simulator_layout);
    else if (!has_finds && node->is_folder && !is_given && is_named_as_capture(node->name) &&
             (search->keeps_unreadable || !node_read_error(node)))
        search_add(search, node, &empty_capture_layout);
    if (!has_finds)
        node_forget(node);
}

bool search_node(struct search *search, struct node *node)
{
    return try_claim(search, node, true);
}

void search_tree(struct search *search, struct node *root)
{
    visit(search, root, true);
}
