/* The PyTorch profiler's traces in a folder or an archive: a file for each rank. */
#include <fnmatch.h>

#include "base/memory.h"
#include "decode/files/gunzip.h"
#include "decode/import/timeline/timeline.h"
#include "decode/layout/layout.h"

enum { HEAD_BYTES = 4096 };

struct trace_file {
    struct node_reader reader;
    struct input stored, unzipped;
    struct input *json; /* one of those */
};

static bool trace_open(struct trace_file *file, const struct node *node)
{
    if (!node_open(&file->reader, node))
        return false;
    node_as_input(&file->reader, &file->stored);
    file->json = gunzip_comes_next(&file->stored) ? &file->unzipped : &file->stored;
    if (file->json == &file->unzipped)
        gunzip_open(&file->unzipped, &file->stored);
    return true;
}

/* Returns false if the gzip data was broken. */
static bool trace_close(struct trace_file *file)
{
    const bool is_whole = file->json == &file->stored || gunzip_close(&file->unzipped);
    input_close(&file->stored);
    node_close(&file->reader);
    return is_whole;
}

static bool has_key_in_head(struct input *json, const char *key)
{
    const size_t size = MIN(input_fill(json, HEAD_BYTES), HEAD_BYTES);
    return size && memmem(input_bytes(json), size, key, strlen(key));
}

/* export_chrome_trace() takes any name. */
static bool starts_as_trace(const struct node *node)
{
    struct trace_file file;
    if (node_read_error(node) || !trace_open(&file, node))
        return false;
    const bool is_trace = (has_key_in_head(file.json, "\"schemaVersion\"") ||
                           has_key_in_head(file.json, "\"distributedInfo\"")) &&
                          looks_like_timeline(file.json);
    trace_close(&file);
    return is_trace;
}

static bool is_named(const struct node *node, const char *pattern)
{
    return fnmatch(pattern, node->name, FNM_EXTMATCH | FNM_PERIOD) == 0;
}

/* A file that the user names is read as any other timeline. */
static bool claims(struct node *node, bool is_given, const struct decode_options *options)
{
    (void)options;
    if (is_given || node->is_folder || !node->parent || !is_named(node, "*.json?(.gz)"))
        return false;
    const bool is_unpacked_too =
        is_named(node, "*.gz") &&
        node_child(node->parent, text_intern(node->name, strlen(node->name) - 3)->bytes);
    return !is_unpacked_too && (is_named(node, "*.trace.json?(.gz)") || starts_as_trace(node));
}

static void decode(struct decoder *decoder, struct node *node)
{
    struct trace_file file;
    if (!trace_open(&file, node)) {
        decoder_refuse(decoder, "%s: cannot be read", node->path);
        return;
    }
    struct timeline_import *const import = timeline_import_new(decoder);
    timeline_import_read(import, file.json);
    if (!trace_close(&file))
        writer_count_damage(decoder->writer);
    timeline_import_finish(import, node->path);
}

const struct layout trace_layout = {claims, decode};
