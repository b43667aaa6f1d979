#include "decode/layout/folder_info.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/raw/catalog.h"

enum { DONE_FILE_MAX = 4096 };

static int64_t size_below(struct node *node)
{
    int64_t size = node->is_folder ? 0 : node->size;
    size_t count = 0;
    struct node **const children = node_children(node, &count);
    for (size_t i = 0; i < count; i++)
        size = add_clamped(size, size_below(children[i]));
    return size;
}

/* The collector ends each file by writing NAME.done, which starts with "filesize:N". */
static int64_t promised_size(const struct node *done)
{
    struct buffer contents = {0};
    int64_t size = ABSENT;
    if (done->size <= DONE_FILE_MAX && node_read_all(done, DONE_FILE_MAX, &contents) &&
        strncmp(buffer_string(&contents), "filesize:", 9) == 0)
        size = strtoll(contents.bytes + 9, NULL, 10);
    buffer_free(&contents);
    return size;
}

static const struct node *done_file_of(const struct node *file)
{
    char *const name = xformat("%s.done", file->name);
    const struct node *const done = node_child(file->parent, name);
    free(name);
    return done && !done->is_folder ? done : NULL;
}

int64_t file_promised_size(const struct node *file)
{
    const struct node *const done = done_file_of(file);
    return done && !node_read_error(done) ? promised_size(done) : ABSENT;
}

bool file_is_cut(const struct node *file)
{
    return file && file_promised_size(file) > file->size;
}

static void count_files(struct folder_info *folder, struct node *data, const char *patterns)
{
    size_t count = 0;
    struct node **const files = node_children(data, &count);
    for (size_t i = 0; i < count; i++) {
        const char *const name = files[i]->name, *const suffix = strrchr(name, '.');
        if (files[i]->is_folder || *name == '.' || !file_name_matches(patterns, name) ||
            (suffix && list_contains(".done,.complete,.zip,.join", suffix)))
            continue;
        folder->data_files++;
        folder->data_bytes = add_clamped(folder->data_bytes, files[i]->size);
        folder->unfinished_files += !done_file_of(files[i]);
        folder->resized_files += file_is_cut(files[i]);
    }
}

/* A JOB folder may have its data beside its metadata. */
static void count_data(struct folder_info *folder, struct node *side)
{
    folder->data_bytes = folder->data_files = folder->unfinished_files = folder->resized_files = 0;
    count_files(folder, node_child(side, "data"), "*");
    count_files(folder, side, "*.slice_*");
}

static const struct text *string_in(yajl_val object, const char *key)
{
    const char *const string = metadata_string(object, key);
    return string ? text_intern(string, strnlen(string, TEXT_MAX / 4)) : NULL;
}

static void read_times(struct folder_info *folder, struct node *node)
{
    const struct text *problem = NULL;
    yajl_val start = metadata_read(node_numbered_child(node, "start_info"), &problem);
    yajl_val end = metadata_read(node_numbered_child(node, "end_info"), &problem);
    folder->begin_us = string_in(start, "collectionTimeBegin");
    folder->begin_date = string_in(start, "collectionDateBegin");
    folder->end_us = string_in(end, "collectionTimeEnd");
    folder->end_date = string_in(end, "collectionDateEnd");
    const int64_t monotonic_ns = metadata_int(start, "clockMonotonicRaw");
    yajl_tree_free(start);
    yajl_tree_free(end);
    if (monotonic_ns != ABSENT)
        folder->monotonic_us = (double)monotonic_ns / 1e3;
}

static void write_cpus(yajl_val cpus, const struct text *folder, struct writer *writer)
{
    for (size_t i = 0; YAJL_IS_ARRAY(cpus) && i < cpus->u.array.len; i++) {
        yajl_val entry = cpus->u.array.values[i];
        struct cpu_info cpu = cpu_info_blank;
        cpu.folder = folder;
        cpu.cpu = metadata_int(entry, "Id");
        cpu.name = string_in(entry, "Name");
        cpu.type = string_in(entry, "Type");
        cpu.frequency = string_in(entry, "Frequency");
        cpu.logical_cpus = metadata_int(entry, "Logical_CPU_Count");
        writer_put(writer, &cpu.head);
    }
}

