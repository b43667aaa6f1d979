#include "decode/import/files.h"

#include <fnmatch.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

enum { FILE_DATE_DIGITS = 14 };

#define DIGITS "0123456789"

static const char *const patterns[NO_EXPORT] = {
    [TORCH_DATABASE] = "ascend_@(pytorch|mindspore)_profiler*([0-9_]).db",
    [KERNEL_DETAILS] = "*kernel_details*.csv",
    [MSPROF_DATABASE] = "msprof*([0-9_]).db",
    [OP_SUMMARY] = "op_summary!(_no_op_name*).csv",
    [TORCH_TIMELINE] = "trace_view*.json",
    [MSPROF_TIMELINE] = "msprof*([0-9_]|slice).json",
};

static bool is_named(const struct node *node, const char *pattern)
{
    return fnmatch(pattern, node->name, FNM_EXTMATCH | FNM_CASEFOLD | FNM_PERIOD) == 0;
}

static bool is_output_folder(const struct node *node)
{
    return node->is_folder &&
           is_named(node, "@(ASCEND_PROFILER_OUTPUT|mindstudio_profiler_output)");
}

static bool is_device_folder(const struct node *node)
{
    return node && node->is_folder && is_named(node, "device_+([0-9])");
}

/* ABSENT if they do not fit. */
static int64_t digits_at(const char *digits)
{
    int64_t number = 0;
    return parse_decimal(digits, strspn(digits, DIGITS), 0, &number, NULL) ? number : ABSENT;
}

static struct export_file parse_name(struct node *node, enum export_sort sort)
{
    struct export_file file = {node, sort, NULL, ABSENT, ABSENT, ABSENT};
    struct buffer series = {0};
    for (const char *at = node->name; *at;) {
        if (strncmp(at, "_slice_", 7) == 0 && strspn(at + 7, DIGITS)) {
            file.slice = digits_at(at + 7);
            at += 7 + strspn(at + 7, DIGITS);
        } else if (*at == '_' && strspn(at + 1, DIGITS) >= FILE_DATE_DIGITS) {
            file.file_date = digits_at(at + 1);
            at += 1 + strspn(at + 1, DIGITS);
        } else {
            buffer_add_char(&series, *at++);
        }
    }
    file.series = text_of_buffer(&series);
    buffer_free(&series);
    if (node->parent && is_device_folder(node->parent->parent))
        file.device = digits_at(node->parent->parent->name + strlen("device_"));
    return file;
}

struct export_file export_file_of(struct node *node)
{
    for (enum export_sort sort = 0; !node->is_folder && sort < NO_EXPORT; sort++) {
        if (is_named(node, patterns[sort]))
            return parse_name(node, sort);
    }
    return (struct export_file){node, NO_EXPORT, NULL, ABSENT, ABSENT, ABSENT};
}

static void add_newest(struct export_files *files, struct export_file file)
{
    for (struct export_file *other = files->items; other != files->items + files->count; other++) {
        if (other->node->parent == file.node->parent && text_equal(other->series, file.series) &&
            other->slice == file.slice) {
            *other = other->file_date > file.file_date ? *other : file;
            return;
        }
    }
    *APPEND(files->items, files->count) = file;
}

/* A table that was exported both as one file and in slices counts once. */
static void drop_superseded(struct export_files *files)
{
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        const struct export_file file = files->items[i];
        bool is_repeat = false;
        for (size_t j = 0; j < files->count && file.slice != ABSENT; j++)
            is_repeat |= files->items[j].slice == ABSENT &&
                         files->items[j].node->parent == file.node->parent &&
                         text_equal(files->items[j].series, file.series);
        if (!is_repeat)
            files->items[kept++] = file;
    }
    files->count = kept;
}

void export_files_gather(struct export_files *files, struct node *folder)
{
    size_t count = 0;
    struct node **const children = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        struct node *const child = children[i];
        const struct export_file file = export_file_of(child);
        if (file.sort != NO_EXPORT)
            add_newest(files, file);
        else if (is_output_folder(child) || is_device_folder(child) ||
                 (is_device_folder(folder) && is_named(child, "@(summary|timeline)")) ||
                 (is_named(child, "PROF_*") && node_child(folder, "ASCEND_PROFILER_OUTPUT")))
            export_files_gather(files, child);
    }
    drop_superseded(files);
}

void export_files_named(struct export_files *files, struct node *folder, const char *pattern)
{
    size_t count = 0;
    struct node **const children = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        if (!children[i]->is_folder && is_named(children[i], pattern))
            add_newest(files, parse_name(children[i], NO_EXPORT));
    }
    drop_superseded(files);
}

bool is_export_folder(struct node *folder)
{
    size_t count = 0;
    struct node **const children = node_children(folder, &count);
    bool is_laid_out = is_output_folder(folder);
    for (size_t i = 0; i < count; i++)
        is_laid_out |= is_output_folder(children[i]) || is_device_folder(children[i]);
    return is_laid_out;
}

void export_files_beside(struct export_files *files, struct node *file)
{
    const struct export_file own = export_file_of(file);
    if (own.sort == NO_EXPORT)
        return;
    size_t count = 0;
    struct node **const siblings = node_children(file->parent, &count);
    const size_t before = files->count;
    bool is_alone = own.sort == KERNEL_DETAILS || own.sort == OP_SUMMARY;
    *APPEND(files->items, files->count) = own;
    for (size_t i = 0; i < count; i++) {
        const struct export_file other = export_file_of(siblings[i]);
        const bool is_part =
            own.slice != ABSENT && other.slice != ABSENT && text_equal(own.series, other.series);
        if (other.sort < own.sort || (is_part && other.slice < own.slice) ||
            (is_part && other.slice == own.slice && other.file_date > own.file_date)) {
            files->count = before;
            return;
        }
        if (is_part)
            add_newest(files, other);
        is_alone &= is_part || other.sort != own.sort || other.node == file;
    }
    for (size_t i = 0; i < count && is_alone; i++) {
        const struct export_file other = export_file_of(siblings[i]);
        if (other.sort == (own.sort == OP_SUMMARY ? MSPROF_TIMELINE : TORCH_TIMELINE))
            add_newest(files, other);
    }
}
