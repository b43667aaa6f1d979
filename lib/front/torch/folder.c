#include "front/torch/folder.h"

#include "base/io/folder.h"
#include "base/memory.h"
#include "base/number.h"
#include "decode/import/analysis/analysis.h"
#include "decode/import/files.h"
#include "decode/layout/layout.h"
#include "decode/layout/torch/torch_info.h"
#include "decode/list.h"

static struct torch_folders found; /* by the search that is running */

unsigned export_type_named(const char *name)
{
    return !name                       ? 0
           : strcmp(name, "text") == 0 ? EXPORT_TEXT
           : strcmp(name, "db") == 0   ? EXPORT_DB
                                       : 0;
}

/* Old releases give one type, and new ones a list. */
static unsigned types_in(yajl_val value)
{
    unsigned types = export_type_named(YAJL_GET_STRING(value));
    for (size_t i = 0; YAJL_IS_ARRAY(value) && i < value->u.array.len; i++)
        types |= export_type_named(YAJL_GET_STRING(value->u.array.values[i]));
    return types ? types : EXPORT_TEXT;
}

static int64_t level_named(const char *name)
{
    int64_t level = 0;
    if (name && strcmp(name, "Level_none") == 0)
        return TORCH_LEVEL_NONE;
    return name && parse_int(name + strcspn(name, "0123456789"), &level) ? level : TORCH_LEVEL_MAX;
}

static void read_settings(struct torch_folder *folder, struct node *node)
{
    const struct text *problem = NULL; /* prof-decode reports it */
    yajl_val info = metadata_read(torch_info_file(node), &problem);
    yajl_val settings = metadata_member(metadata_member(info, "config"), "experimental_config");
    const int64_t rank = metadata_int(info, "rank_id");
    folder->rank = rank >= 0 ? rank : ABSENT;
    folder->types = types_in(metadata_member(settings, "export_type"));
    folder->level = level_named(metadata_string(settings, "profiler_level"));
    folder->simplifies = !YAJL_IS_FALSE(metadata_member(settings, "data_simplification"));
    yajl_tree_free(info);
}

static bool has_only_tables(struct node *node)
{
    struct export_files files = {0};
    export_files_gather(&files, node);
    size_t tables = 0;
    for (size_t i = 0; i < files.count; i++)
        tables += files.items[i].sort == KERNEL_DETAILS || files.items[i].sort == OP_SUMMARY;
    free(files.items);
    return tables == files.count &&
           (tables || analysis_file_in(node_child(node, TORCH_OUTPUT_FOLDER)));
}

static bool has_framework_files(struct node *node)
{
    struct node *const framework = node_child(node, "FRAMEWORK");
    size_t count = 0;
    struct node **const files = framework ? node_children(framework, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (text_starts_with(text_of(files[i]->name), "torch."))
            return true;
    }
    return false;
}

static void add_folder(struct node *node, const char *name)
{
    struct torch_folder *const folder = APPEND(found.items, found.count);
    *folder = (struct torch_folder){.path = xstrdup(node->path),
                                    .name = xstrdup(name),
                                    .has_framework = has_framework_files(node)};
    size_t count = 0;
    struct node **const children = node_children(node, &count);
    for (size_t i = 0; i < count && !folder->prof_name; i++) {
        if (children[i]->is_folder && prof_has_raw_data(children[i]))
            folder->prof_name = xstrdup(children[i]->name);
    }
    folder->has_only_tables = !folder->prof_name && !folder->has_framework && has_only_tables(node);
    read_settings(folder, node);
}

static void consider(const char *path)
{
    struct node *const node = is_folder(path) ? node_at(path) : NULL;
    char *const real_path = realpath(path, NULL);
    if (node && real_path &&
        (torch_info_file(node) || node_child(node, "FRAMEWORK") ||
         node_child(node, TORCH_OUTPUT_FOLDER) || text_ends_with(text_of(real_path), "_ascend_pt")))
        add_folder(node, basename(real_path));
    else
        diag_note("%s: is not a folder of the PyTorch profiler, and was skipped; prof-export "
                  "reads other captures and archives",
                  path);
    free(real_path);
    if (node)
        node_free(node);
}

struct torch_folders torch_folders_find(struct words paths)
{
    const struct decode_options options = {.raw = {.chip = ABSENT, .device = ABSENT}};
    found = (struct torch_folders){0};
    if (decode_list(paths, &options, false, consider) && !found.count)
        fail("there is no *_ascend_pt folder in the input");
    return found;
}

void torch_folders_free(struct torch_folders *folders)
{
    for (size_t i = 0; i < folders->count; i++) {
        free(folders->items[i].path);
        free(folders->items[i].name);
        free(folders->items[i].prof_name);
    }
    free(folders->items);
}
