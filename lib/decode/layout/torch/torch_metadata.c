#include "decode/layout/torch/torch_metadata.h"

#include <inttypes.h>

#include "base/memory.h"
#include "model/parallel.h"

enum { GROUPS_MAX = 1024 };

static const struct text *text_member(yajl_val object, const char *key)
{
    const char *const string = metadata_string(object, key);
    return string ? text_of(string) : NULL;
}

static int64_t size_member(yajl_val object, const char *key)
{
    const int64_t size = metadata_int(object, key);
    return size > 0 && size <= INT32_MAX ? size : ABSENT;
}

/* Megatron's arguments. It numbers the ranks stage by stage. */
static void take_arguments(struct capture *capture, yajl_val arguments)
{
    const int64_t rank = metadata_int(arguments, "rank");
    if (capture->rank == ABSENT && rank >= 0)
        capture->rank = rank;
    capture->world_size = or_else(size_member(arguments, "world_size"), capture->world_size);
    capture->pp_size =
        or_else(capture->pp_size, size_member(arguments, "pipeline_model_parallel_size"));
    capture->tp_size = size_member(arguments, "tensor_model_parallel_size");
    capture->dp_size = size_member(arguments, "data_parallel_size");
    capture->cp_size = size_member(arguments, "context_parallel_size");
    capture->ep_size = size_member(arguments, "expert_model_parallel_size");
    if (capture->pipeline_stage == ABSENT && capture->pp_size > 1 && capture->rank >= 0 &&
        capture->rank < capture->world_size && capture->world_size % capture->pp_size == 0)
        capture->pipeline_stage = capture->rank / (capture->world_size / capture->pp_size);
}

/* Returns ABSENT unless the item is a rank, quoted or not. */
static int64_t rank_at(yajl_val list, size_t index)
{
    yajl_val item = list->u.array.values[index];
    const char *const digits = YAJL_IS_NUMBER(item) ? item->u.number.r : YAJL_GET_STRING(item);
    int64_t rank = 0;
    return digits && parse_int(digits, &rank) && rank >= 0 ? rank : ABSENT;
}

/* Returns null unless it is a list of ranks. */
static const struct text *members_of(yajl_val list)
{
    const size_t count = YAJL_IS_ARRAY(list) ? list->u.array.len : 0;
    for (size_t i = 0; i < count; i++) {
        if (rank_at(list, i) == ABSENT)
            return NULL;
    }
    struct buffer text = {0};
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && rank_at(list, last + 1) - 1 == rank_at(list, last))
            last++;
        buffer_format(&text, "%s%" PRId64, first ? "," : "", rank_at(list, first));
        if (last > first)
            buffer_format(&text, "-%" PRId64, rank_at(list, last));
    }
    const struct text *const members = count ? text_of_buffer(&text) : NULL;
    buffer_free(&text);
    return members;
}

/* The hash under which CANN reports a group's name. */
static const struct text *group_id_of(const char *name)
{
    uint32_t high = 0, low = 0;
    for (; *name; name++) {
        high = high * 29 + (uint8_t)*name;
        low = low * 131 + (uint8_t)*name;
    }
    return text_format("%" PRIu64, (uint64_t)high << 32 | low);
}

static void take_group(struct decoder *decoder, const char *name, yajl_val description)
{
    struct capture *const capture = &decoder->capture;
    struct parallel_group group = parallel_group_blank;
    yajl_val ranks = metadata_member(description, "global_ranks");
    group.group = text_of(name);
    group.group_id = group_id_of(name);
    group.parallelism = text_member(description, "group_name");
    group.group_rank = metadata_int(description, "group_rank");
    group.members = members_of(ranks);
    group.ranks = group.members ? (int64_t)ranks->u.array.len : ABSENT;
    capture_context_add(&decoder->job, &group.head);

    capture->rank = or_else(capture->rank, parallel_group_member(&group, group.group_rank));
    if (text_is(group.parallelism, "default_group"))
        capture->world_size = or_else(capture->world_size, group.ranks);
    if (text_is(group.parallelism, "pp") && group.group_rank >= 0 &&
        group.group_rank < group.ranks) {
        capture->pp_size = group.ranks;
        capture->pipeline_stage = group.ranks > 1 ? group.group_rank : ABSENT;
    }
}

static void take_groups(struct decoder *decoder, yajl_val groups)
{
    if (groups->u.object.len > GROUPS_MAX) {
        decoder_note(decoder, "bad_metadata", IN_FILE(text_or(decoder->capture.name, "input")),
                     "its metadata is over the limit of %d groups; continuing without them",
                     GROUPS_MAX);
        return;
    }
    for (size_t i = 0; i < groups->u.object.len; i++)
        take_group(decoder, groups->u.object.keys[i], groups->u.object.values[i]);
}

static void take_environment(struct decoder *decoder, yajl_val variables)
{
    decoder->has_environment = true;
    for (size_t i = 0; i < variables->u.object.len; i++) {
        struct env_var variable = env_var_blank;
        variable.name = text_of(variables->u.object.keys[i]);
        const char *const value = YAJL_GET_STRING(variables->u.object.values[i]);
        variable.value = value && *value ? text_of(value) : NULL;
        decoder_put(decoder, &variable.head);
    }
}

void torch_metadata_take(struct decoder *decoder, const char *name, yajl_val value)
{
    /* add_metadata() stores the JSON that it is given as a string. */
    yajl_val parsed = YAJL_IS_STRING(value) ? metadata_parse(value->u.string) : NULL;
    yajl_val object = parsed ? parsed : value;
    if (YAJL_IS_OBJECT(object)) {
        if (strcmp(name, "distributed_args") == 0)
            take_arguments(&decoder->capture, object);
        else if (strcmp(name, "parallel_group_info") == 0 && !decoder->job.group_count)
            take_groups(decoder, object);
        else if (strcmp(name, "ENV_VARIABLES") == 0 && !decoder->has_environment)
            take_environment(decoder, object);
    }
    yajl_tree_free(parsed);
}

void torch_metadata_read(struct decoder *decoder, struct node *folder)
{
    const struct text *problem = NULL;
    yajl_val tree = metadata_read(node_child(folder, "profiler_metadata.json"), &problem);
    if (problem)
        decoder_note(decoder, "bad_metadata", IN_FILE(folder->path), "%s; continuing without it",
                     problem->bytes);
    for (size_t i = 0; tree && i < tree->u.object.len; i++)
        torch_metadata_take(decoder, tree->u.object.keys[i], tree->u.object.values[i]);
    yajl_tree_free(tree);
}
