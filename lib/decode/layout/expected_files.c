#include "decode/layout/expected_files.h"

#include "base/memory.h"
#include "decode/families/host/host.h"
#include "decode/raw/catalog.h"
#include "decode/raw/slices.h"

/* For each source. Every type of record appears early, so the rest is decoded at full speed. */
enum { RECORDS_INSPECTED = 1 << 14 };

enum { TYPE_OF_ID_CODING = 804, TYPE_OF_COMM_OP_INFO = 10 };

/* What the records show. */
enum {
    /* Of a device: */
    KERNEL_LAUNCH = 1 << 0,
    MARK_LAUNCH = 1 << 1,
    CORE_TASK = 1 << 2,
    SUBTASK = 1 << 3,
    COUNTERS = 1 << 4,
    EXPANDED_IDS = 1 << 5,
    /* Of the host: */
    NAMED_KERNEL = 1 << 6,
    NAMED_NODE = 1 << 7,
    UNKNOWN_NAME = 1 << 8,
    /* Of the host's aging files, or with UNAGING() of the others: */
    CALL = 1 << 9,
    OP = 1 << 10,
    MIX_OP = 1 << 11,
    ACLNN_OP = 1 << 12,
    TENSORS = 1 << 13,
    /* Of the settings and the dictionary: */
    LEVEL_1_OR_MORE = 1 << 14,
    ACL_NOT_OFF = 1 << 15,
    KNOWS_EXPANDED_IDS = 1 << 16, /* older runtimes use the same bit for other things */
    KNOWS_COMM_OP_INFO = 1 << 17, /* older releases of HCCL do not write it */
    /* Of either side: */
    SAMPLED = 1 << 18, /* the capture was long enough for periodic samples */
    COMM_TASK_CALL = 1 << 19,
    NAMED_ACL_CALL = 1 << 20,
    NAMELESS_ACL_CALL = 1 << 21,
};

#define UNAGING(evidence) ((evidence) << 16)

struct expected_file {
    const char *family;
    const char *files; /* shell patterns; the first is named in the message */
    uint32_t evidence; /* all of it */
    uint32_t chip_needs;
    const char *setting; /* that must be "on" in sample.json, or null */
    const char *reason;
};

// clang-format off
static const struct expected_file device_files[] = {
    {"stars_soc", "stars_soc.data*", KERNEL_LAUNCH, CHIP_STARS, "stars_acsq_task",
     "the host launched kernels; no task has a time"},
    {"hwts", "hwts.*", KERNEL_LAUNCH, CHIP_HWTS, "hwts_log",
     "the host launched kernels; no task has a time"},
    {"ffts_profile", "ffts_profile.data*", KERNEL_LAUNCH | CORE_TASK, CHIP_STARS,
     "ai_core_profiling", "kernels ran; they have no metrics"},
    {"aicore", "aicore.data*", KERNEL_LAUNCH | CORE_TASK, CHIP_HWTS, "ai_core_profiling",
     "kernels ran; they have no metrics"},
    {"l2_cache", "l2_cache.data*|socpmu*", KERNEL_LAUNCH | CORE_TASK, CHIP_SHORT_IDS,
     "l2CacheTaskProfiling", "kernels ran; they have no L2 cache metrics"},
    {"lpm_info", "lpmInfoConv.data*|lpmFreqConv.data*", COUNTERS, CHIP_SPLIT_CORES | CHIP_SHORT_IDS,
     "ai_core_lpm", "kernels ran; the cores' frequency is not known"},
    {"ts_track", "ts_track.data*", MARK_LAUNCH | CORE_TASK, 0, "ts_keypoint",
     "the host launched marks; steps and ranges on the device are not known"},
    {"hbm", "hbm.data*", SAMPLED, CHIP_SPLIT_CORES | CHIP_SHORT_IDS, "hbmProfiling",
     "other samples were taken; HBM bandwidth is not known"},
    {"llc", "llc.data*", SAMPLED, CHIP_SPLIT_CORES | CHIP_SHORT_IDS, "msprof_llc_profiling",
     "other samples were taken; LLC traffic is not known"},
    {"npu_mem", "npu_mem.data*|npu_mem.app*", SAMPLED, CHIP_SPLIT_CORES | CHIP_SHORT_IDS, "memProfiling",
     "other samples were taken; the device's memory use is not known"},
};

