/*
 * JOB* folders of 2020 to 2022. The files of all devices lie side by side, in the folder or in its
 * data/, and carry the device's number. A container keeps the host's files beside the job.
 */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "decode/layout/folder_info.h"
#include "decode/layout/job_names.h"
#include "decode/layout/layout.h"
#include "decode/raw/catalog.h"

enum { ASCEND_910 = 1, DEVICES_MAX = 64 };

static bool is_data(const struct node *file)
{
    return !file->is_folder && !file_is_marker(file->name) && strstr(file->name, ".slice_");
}

static bool has_data_file(struct node *folder, bool must_identify_job)
{
    size_t count = 0;
    struct node **const files = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        if (is_data(files[i]) && !strstr(files[i]->name, ".JOB") &&
            (!must_identify_job || job_stem_identifies_job(file_name_parse(files[i]->name).stem)))
            return true;
    }
    return false;
}

static bool has_other_folders(struct node *folder)
{
    size_t count = 0;
    struct node **const children = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        if (children[i]->is_folder && strcmp(children[i]->name, "data") != 0)
            return true;
    }
    return false;
}

/*
 * A renamed job is recognized by its files, but a stray file must not hide the captures beside it.
 */
static bool claims(struct node *node, bool is_given, const struct decode_options *options)
{
    (void)is_given, (void)options;
    const bool is_renamed = strncmp(node->name, "JOB", 3) != 0;
    return node->is_folder && !(is_renamed && has_other_folders(node)) &&
           (has_data_file(node, is_renamed) || has_data_file(node_child(node, "data"), is_renamed));
}

/* The device's own, else the one that all share. */
static const struct node *small_file(struct node *job, const char *name, int64_t device)
{
    const struct node *const own = node_child(job, text_format("%s.%" PRId64, name, device)->bytes);
    return own ? own : node_child(job, name);
}

/* A log that is cut may end in half a number. */
static struct clock_reading read_log(const struct side *side, const char *name)
{
    const struct node *const log = small_file(side->folder, name, side->device.device);
    return clock_reading_from(file_is_cut(log) ? NULL : log);
}

static struct side *side_of(struct decoder *decoder, struct node *job, int64_t device)
{
    for (size_t i = 0; i < decoder->side_count; i++) {
        if (decoder->sides[i]->device.device == device)
            return decoder->sides[i];
    }
    if (decoder->side_count == DEVICES_MAX) {
        decoder_refuse(decoder, "%s: has files of more than %d devices", job->path, DEVICES_MAX);
        return decoder->sides[0];
    }
    struct side *const side = decoder_add_side(decoder, ON_DEVICE, job);
    const struct node *const info = small_file(job, "info.json", device);
    side->device.device = device;
    side->info = decoder_read_json(decoder, info ? info : node_numbered_child(job, "info.json"));
    side->settings = decoder_read_json(decoder, node_child(job, "sample.json"));
    const char *const id = metadata_string(side->settings, "job_id");
    decoder->capture.job = id ? text_of(id) : decoder->capture.job;
    return side;
}

/* With `mark`, only the files that have it in their name. */
static void add_files(struct decoder *decoder, struct node *job, struct node *folder,
                      const char *mark)
{
    size_t count = 0;
    struct node **const files = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        const struct node *const file = files[i];
        if (!is_data(file) || !file->size || (mark && !strstr(file->name, mark)))
            continue;
        const struct file_name name = file_name_parse(file->name);
        const struct family *const family =
            family_for_file(name.stem->bytes, ON_DEVICE, decoder->chip);
        if (!family) {
            decoder_note(decoder, "unknown_family", (struct place){file->path, ABSENT, file->size},
                         "no family of this name is known; %" PRId64 " bytes were not read",
                         file->size);
            continue;
        }
        struct side *const side = side_of(decoder, job, or_else(name.device, 0));
        const struct node *const twin = node_child(job, file->name);
        if (twin && twin != file && twin->size)
            decoder_note(decoder, "second_copy", IN_FILE(file->path),
                         "was not read; the job's own folder has a file of this name");
        else
            decoder_add_file(decoder, side, family, file);
    }
}

static void add_container(struct decoder *decoder, struct node *job, struct node *container)
{
    const char *const mark = text_format(".%s.slice_", job->name)->bytes;
    size_t count = 0;
    struct node **const devices = node_children(container, &count);
    for (size_t i = 0; i < count; i++)
        add_files(decoder, job, node_child(devices[i], "data"), mark);
}

/* For a job that the user named directly, so that the tree does not include its neighbours. */
static struct node *container_on_disk(const struct node *job)
{
    char *const path = xformat("%s/../container", job->path);
    struct stat status;
    struct node *const container =
        job->spool_fd < 0 && stat(path, &status) == 0 ? node_at(path) : NULL;
    free(path);
    return container;
}

static bool describe_capture(struct decoder *decoder, struct node *job)
{
    yajl_val info = decoder_read_json(decoder, node_numbered_child(job, "info.json"));
    const int64_t platform = or_else(metadata_int(info, "platform_version"), ASCEND_910);
    decoder->capture.host = text_of(metadata_string(info, "hostname"));
    decoder->capture.pid = metadata_int(info, "pid");
    decoder->capture.rank = metadata_int(info, "rank_id");
    decoder->capture.rank = decoder->capture.rank < 0 ? ABSENT : decoder->capture.rank;
    yajl_tree_free(info);
    if (!(decoder->chip = chip_find(platform)))
        decoder_refuse(decoder,
                       "%s: unknown chip: platform_version is %" PRId64 "; the known ones are %s",
                       job->path, platform, chip_list());
    return !decoder->refusal;
}