static bool has_later_slice(struct file_name lost, struct node *const *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (file_is_marker(files[i]->name))
            continue;
        const struct file_name next = file_name_parse(files[i]->name);
        return text_equal(next.stem, lost.stem) && next.unaging == lost.unaging &&
               next.device == lost.device;
    }
    return false;
}

void folder_check_last_slices(struct decoder *decoder, struct node *folder)
{
    size_t count = 0;
    struct node **const files = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        const char *const suffix = strrchr(files[i]->name, '.');
        if (files[i]->is_folder || !suffix || strcmp(suffix, ".done") != 0)
            continue;
        char *const name = xformat("%.*s", (int)(suffix - files[i]->name), files[i]->name);
        const struct file_name parts = file_name_parse(name);
        const bool is_lost = parts.slice != ABSENT && *name != '.' && !node_child(folder, name) &&
                             !has_later_slice(parts, files + i, count - i);
        const int64_t size = is_lost && !node_read_error(files[i]) ? promised_size(files[i]) : 0;
        if (size) {
            const struct text *const path = text_format("%s/%s", folder->path, name);
            decoder_damage(decoder, "missing_slice", (struct place){path->bytes, ABSENT, 1},
                           "is missing, though its .done file is there");
        }
        free(name);
    }
}

static bool any_side_ended(const struct decoder *decoder)
{
    for (size_t i = 0; i < decoder->side_count; i++) {
        size_t count = 0;
        struct node **const files = node_children(decoder->sides[i]->folder, &count);
        while (count--) {
            if (file_name_matches("end_info*", files[count]->name))
                return true;
        }
    }
    return false;
}

void folder_check_finished(struct decoder *decoder, const struct side *side)
{
    struct folder_info folder = folder_info_blank;
    read_times(&folder, side->folder);
    if (folder.end_us)
        return;
    count_data(&folder, side->folder);
    if (folder.unfinished_files)
        decoder_damage(
            decoder, "unfinished",
            (struct place){side->folder->path, ABSENT, folder.unfinished_files},
            "has no end_info, and %" PRId64
            " data file(s) have no .done file; the collection was killed, or is still running",
            folder.unfinished_files);
    else if (any_side_ended(decoder))
        decoder_damage(decoder, "missing_file", IN_FILE(side->folder->path),
                       "has no usable end_info, though the collection ended");
}

void folder_info_write(const struct side *side, struct writer *writer)
{
    if (!side->folder)
        return;
    yajl_val info = side->info, device = metadata_first(info, "DeviceInfo");
    const int64_t rank = metadata_int(info, "rank_id");
    struct folder_info folder = folder_info_blank;
    folder.name = text_of(side->folder->name);
    folder.device = side->type == ON_DEVICE ? side->device.device : ABSENT;
    folder.rank = rank >= 0 ? rank : ABSENT;
    folder.job = string_in(info, "jobInfo");
    folder.size_bytes = size_below(side->folder);
    folder.ai_cores = metadata_int(device, "ai_core_num");
    folder.ai_cpus = metadata_int(device, "ai_cpu_core_num");
    folder.control_cpus = metadata_int(device, "ctrl_cpu_core_num");
    folder.control_cpu_type = string_in(device, "ctrl_cpu_id");
    folder.ts_cpus = metadata_int(device, "ts_cpu_core_num");
    folder.host = string_in(info, "hostname");
    folder.host_uid = string_in(info, "hostUid");
    folder.os = string_in(info, "OS");
    folder.collection_version = string_in(info, "version");
    folder.driver_version = metadata_int(info, "drvVersion");
    count_data(&folder, side->folder);
    read_times(&folder, side->folder);
    writer_put(writer, &folder.head);
    write_cpus(metadata_member(info, "CPU"), folder.name, writer);
}
