#include "front/hiprof/job.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/spill/spill.h"
#include "decode/files/metadata.h"
#include "decode/layout/job_names.h"
#include "model/iteration.h"
#include "stream/stage.h"

static bool is_job_id(const char *id)
{
    const char *c = id;
    while (isalnum((unsigned char)*c) || *c == '-' || *c == '_')
        c++;
    return c > id && !*c;
}

/* The collector names a folder at random, and writes the job's id into its sample.json. */
static bool is_of_job(struct node *folder, const char *id)
{
    const char *const name = folder->name;
    if (!folder->is_folder)
        return false;
    if (strcmp(name, id) == 0 || (strncmp(name, "JOB", 3) == 0 && strcmp(name + 3, id) == 0))
        return true;
    char *const path = xformat("%s/sample.json", folder->path);
    struct node *const file = access(path, R_OK) == 0 ? node_at(path) : NULL;
    const struct text *problem = NULL;
    yajl_val settings = metadata_read(file && !file->is_folder ? file : NULL, &problem);
    const char *const stated = metadata_string(settings, "job_id");
    const bool is_stated = stated && strcmp(stated, id) == 0;
    yajl_tree_free(settings);
    if (file)
        node_free(file);
    free(path);
    return is_stated;
}

static void find_on_host(struct hiprof_job *job, struct node *host)
{
    size_t count = 0;
    struct node **const folders = node_children(host, &count);
    for (size_t i = 0; i < count; i++) {
        if (is_of_job(folders[i], job->id))
            *APPEND(job->folders, job->folder_count) =
                (struct job_folder){text_of(folders[i]->path)->bytes, text_of(host->name)->bytes};
    }
}

bool job_find(struct hiprof_job *job, const char *results, const char *id, const char *host)
{
    *job = (struct hiprof_job){.id = id, .model = ABSENT};
    if (!id)
        return fail("--job_id is required");
    if (!is_job_id(id))
        return fail("--job_id may only contain letters, digits, hyphens and underscores, not '%s'",
                    id);
    if (host && !job_is_address(host))
        return fail("--ip_address takes an IP address, not '%s'", host);
    char *const absolute = realpath(results, NULL);
    struct node *const root = absolute ? node_at(absolute) : NULL;
    free(absolute);
    if (!root)
        return fail("%s: the results folder does not exist; set HIPROF_RESULT_DIR", results);
    size_t count = 0;
    struct node **const hosts = node_children(root, &count);
    for (size_t i = 0; i < count; i++) {
        if (host ? strcmp(hosts[i]->name, host) == 0 : job_is_address(hosts[i]->name))
            find_on_host(job, hosts[i]);
    }
    if (!job->folder_count)
        fail("there is no job %s in %s/%s", id, root->path, host ? host : "<host ip>");
    node_free(root);
    return !failed();
}

void job_free(struct hiprof_job *job)
{
    free(job->folders);
    free(job->devices);
}

/* One model on one device. */
struct lane {
    size_t device; /* among the job's */
    int64_t model, count, first;
};

struct survey {
    struct hiprof_job *job;
    size_t folder;
    size_t first_device; /* of that folder */
    struct lane *lanes;
    size_t lane_count;
};

static void note_count(struct survey *survey, const struct iteration_count *count)
{
    struct hiprof_job *const job = survey->job;
    job->lacks_wall_clock |= count->on_wall_clock == false;
    if (count->model == ABSENT) {
        *APPEND(job->devices, job->device_count) =
            (struct job_device){.folder = job->folders[survey->folder], .device = count->device};
        return;
    }
    for (size_t i = job->device_count; i-- > survey->first_device;) {
        if (job->devices[i].device == count->device) {
            *APPEND(survey->lanes, survey->lane_count) =
                (struct lane){i, count->model, count->count, count->first};
            return;
        }
    }
}

static void note_counts(void *survey, struct batch *batch)
{
    const struct rows *const rows = batch_rows(batch);
    for (uint32_t i = 0; batch->kind->id == KIND_ITERATION_COUNT && i < rows->count; i++)
        note_count(survey, as_iteration_count(rows_at(rows, i)));
}

static void survey_folder(struct survey *survey)
{
    const int fd = spill_open();
    struct pipeline pipeline = {0};
    pipeline_stage(&pipeline, "prof-decode", "--only", MARK_FAMILIES,
                   survey->job->folders[survey->folder].path, NULL);
    pipeline_stage(&pipeline, "prof-iter", "--quiet", NULL);
    pipeline_stage(&pipeline, "prof-tojson", "--view", "iteration_count", NULL)->output_fd = fd;
    survey->first_device = survey->job->device_count;
    if (pipeline_run(&pipeline) && lseek(fd, 0, SEEK_SET) == 0) {
        struct input input;
        input_open_fd(&input, fd, "the survey");
        stage_run_input(&(struct stage){.state = survey, .batch = note_counts}, &input);
        input_close(&input);
    }
    close(fd);
}

static bool is_better(const struct lane *lane, const struct lane *best)
{
    return best->model != STEP_MODEL && (lane->model == STEP_MODEL || lane->count > best->count);
}

bool job_survey(struct hiprof_job *job)
{
    struct survey survey = {.job = job};
    for (; survey.folder < job->folder_count && !failed(); survey.folder++)
        survey_folder(&survey);
    const struct lane *best = survey.lanes;
    for (size_t i = 0; i < survey.lane_count; i++)
        best = is_better(&survey.lanes[i], best) ? &survey.lanes[i] : best;
    for (size_t i = 0; i < survey.lane_count; i++) {
        const struct lane *const lane = &survey.lanes[i];
        struct job_device *const device = &job->devices[lane->device];
        if (lane->model != best->model) {
            job->model = best->model;
        } else {
            device->iterations = lane->count;
            device->first = lane->first;
        }
    }
    if (job->model != ABSENT)
        diag_note("job %s has several models; its iterations are those of model %" PRId64, job->id,
                  job->model);
    free(survey.lanes);
    return !failed();
}

bool job_device_is_unique(const struct hiprof_job *job, const struct job_device *device)
{
    for (const struct job_device *other = job->devices; other < device; other++) {
        if (other->device == device->device && strcmp(other->folder.host, device->folder.host) == 0)
            fail("job %s has device %" PRId64 " twice, in %s and in %s; name one folder as the job",
                 job->id, device->device, other->folder.path, device->folder.path);
    }
    return !failed();
}

const struct job_device *job_find_device(const struct hiprof_job *job, int64_t device)
{
    const struct job_device *found = NULL;
    struct buffer others = {0};
    for (size_t i = 0; i < job->device_count; i++) {
        const struct job_device *const each = &job->devices[i];
        buffer_format(&others, "%s%" PRId64, i ? ", " : "", each->device);
        found = each->device == device ? each : found;
    }
    if (!found)
        fail("job %s has no device %" PRId64 " on %s; it has %s", job->id, device,
             job->folders->host, others.size ? buffer_string(&others) : "none");
    buffer_free(&others);
    return found && job_device_is_unique(job, found) ? found : NULL;
}

void job_add_iter(const struct hiprof_job *job, struct pipeline *pipeline)
{
    struct command *const iter = pipeline_stage(pipeline, "prof-iter", "--quiet", NULL);
    if (job->model != ABSENT)
        command_add(iter, "--model=%" PRId64, job->model);
}
