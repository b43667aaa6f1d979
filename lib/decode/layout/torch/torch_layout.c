/* *_ascend_pt folders with raw data: a PROF_* folder, and beside it PyTorch's own FRAMEWORK. */
#include <inttypes.h>

#include "decode/layout/layout.h"
#include "decode/layout/torch/torch_export.h"
#include "decode/layout/torch/torch_info.h"
#include "decode/layout/torch/torch_metadata.h"

/* The first folder with raw device data that comes after `previous`, or null. */
static struct node *next_raw_folder(struct node *folder, const struct node *previous)
{
    size_t count = 0;
    struct node **const children = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        if (!previous && children[i]->is_folder && prof_has_raw_data(children[i]))
            return children[i];
        previous = children[i] == previous ? NULL : previous;
    }
    return NULL;
}

static bool claims(struct node *node, bool is_given, const struct decode_options *options)
{
    struct node *const framework = node_child(node, "FRAMEWORK");
    if (!framework && !node_child(node, "ASCEND_PROFILER_OUTPUT") && !torch_info_file(node))
        return false;
    return next_raw_folder(node, NULL) || (node_child(framework, "torch.op_range") &&
                                           !export_layout.claims(node, is_given, options));
}

static const struct side *placed_host(const struct decoder *decoder)
{
    for (size_t i = 0; i < decoder->side_count; i++) {
        if (decoder->sides[i]->type == ON_HOST && decoder->sides[i]->clock.denominator)
            return decoder->sides[i];
    }
    return NULL;
}

/* When the host's monotonic clock read 0. Without a PROF_* folder, this settles the origin. */
static int64_t find_monotonic_zero(struct decoder *decoder, yajl_val info)
{
    const struct side *const host = placed_host(decoder);
    if (host)
        return host->monotonic_zero_ns;
    yajl_val end = metadata_member(info, "end_info");
    const int64_t wall_ns = metadata_int(end, "collectionTimeEnd");
    const int64_t monotonic_ns = metadata_int(end, "MonotonicTimeEnd");
    const bool is_placed = wall_ns != ABSENT && monotonic_ns != ABSENT;
    const int64_t zero_ns = is_placed ? subtract_clamped(wall_ns, monotonic_ns) : 0;
    int64_t origin_ns = 0;
    if (!decoder->capture.origin) {
        const int64_t start_ns =
            metadata_int(metadata_member(info, "start_info"), "start_monotonic");
        origin_ns = add_clamped(zero_ns, or_else(start_ns, 0));
        decoder->capture.origin = text_format("%" PRId64, origin_ns);
        decoder->capture.clock = is_placed ? TEXT("wall") : TEXT("device");
    } else {
        parse_int(decoder->capture.origin->bytes, &origin_ns);
    }
    return clamp_time((__int128_t)zero_ns - origin_ns);
}

/* PyTorch's timestamps come from CANN's host counter, or are monotonic nanoseconds. */
static struct clock find_clock(struct decoder *decoder, yajl_val info)
{
    yajl_val start = metadata_member(info, "start_info");
    const bool counts_ticks = YAJL_IS_TRUE(metadata_member(start, "syscnt_enable"));
    const struct side *const host = placed_host(decoder);
    if (host && (!start || (counts_ticks && host->clock.numerator != host->clock.denominator)))
        return host->clock;
    struct clock clock = {.anchor_ns = find_monotonic_zero(decoder, info)};
    if (counts_ticks && clock_set_rate(&clock, metadata_string(start, "freq"))) {
        clock.anchor_ticks = (uint64_t)or_else(metadata_int(start, "start_cnt"), 0);
        clock.anchor_ns = clamp_time((__int128_t)clock.anchor_ns +
                                     or_else(metadata_int(start, "start_monotonic"), 0));
    } else {
        clock_set_rate(&clock, "1000");
    }
    return clock;
}

static void add_framework(struct decoder *decoder, struct node *folder, yajl_val info)
{
    struct node *const framework = node_child(folder, "FRAMEWORK");
    torch_describe(&decoder->capture, info);
    torch_metadata_read(decoder, folder);
    decoder->capture.framework = TEXT("torch");
    if (framework) {
        const struct clock clock = find_clock(decoder, info);
        struct side *const side = decoder_add_side(decoder, ON_HOST, framework);
        side->clock = clock;
        decoder_add_folder(decoder, side, framework);
    }
}

/* Whether the profiler was started with that activity, such as "ProfilerActivity.NPU". */
static bool has_activity(yajl_val info, const char *name)
{
    yajl_val common = metadata_member(metadata_member(info, "config"), "common_config");
    yajl_val list = metadata_member(common, "activities");
    for (size_t i = 0; YAJL_IS_ARRAY(list) && i < list->u.array.len; i++) {
        yajl_val activity = list->u.array.values[i];
        if (YAJL_IS_STRING(activity) && strcmp(activity->u.string, name) == 0)
            return true;
    }
    return false;
}

static bool has_prof_folder(const struct decoder *decoder, struct node *folder)
{
    size_t count = 0;
    struct node **const children = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        if (prof_layout.claims(children[i], false, decoder->options))
            return true;
    }
    return false;
}