static void describe_device(const struct chip *chip, struct side *side)
{
    yajl_val info = metadata_first(side->info, "DeviceInfo");
    const char *const mhz = metadata_string(info, "aic_frequency");
    if (!clock_set_rate(&side->clock, metadata_string(info, "hwts_frequency")))
        clock_set_rate(&side->clock, chip->counter_mhz);
    side->device.core_mhz = mhz ? strtod(mhz, NULL) : ABSENT_REAL;
    side->device.aic_cores = metadata_int(info, "ai_core_num");
    side->device.aic_group = TEXT("aicore"); /* unless sample.json names a later group */
    side->device.has_subtasks = side->device.has_flips = false;
    side->device.has_marks = false; /* until a family finds one */
}

/* Returns the log that is missing, or null. */
static const char *anchor_side(struct side *side, int64_t *origin_ns)
{
    const int64_t wall_ns = read_log(side, "host_start.log").realtime_ns;
    const int64_t ticks = read_log(side, "dev_start.log").ticks;
    if (wall_ns == ABSENT || ticks == ABSENT)
        return ticks == ABSENT ? "dev_start.log" : "host_start.log";
    *origin_ns = or_else(*origin_ns, wall_ns);
    side->clock.anchor_ticks = (uint64_t)ticks;
    side->device.anchor_ns = side->clock.anchor_ns = clamp_time((__int128_t)wall_ns - *origin_ns);
    return NULL;
}

/* Many jobs never had the file. One that had it has left it, or its .done file. */
static bool had_file(const struct side *side, const char *name)
{
    const char *const own = text_format("%s.%" PRId64 ".done", name, side->device.device)->bytes;
    return small_file(side->folder, name, side->device.device) || node_child(side->folder, own) ||
           node_child(side->folder, text_format("%s.done", name)->bytes);
}

static const struct source *source_of(const struct decoder *decoder, const struct side *side,
                                      const struct family *family)
{
    for (size_t i = 0; i < decoder->source_count; i++) {
        if (decoder->sources[i]->side == side && decoder->sources[i]->family == family)
            return decoder->sources[i];
    }
    return NULL;
}

/* A graph's ops have their tasks in the task table, and MindSpore always writes the two together.
 */
static void check_files(struct decoder *decoder, const struct side *side)
{
    if (!side->settings && had_file(side, "sample.json"))
        decoder_damage(decoder, "missing_file", IN_FILE(side->folder->path),
                       "has no sample.json, though its .done file is there");
    if (!side->info && had_file(side, "info.json"))
        decoder_damage(decoder, "missing_file", IN_FILE(side->folder->path),
                       "has no info.json, though its .done file is there");
    if (!source_of(decoder, side, &hwts_family))
        return;
    const struct source *const tasks = source_of(decoder, side, &task_desc_info_family);
    const struct source *const graph = source_of(decoder, side, &graph_desc_info_family);
    if (graph && !tasks)
        decoder_damage(decoder, "missing_file", IN_FILE(source_path(graph)),
                       "has no task_desc_info beside it; no task has a name");
    if (tasks && !graph && strstr(tasks->stem, ".vm_"))
        decoder_damage(decoder, "missing_file", IN_FILE(source_path(tasks)),
                       "has no graph_desc_info beside it; no op has a type or shapes");
}

/* One origin serves all devices, so either all are on the wall clock or none is. */
static void place_in_time(struct decoder *decoder, const struct node *job)
{
    int64_t origin_ns = ABSENT;
    const char *missing = NULL;
    bool is_lost = false;
    for (size_t i = 0; i < decoder->side_count && !missing; i++) {
        missing = anchor_side(decoder->sides[i], &origin_ns);
        is_lost = missing && had_file(decoder->sides[i], missing);
    }
    decoder->capture.clock = missing ? TEXT("device") : TEXT("wall");
    decoder->capture.origin = text_format("%" PRId64, missing ? 0 : origin_ns);
    if (!missing)
        return;
    (is_lost ? decoder_damage
             : decoder_note)(decoder, "no_wall_clock", IN_FILE(job->path),
                             "has no usable %s, so its times stay on the device's clock", missing);
    for (size_t i = 0; i < decoder->side_count; i++) {
        struct side *const side = decoder->sides[i];
        side->clock.anchor_ticks = 0;
        side->clock.anchor_ns = 0;
        side->device.anchor_ns = ABSENT;
    }
}

static void decode(struct decoder *decoder, struct node *job)
{
    if (!describe_capture(decoder, job))
        return;
    struct node *const outside = job->parent ? NULL : container_on_disk(job);
    add_files(decoder, job, job, NULL);
    add_files(decoder, job, node_child(job, "data"), NULL);
    folder_check_last_slices(decoder, job);
    folder_check_last_slices(decoder, node_child(job, "data"));
    add_container(decoder, job, job->parent ? node_child(job->parent, "container") : outside);
    if (!decoder->side_count)
        decoder_refuse(decoder, "%s: has no device data; its files are empty or of unknown types",
                       job->path);
    if (!decoder->refusal) {
        for (size_t i = 0; i < decoder->side_count; i++) {
            describe_device(decoder->chip, decoder->sides[i]);
            check_files(decoder, decoder->sides[i]);
        }
        place_in_time(decoder, job);
        decoder_run(decoder);
    }
    if (outside)
        node_free(outside);
}

const struct layout job_layout = {claims, decode};
