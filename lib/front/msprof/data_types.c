/* query --data-type: which document each number stands for, and what its file is called. */
#include <inttypes.h>

#include "base/memory.h"
#include "front/msprof/answer.h"
#include "front/msprof/cluster.h"
#include "front/msprof/commands.h"
#include "front/msprof/reply.h"

enum trait {
    NEEDS_ID = 1,
    NEEDS_ID_OR_ITERATION = 2,
    OF_ALL_RANKS = 4,     /* whatever --id says */
    OF_ONE_ITERATION = 8, /* by default the first of the model that has the most */
    OF_WHOLE_RUN = 16,
    NAMED_BY_ID = 32,
    NAMED_BY_ID_AND_MODEL = 64,
};

static const struct data_type {
    const char *documents[4];
    uint32_t traits;
} data_types[DATA_TYPES] = {
    [1] = {{"step_trace"}, NEEDS_ID_OR_ITERATION},
    [2] = {{"fops"}, NEEDS_ID},
    [3] = {{"data_preparation"}, NEEDS_ID | NAMED_BY_ID},
    [4] = {{"cluster_parallel_suggestion"}, OF_ALL_RANKS | OF_WHOLE_RUN},
    [5] = {{"cluster_parallel_analysis"}, NEEDS_ID_OR_ITERATION},
    [6] = {{"communication"}, OF_ALL_RANKS | OF_ONE_ITERATION},
    [7] = {{"matrix"}, OF_ALL_RANKS | OF_ONE_ITERATION},
    [8] = {{"host_sys_cpu_usage", "host_sys_mem_usage", "host_pid_cpu_usage", "host_pid_mem_usage"},
           NEEDS_ID | NAMED_BY_ID_AND_MODEL},
    [9] = {{"communication_cpa"}, OF_ONE_ITERATION},
    [10] = {{"matrix_cpa"}, OF_ONE_ITERATION},
};

/* On msprof's command line, -1 stands for all. */
static int64_t chosen(int64_t value, bool is_ignored)
{
    return value < 0 || is_ignored ? ABSENT : value;
}

static const struct text *suffix_of(const struct data_type *type, const struct query_request *query)
{
    if (type->traits & NAMED_BY_ID)
        return text_format("%" PRId64, query->id);
    if (type->traits & NAMED_BY_ID_AND_MODEL)
        return text_format("%" PRId64 "_%" PRId64, query->id, or_else(query->model, -1));
    return cluster_suffix(query);
}

static char *kinds_of(const struct data_type *type)
{
    struct buffer all = {0};
    for (size_t i = 0; i < COUNT_OF(type->documents) && type->documents[i]; i++) {
        char *const kinds = answer_kinds(type->documents[i]);
        buffer_format(&all, "%s%s", i ? "," : "", kinds);
        free(kinds);
    }
    buffer_string(&all);
    return all.bytes;
}

/* Returns the path of the first that was written. Of several, some may have nothing to show. */
static const struct text *write_documents(const struct data_type *type, struct query_request query,
                                          const struct cluster *cluster)
{
    const struct text *first = NULL;
    if (type->traits & OF_ONE_ITERATION) {
        query.model = cluster->model == ABSENT ? ABSENT : or_else(query.model, cluster->model);
        query.iteration =
            cluster->model == ABSENT ? ABSENT : or_else(query.iteration, cluster->first_iteration);
    }
    query.may_lack = type->documents[1] != NULL;
    for (size_t i = 0; i < COUNT_OF(type->documents) && type->documents[i] && !failed(); i++) {
        query.name = type->documents[i];
        const struct text *const path = cluster_answer(cluster, &query, suffix_of(type, &query));
        first = first ? first : path;
    }
    if (!first)
        fail("the host of --id %" PRId64 " has no samples of its CPUs or memory", query.id);
    return first;
}

static const struct text *answer(const struct request *request,
                                 const struct capture_dirs *capture_dirs)
{
    const struct data_type *const type = &data_types[request->data_type];
    const struct query_request query = {
        .id = chosen(request->id, type->traits & OF_ALL_RANKS),
        .model = chosen(request->model, type->traits & OF_WHOLE_RUN),
        .iteration = chosen(request->iteration, type->traits & OF_WHOLE_RUN)};
    if (query.id == ABSENT && type->traits & NEEDS_ID)
        fail("--data-type %" PRId64 " needs --id", request->data_type);
    else if (query.id == ABSENT && query.iteration == ABSENT &&
             type->traits & NEEDS_ID_OR_ITERATION)
        fail("--data-type %" PRId64 " needs --id or --iteration-id", request->data_type);
    if (failed())
        return NULL;
    struct cluster cluster;
    char *const kinds = kinds_of(type);
    const struct text *const path = cluster_gather(&cluster, capture_dirs, kinds)
                                        ? write_documents(type, query, &cluster)
                                        : NULL;
    cluster_free(&cluster);
    free(kinds);
    return path;
}

bool msprof_query_data(const struct request *request, const struct capture_dirs *capture_dirs)
{
    struct buffer data = {0};
    const struct text *flaw = NULL;
    if (request->data_type)
        reply_text(&data, NULL, answer(request, capture_dirs));
    else if (cluster_check(capture_dirs, &flaw))
        reply_text(&data, NULL, flaw ? TEXT("0") : TEXT("1"));
    reply_print(&data);
    buffer_free(&data);
    return !failed();
}