static void check_device_data(struct decoder *decoder, struct node *folder, yajl_val info,
                              bool has_raw_data)
{
    if (!has_raw_data &&
        (has_prof_folder(decoder, folder) || has_activity(info, "ProfilerActivity.NPU")))
        decoder_damage(decoder, "no_device_data", IN_FILE(folder->path),
                       "has no device data, only PyTorch's ops on the host; nothing ran on an NPU "
                       "while it was profiled, or PROF_*/device_N/data was not copied");
    else if (!has_raw_data)
        decoder_note(decoder, "no_device_data", IN_FILE(folder->path),
                     "has no device data, only PyTorch's ops on the host");
}

static bool has_option(yajl_val info, const char *name)
{
    return YAJL_IS_TRUE(
        metadata_member(metadata_member(metadata_member(info, "config"), "common_config"), name));
}

static void expect_file(struct decoder *decoder, struct node *framework, const char *name,
                        const char *reason, const char *facts)
{
    if (!node_child(framework, name))
        decoder_damage(decoder, "missing_file", IN_FILE(framework->path),
                       "has no %s, though %s; %s are not known", name, reason, facts);
}

static yajl_val experimental_setting(yajl_val info, const char *name)
{
    return metadata_member(metadata_member(metadata_member(info, "config"), "experimental_config"),
                           name);
}

/* Releases before 6.0.rc3 have with_stack too, but no python_tracer files and no GC setting. */
static bool writes_python_tracer(yajl_val info)
{
    return experimental_setting(info, "_gc_detect_threshold") &&
           (has_option(info, "with_stack") || has_option(info, "with_modules"));
}

/* Releases that have a list of export types are known to record them. */
static bool records_parameters(yajl_val info)
{
    yajl_val types = experimental_setting(info, "_export_type");
    return YAJL_IS_ARRAY(types) && writes_python_tracer(info) &&
           has_option(info, "record_shapes") && has_option(info, "profile_memory");
}

/* A run without a long pause has no such file, so only an export can show that it was lost. */
static void replace_pauses(struct decoder *decoder, struct node *framework, yajl_val info)
{
    yajl_val threshold = experimental_setting(info, "_gc_detect_threshold");
    if (!YAJL_IS_NUMBER(threshold) || node_child(framework, "torch.gc_record"))
        return;
    const struct node *const export = torch_export_add_pauses(decoder, framework->parent);
    if (export)
        decoder_note(decoder, "framework_from_export", IN_FILE(framework->path),
                     "has no torch.gc_record; the pauses for garbage collection come from %s",
                     export->name);
}

static void check_framework(struct decoder *decoder, struct node *framework, yajl_val info)
{
    const bool has_cpu = has_activity(info, "ProfilerActivity.CPU");
    if (has_cpu)
        expect_file(decoder, framework, "torch.op_range", "the CPU was profiled",
                    "PyTorch's ops and steps");
    if (has_cpu && has_option(info, "profile_memory"))
        expect_file(decoder, framework, "torch.memory_usage", "profile_memory was on",
                    "PyTorch's allocations");
    if (node_child(framework, "torch.python_tracer_func"))
        expect_file(decoder, framework, "torch.python_tracer_hash", "it has Python calls",
                    "their names");
    else if (has_cpu && writes_python_tracer(info))
        expect_file(decoder, framework, "torch.python_tracer_func", "stacks were recorded",
                    "Python's calls");
    decoder->lacks_parameters =
        records_parameters(info) && !node_child(framework, "torch.param_tensor_info");
    replace_pauses(decoder, framework, info);
}

/* Some releases of analyse() delete FRAMEWORK, and keep the raw device data. */
static void replace_framework(struct decoder *decoder, struct node *folder, yajl_val info)
{
    const struct node *const export = torch_export_add(decoder, folder);
    if (export)
        decoder_note(decoder, "framework_from_export", IN_FILE(folder->path),
                     "has no FRAMEWORK files; PyTorch's ops and steps come from %s", export->name);
    else if (has_activity(info, "ProfilerActivity.CPU"))
        decoder_damage(decoder, "missing_file", IN_FILE(folder->path),
                       "has neither FRAMEWORK files nor an export of them, though the CPU was "
                       "profiled; PyTorch's ops and steps are not known");
}

static void decode(struct decoder *decoder, struct node *folder)
{
    struct node *raw = next_raw_folder(folder, NULL);
    if (raw && !prof_prepare(decoder, raw))
        return;
    yajl_val info = torch_info_read(decoder, folder);
    check_device_data(decoder, folder, info, raw != NULL);
    while (raw && (raw = next_raw_folder(folder, raw)))
        decoder_damage(decoder, "further_capture", IN_FILE(raw->path),
                       "is another capture in the same PyTorch run, and was not read; to read it, "
                       "give its path as an operand");
    add_framework(decoder, folder, info);
    struct node *const framework = node_child(folder, "FRAMEWORK");
    size_t file_count = 0;
    if (framework)
        node_children(framework, &file_count);
    if (file_count)
        check_framework(decoder, framework, info);
    else
        replace_framework(decoder, folder, info);
    yajl_tree_free(info);
    decoder_run(decoder);
}

const struct layout torch_layout = {claims, decode};