/*
 * Some writers mix aging and unaging files, so a third is expected only if two unaging files exist.
 */
static const struct expected_file host_files[] = {
    {"task_track", "aging.compact.task_track*|[!u]*task_track*", CORE_TASK, CHIP_STARS, NULL,
     "kernels ran; they have no names"},
    {"task_track", "aging.compact.task_track*|[!u]*task_track*", CORE_TASK | CALL, CHIP_HWTS, NULL,
     "kernels ran; they have no names"},
    {"api_event", "aging.api_event*", OP, 0, NULL,
     "ops are described; their calls are not known"},
    {"api_event", "aging.api_event*", KERNEL_LAUNCH | ACL_NOT_OFF, 0, NULL,
     "kernels were launched; their calls are not known"},
    {"api_event", "unaging.api_event*", UNAGING(OP | TENSORS), 0, NULL,
     "static ops are described; their calls are not known"},
    {"node_basic_info", "aging.compact.node_basic_info*", TENSORS, 0, NULL,
     "ops have tensors; their types are not known"},
    {"node_basic_info", "unaging.compact.node_basic_info*", UNAGING(CALL | TENSORS), 0, NULL,
     "static ops have tensors; their types are not known"},
    {"node_basic_info", "aging.compact.node_basic_info*|*node_basic_info*",
     KERNEL_LAUNCH | NAMED_NODE | LEVEL_1_OR_MORE, 0, NULL,
     "ops were launched at level 1 or more; their types are not known"},
    {"tensor_info", "aging.additional.tensor_info*", ACLNN_OP, 0, NULL,
     "aclnn ops are described; their shapes are not known"},
    {"tensor_info", "unaging.additional.tensor_info*", UNAGING(CALL | OP), 0, NULL,
     "static ops are described; their shapes are not known"},
    {"context_id_info", "aging.additional.context_id_info*", SUBTASK | MIX_OP | ACLNN_OP, 0, NULL,
     "MIX ops ran; their tasks have no names"},
    {"context_id_info", "unaging.additional.context_id_info*", SUBTASK | UNAGING(CALL | MIX_OP), 0,
     NULL, "static MIX ops ran; their tasks have no names"},
    {"context_id_info", "unaging.additional.context_id_info*|*context_id_info*",
     SUBTASK | NAMED_NODE, 0, NULL, "subtasks ran; they have no names"},
    {"hash_dic", "unaging.additional.hash_dic*|*hash_dic*", NAMED_NODE, 0, NULL,
     "ops were launched; numbers are shown instead of their names"},
    {"hash_dic", "unaging.additional.hash_dic*|*hash_dic*", NAMED_KERNEL, 0, NULL,
     "kernels were launched; numbers are shown instead of their names"},
    {"type_info_dic", "unaging.additional.type_info_dic*|*type_info_dic*", CALL, 0, NULL,
     "calls were made; numbers are shown instead of their names"},
    {"expand_stream_spec", "unaging.compact.expand_stream_spec*", EXPANDED_IDS | KNOWS_EXPANDED_IDS, 0, NULL,
     "the device's ids use the expanded encoding; some tasks have wrong ids and no names"},
    {"hccl_info", "aging.additional.hccl_info*|*.hccl_info*", COMM_TASK_CALL | LEVEL_1_OR_MORE, 0, NULL,
     "communication tasks were launched; their sizes and peers are not known"},
    {"hccl_op_info", "aging.compact.hccl_op_info*|*hccl_op_info*",
     COMM_TASK_CALL | LEVEL_1_OR_MORE | KNOWS_COMM_OP_INFO, 0, NULL,
     "communication tasks were launched; the counts and data types of their ops are not known"},
    {"host_cpu", "host_cpu.data*", SAMPLED, 0, "host_cpu_profiling",
     "other samples were taken; the process's CPU use is not known"},
    {"host_mem", "host_mem.data*", SAMPLED, 0, "host_mem_profiling",
     "other samples were taken; the process's memory use is not known"},
    {"host_network", "host_network.data*", SAMPLED, 0, "host_network_profiling",
     "other samples were taken; the host's network use is not known"},
};
// clang-format on

static bool is_host_folder(const struct side *side)
{
    return side->type == ON_HOST && side->folder && strcmp(side->folder->name, "host") == 0;
}

