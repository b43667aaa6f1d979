#include "decode/folder_info.h"

#include "base/memory.h"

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

/* In natural order, what has a file's name and a suffix comes right after it. */
static const struct node *done_file_of(struct node *const *files, size_t count)
{
    const size_t length = strlen(files[0]->name);
    for (size_t i = 1; i < count && strncmp(files[i]->name, files[0]->name, length) == 0; i++) {
        if (strcmp(files[i]->name + length, ".done") == 0)
            return files[i];
    }
    return NULL;
}

static void count_data(struct folder_info *folder, struct node *data)
{
    folder->data_bytes = folder->data_files = folder->unfinished_files = folder->resized_files = 0;
    size_t count = 0;
    struct node **const files = node_children(data, &count);
    for (size_t i = 0; i < count; i++) {
        const char *const name = files[i]->name, *const suffix = strrchr(name, '.');
        if (files[i]->is_folder || *name == '.' ||
            (suffix && list_contains(".done,.complete,.zip,.join", suffix)))
            continue;
        const struct node *const done = done_file_of(files + i, count - i);
        folder->data_files++;
        folder->data_bytes = add_clamped(folder->data_bytes, files[i]->size);
        folder->unfinished_files += !done;
        folder->resized_files += done && !done->is_folder && promised_size(done) > files[i]->size;
    }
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
    yajl_tree_free(start);
    yajl_tree_free(end);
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

void folder_info_write(const struct side *side, struct writer *writer)
{
    if (!side->folder || !side->info)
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
    read_times(&folder, side->folder);
    count_data(&folder, node_child(side->folder, "data"));
    writer_put(writer, &folder.head);
    write_cpus(metadata_member(info, "CPU"), folder.name, writer);
}
