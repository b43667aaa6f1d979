#include "front/msprof/cluster.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/spill/spill.h"
#include "format/msprof/vendor.h"

#define REPORT_KINDS "comm_time,comm_link,comm_size,comm_matrix,iteration,breakdown"

struct gathering {
    struct cluster *cluster;
    const char *kinds;
};

/* What a capture that fails has written is taken back. */
static bool gather_site(const struct site *site, void *context)
{
    const struct gathering *const gathering = context;
    const int fd = gathering->cluster->fd;
    const off_t before = lseek(fd, 0, SEEK_CUR);
    struct pipeline pipeline = site_pipeline(site, IN_FULL);
    pipeline.hides_notes = true;
    pipeline_stage(&pipeline, "prof-comm", "--quiet", NULL);
    pipeline_stage(&pipeline, "prof-slice", "-z", "--kind", gathering->kinds, NULL)->output_fd = fd;
    if (pipeline_run(&pipeline))
        return true;
    if (ftruncate(fd, before) != 0 || lseek(fd, before, SEEK_SET) < 0)
        fail("cannot cut a temporary file short: %s", strerror(errno));
    return false;
}

static void open_input(const struct cluster *cluster, struct input *input)
{
    if (lseek(cluster->fd, 0, SEEK_SET) != 0)
        fail("cannot rewind a temporary file: %s", strerror(errno));
    input_open_fd(input, cluster->fd, "input");
}

struct census {
    struct cluster *cluster;
    struct map models; /* of struct model_tally */
    int64_t most;
};

struct model_tally {
    int64_t iterations, first;
};

static void count_time(struct census *census, const struct comm_time *time)
{
    struct cluster *const cluster = census->cluster;
    cluster->detailed_ranks += text_is(time->scope, "run") && time->elapsed_ns != ABSENT;
    if (!text_is(time->scope, "iteration") || time->iteration == ABSENT)
        return;
    const int64_t model = or_else(time->model, VENDOR_NONE);
    struct model_tally *const tally = map_obtain(&census->models, (uint64_t)model, sizeof *tally);
    tally->first = tally->iterations++ ? MIN(tally->first, time->iteration) : time->iteration;
    if (tally->iterations > census->most) {
        census->most = tally->iterations;
        cluster->model = model;
        cluster->first_iteration = tally->first;
    }
}

static void count_batch(void *census, struct batch *batch)
{
    if (batch->kind->id != KIND_COMM_TIME)
        return;
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; i < rows->count; i++)
        count_time(census, as_comm_time(rows_at(rows, i)));
}

bool cluster_gather(struct cluster *cluster, const struct sites *sites, const char *kinds)
{
    *cluster = (struct cluster){sites, spill_open(), .model = ABSENT, .first_iteration = ABSENT};
    if (!sites_each(sites, gather_site, &(struct gathering){cluster, kinds}))
        return false;
    struct census census = {.cluster = cluster};
    struct input input;
    open_input(cluster, &input);
    stage_run_input(&(struct stage){.state = &census, .batch = count_batch}, &input);
    input_close(&input);
    map_free(&census.models, free);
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
    char *const path =
        xformat("%s/query/%s_%s.json", cluster->sites->home, request->name, suffix->bytes);
    struct input input;
    open_input(cluster, &input);
    const struct text *const written =
        query_write_input(request, path, &input) ? text_of(path) : NULL;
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

bool cluster_report(const struct sites *sites)
{
    struct cluster cluster;
    if (cluster_gather(&cluster, sites, REPORT_KINDS) && cluster.detailed_ranks > 1) {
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
    return !failed();
}

struct roll {
    struct map ids; /* of the sites that have them */
    size_t ranked, unranked;
    const struct text *flaw;
};

static bool call_roll(const struct site *site, void *context)
{
    struct roll *const roll = context;
    struct overview overview = {0};
    const bool is_done = site_overview(site, &overview);
    for (size_t i = 0; i < overview.folder_count; i++) {
        const struct folder_info *const folder = &overview.folders[i];
        if (folder->device == ABSENT)
            continue;
        const bool has_rank = folder->rank != ABSENT;
        const int64_t id = has_rank ? folder->rank : folder->device;
        const struct site *const other = map_put(&roll->ids, map_pair(has_rank, id), site);
        ++*(has_rank ? &roll->ranked : &roll->unranked);
        if (other && !roll->flaw)
            roll->flaw = text_format("%s and %s both have %s %" PRId64, other->name, site->name,
                                     has_rank ? "rank" : "no rank, and device", id);
    }
    overview_clear(&overview);
    return is_done;
}

bool cluster_check(const struct sites *sites, const struct text **flaw)
{
    struct roll roll = {0};
    sites_each(sites, call_roll, &roll);
    map_free(&roll.ids, NULL);
    if (roll.ranked && roll.unranked)
        roll.flaw = TEXT("some devices have a rank and some have none");
    else if (!roll.ranked && roll.unranked < 2)
        roll.flaw = TEXT("there is neither a rank nor more than one device");
    *flaw = roll.flaw;
    return !failed();
}
