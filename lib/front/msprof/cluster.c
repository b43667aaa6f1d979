#include "front/msprof/cluster.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/spill/spill.h"
#include "format/msprof/vendor.h"
#include "front/msprof/answer.h"

struct gathering {
    struct cluster *cluster;
    const char *kinds;
};

/* What a capture that fails has written is taken back. */
static bool gather_capture_dir(const struct capture_dir *capture_dir, void *context)
{
    const struct gathering *const gathering = context;
    const int fd = gathering->cluster->fd;
    const off_t before = lseek(fd, 0, SEEK_CUR);
    struct pipeline pipeline = capture_dir_pipeline(capture_dir, IN_FULL);
    pipeline.hides_notes = true;
    pipeline_stage(&pipeline, "prof-comm", "--quiet", NULL);
    pipeline_stage(&pipeline, "prof-slice", "-z", "--kind", gathering->kinds, NULL)->output_fd = fd;
    if (pipeline_run(&pipeline))
        return true;
    if (ftruncate(fd, before) != 0 || lseek(fd, before, SEEK_SET) < 0)
        fail("cannot truncate a temporary file: %s", strerror(errno));
    return false;
}

static void open_input(const struct cluster *cluster, struct input *input)
{
    if (lseek(cluster->fd, 0, SEEK_SET) != 0)
        fail("cannot rewind a temporary file: %s", strerror(errno));
    input_open_fd(input, cluster->fd, "input");
}

struct model_counts {
    struct cluster *cluster;
    struct map models; /* of struct model_tally */
    int64_t most;
};

struct model_tally {
    int64_t iterations, first;
};

static void count_time(struct model_counts *model_counts, const struct comm_time *time)
{
    struct cluster *const cluster = model_counts->cluster;
    cluster->detailed_ranks += text_is(time->scope, "run") && time->elapsed_ns != ABSENT;
    if (!text_is(time->scope, "iteration") || time->iteration == ABSENT)
        return;
    const int64_t model = or_else(time->model, VENDOR_NONE);
    struct model_tally *const tally =
        map_obtain(&model_counts->models, (uint64_t)model, sizeof *tally);
    tally->first = tally->iterations++ ? MIN(tally->first, time->iteration) : time->iteration;
    if (tally->iterations > model_counts->most) {
        model_counts->most = tally->iterations;
        cluster->model = model;
        cluster->first_iteration = tally->first;
    }
}

static void count_batch(void *model_counts, struct batch *batch)
{
    if (batch->kind->id != KIND_COMM_TIME)
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++)
        count_time(model_counts, as_comm_time(rows_at(rows, i)));
}

bool cluster_gather(struct cluster *cluster, const struct capture_dirs *capture_dirs,
                    const char *kinds)
{
    *cluster =
        (struct cluster){capture_dirs, spill_open(), .model = ABSENT, .first_iteration = ABSENT};
    if (!capture_dirs_each(capture_dirs, gather_capture_dir, &(struct gathering){cluster, kinds}))
        return false;
    struct model_counts model_counts = {.cluster = cluster};
    struct input input;
    open_input(cluster, &input);
    stage_run_input(&(struct stage){.state = &model_counts, .batch = count_batch}, &input);
    input_close(&input);
    map_free(&model_counts.models, free);
    return !failed();
}

void cluster_free(struct cluster *cluster)
{
    close(cluster->fd);
}

const struct text *cluster_suffix(const struct query_request *request)
{
    return text_format("%" PRId64 "_%" PRId64 "_%" PRId64, or_else(request->id, -1),
                       or_else(request->model, -1), or_else(request->iteration, -1));
}

const struct text *cluster_answer(const struct cluster *cluster,
                                  const struct query_request *request, const struct text *suffix)
{
    char *const path = xformat("%s/query/%s_%s.json", cluster->capture_dirs->result_dir,
                               request->name, suffix->bytes);
    struct input input;
    open_input(cluster, &input);
    const struct text *const written =
        answer_query(request, path, (struct words){0}, &input) ? text_of(path) : NULL;
    input_close(&input);
    free(path);
    return written;
}

static void print_advice(const struct cluster *cluster)
{
    static const char heading[] = "Cluster Tuning Report:\n";
    if (lseek(cluster->fd, 0, SEEK_SET) != 0 || dup2(cluster->fd, STDIN_FILENO) < 0 ||
        write(STDOUT_FILENO, heading, strlen(heading)) < 0) {
        fail("cannot print the advice: %s", strerror(errno));
        return;
    }
    struct pipeline pipeline = {0};
    pipeline_stage(&pipeline, "prof-advise", "--text", NULL);
    pipeline_run(&pipeline);
}

bool cluster_report(const struct capture_dirs *capture_dirs)
{
    struct cluster cluster;
    char *const kinds = answer_kinds("communication");
    if (cluster_gather(&cluster, capture_dirs, kinds) && cluster.detailed_ranks > 1) {
        print_advice(&cluster);
        struct query_request request = {.name = "communication",
                                        .id = ABSENT,
                                        .model = cluster.model,
                                        .iteration = cluster.first_iteration,
                                        .may_lack = true};
        if (!failed() && cluster_answer(&cluster, &request, cluster_suffix(&request))) {
            request.name = "matrix";
            cluster_answer(&cluster, &request, cluster_suffix(&request));
        }
    }
    cluster_free(&cluster);
    free(kinds);
    return !failed();
}

struct rank_check {
    struct map ids; /* of the capture folders that have them */
    size_t ranked, unranked;
    const struct text *flaw;
};

static bool add_ranks_of_capture(const struct capture_dir *capture_dir, void *context)
{
    struct rank_check *const rank_check = context;
    struct overview overview = {0};
    const bool is_done = capture_dir_overview(capture_dir, &overview);
    for (size_t i = 0; i < overview.folder_count; i++) {
        const struct folder_info *const folder = &overview.folders[i];
        if (folder->device == ABSENT)
            continue;
        const bool has_rank = folder->rank != ABSENT;
        const int64_t id = has_rank ? folder->rank : folder->device;
        const struct capture_dir *const other =
            map_put(&rank_check->ids, map_pair(has_rank, id), capture_dir);
        ++*(has_rank ? &rank_check->ranked : &rank_check->unranked);
        if (other && !rank_check->flaw)
            rank_check->flaw =
                text_format("%s and %s both have %s %" PRId64, other->name, capture_dir->name,
                            has_rank ? "rank" : "no rank, and device", id);
    }
    overview_clear(&overview);
    return is_done;
}

bool cluster_check(const struct capture_dirs *capture_dirs, const struct text **flaw)
{
    struct rank_check rank_check = {0};
    capture_dirs_each(capture_dirs, add_ranks_of_capture, &rank_check);
    map_free(&rank_check.ids, NULL);
    if (rank_check.ranked && rank_check.unranked)
        rank_check.flaw = TEXT("some devices have a rank and some have none");
    else if (!rank_check.ranked && rank_check.unranked < 2)
        rank_check.flaw = TEXT("there is neither a rank nor more than one device");
    *flaw = rank_check.flaw;
    return !failed();
}