static void inspect_launch(const struct decoder *decoder, const struct launch *launch)
{
    const char *const type = text_or(launch->type, "-");
    uint32_t evidence = strcmp(type, "PROFILER_TRACE_EX") == 0 ? MARK_LAUNCH : 0;
    if (list_contains("KERNEL_AICORE,KERNEL_AIVEC,KERNEL_MIX_AIC,KERNEL_MIX_AIV", type))
        evidence = KERNEL_LAUNCH | (launch->kernel ? NAMED_KERNEL : 0);
    for (size_t i = 0; i < decoder->side_count; i++) {
        struct side *const side = decoder->sides[i];
        if (side->type == ON_DEVICE && side->device.device == launch->device && !launch->unaging)
            side->evidence |= evidence;
    }
}

static uint32_t evidence_of_op(const struct op_info *op)
{
    if (!op->name)
        return 0;
    return OP | (strncmp(text_or(op->task_type, ""), "MIX_", 4) == 0 ? MIX_OP : 0U) |
           (strncmp(op->name->bytes, "aclnn", 5) == 0 ? ACLNN_OP : 0U);
}

static bool is_number(const struct text *name)
{
    return name && strspn(name->bytes, "0123456789") == name->size;
}

/* A name that the dictionary lacks is left as its hash, a number of up to 20 digits. */
static bool is_hash(const struct text *name)
{
    return is_number(name) && name->size > 12;
}

void source_inspect(struct source *source, const struct record *record)
{
    uint32_t evidence = 0, of_file = 0;
    if (record->kind == KIND_LAUNCH) {
        inspect_launch(source->decoder, as_launch(record));
    } else if (record->kind == KIND_LOG) {
        const struct log *const log = as_log(record);
        if (log->is_end && list_contains("AI_CORE,AIV_SQE", text_or(log->type, "-")))
            evidence = CORE_TASK;
        else if (list_contains("MIX_AIC,MIX_AIV", text_or(log->type, "-")))
            evidence = SUBTASK;
    } else if (record->kind == KIND_COUNTERS) {
        evidence = COUNTERS;
    } else if (record->kind == KIND_CALL) {
        const struct call *const call = as_call(record);
        evidence = call->item && text_is(call->level, "node") ? NAMED_NODE : 0;
        if (text_is(call->level, "communication") && text_is(call->name, "Notify_Wait"))
            evidence = COMM_TASK_CALL;
        else if (text_is(call->level, "acl"))
            evidence = is_number(call->name) ? NAMELESS_ACL_CALL : NAMED_ACL_CALL;
        of_file = CALL;
    } else if (record->kind == KIND_OP_INFO) {
        evidence = is_hash(as_op_info(record)->name) ? UNKNOWN_NAME : 0;
        of_file = evidence_of_op(as_op_info(record));
    } else if (record->kind == KIND_TENSORS) {
        of_file = TENSORS;
    }
    source->side->evidence |= evidence | (source->unaging ? UNAGING(of_file) : of_file);
    /* The names in a dictionary's last slice may be those of the last ops. */
    source->left_to_inspect -= record->kind != KIND_OP_INFO;
}

/* In the plain coding, bit 15 of the stream is set only together with bit 12. */
static bool has_expanded_ids(struct source *source)
{
    struct slice_reader reader;
    slice_reader_open(&reader, source, false);
    const uint8_t *records = NULL;
    bool found = false;
    for (size_t i = slice_reader_next(&reader, &records); !found && i-- > 0;)
        found = (load_u16(records + i * source->family->size + 4) & 0x9000) == 0x8000;
    slice_reader_close(&reader);
    return found;
}

void expected_files_watch(struct decoder *decoder)
{
    decoder->expects_files = true;
    for (size_t i = 0; i < decoder->source_count; i++) {
        struct source *const source = decoder->sources[i];
        source->left_to_inspect = RECORDS_INSPECTED;
        if (source->family == &stars_soc_family && has_expanded_ids(source))
            source->side->evidence |= EXPANDED_IDS;
        if (list_contains("hbm,llc,npu_mem,npu_module_mem,host_cpu,host_mem,host_network",
                          source->family->name))
            source->side->evidence |= SAMPLED;
    }
}

/* A .done file counts, because the loss of its data file is already reported. */
static bool has_file(const struct side *side, const char *patterns)
{
    size_t count = 0;
    struct node **const files = node_children(node_child(side->folder, "data"), &count);
    for (size_t i = 0; i < count; i++) {
        const char *const name = files[i]->name;
        if (files[i]->size && file_name_matches(patterns, name) &&
            (!file_is_marker(name) || file_name_matches("*.done", name)))
            return true;
    }
    return false;
}

static bool is_expected(const struct decoder *decoder, const struct side *side,
                        const struct expected_file *file, uint32_t evidence)
{
    const char *const value = file->setting ? metadata_string(side->settings, file->setting) : "on";
    return (evidence & file->evidence) == file->evidence &&
           (decoder->chip->traits & file->chip_needs) == file->chip_needs && value &&
           strcmp(value, "on") == 0 && !words_contain(&decoder->options->skip, file->family);
}

static void check_side(struct decoder *decoder, const struct side *side,
                       const struct expected_file *files, size_t count, uint32_t evidence)
{
    const char *reported = "";
    for (const struct expected_file *file = files; file < files + count; file++) {
        if (strcmp(file->family, reported) == 0 || !is_expected(decoder, side, file, evidence) ||
            has_file(side, file->files))
            continue;
        reported = file->family;
        const struct text *const path = text_format("%s/data/%.*s", side->folder->path,
                                                    (int)strcspn(file->files, "|"), file->files);
        const struct text *const setting =
            file->setting ? text_format("sample.json has %s on and ", file->setting) : NULL;
        decoder_damage(decoder, "missing_file", IN_FILE(path->bytes), "is missing, though %s%s",
                       text_or(setting, ""), file->reason);
    }
}

static uint32_t evidence_of_settings(struct decoder *decoder, const struct side *host)
{
    const char *const acl = metadata_string(host->settings, "acl");
    const struct text *const type = decoder_type_name(decoder, LEVEL_RUNTIME, TYPE_OF_ID_CODING);
    const struct text *const op_info = decoder_type_name(decoder, LEVEL_NODE, TYPE_OF_COMM_OP_INFO);
    return (text_is(op_info, "hccl_op_info") ? KNOWS_COMM_OP_INFO : 0U) |
           (decoder->capture.level >= 1 ? LEVEL_1_OR_MORE : 0U) |
           (!acl || strcmp(acl, "off") != 0 ? ACL_NOT_OFF : 0U) |
           (text_is(type, "expand_stream_spec") ? KNOWS_EXPANDED_IDS : 0U);
}

void expected_files_check(struct decoder *decoder)
{
    if (!decoder->expects_files || decoder->options->only.count)
        return;
    const struct side *host = NULL;
    uint32_t evidence = 0;
    for (size_t i = 0; i < decoder->side_count; i++) {
        const struct side *const side = decoder->sides[i];
        evidence |= side->evidence;
        host = is_host_folder(side) ? side : host;
        if (side->type == ON_DEVICE)
            check_side(decoder, side, device_files, COUNT_OF(device_files), side->evidence);
    }
    if (host)
        check_side(decoder, host, host_files, COUNT_OF(host_files),
                   evidence | evidence_of_settings(decoder, host));
    if (host && evidence & UNKNOWN_NAME && has_file(host, "*hash_dic*") &&
        !words_contain(&decoder->options->skip, "hash_dic"))
        decoder_damage(
            decoder, "missing_names", IN_FILE(host->folder->path),
            "a part of hash_dic is missing; numbers are shown instead of the names of some ops");
    /* A healthy dictionary may lack some names, but not those of all ACL calls. */
    if (host && (evidence & (NAMED_ACL_CALL | NAMELESS_ACL_CALL)) == NAMELESS_ACL_CALL &&
        has_file(host, "*type_info_dic*") &&
        !words_contain(&decoder->options->skip, "type_info_dic"))
        decoder_damage(decoder, "missing_names", IN_FILE(host->folder->path),
                       "a part of type_info_dic is missing; numbers are shown instead of the names "
                       "of ACL calls");
    if (!host && evidence & CORE_TASK && decoder->chip->traits & CHIP_STARS)
        decoder_damage(decoder, "missing_file", IN_FILE(decoder->sides[0]->folder->parent->path),
                       "has no host folder, though kernels ran; they have no names");
}
