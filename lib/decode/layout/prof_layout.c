/* PROF_* folders: host/ and device_N/, each with its metadata and a folder of data. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/layout/expected_files.h"
#include "decode/layout/folder_info.h"
#include "decode/layout/layout.h"
#include "decode/raw/catalog.h"

enum { FIRST_FLIPPING_DRIVER = 467473 };

static int64_t device_number(const struct node *folder)
{
    int64_t number = 0;
    if (folder->is_folder && strncmp(folder->name, "device_", 7) == 0 &&
        parse_int(folder->name + 7, &number))
        return number;
    return ABSENT;
}

static bool is_side(struct node *folder)
{
    return (device_number(folder) != ABSENT || strcmp(folder->name, "host") == 0) &&
           (node_child(folder, "data") || node_numbered_child(folder, "info.json"));
}

/* By what is in it, because people rename captures. */
static bool claims(struct node *node, bool is_given, const struct decode_options *options)
{
    (void)is_given, (void)options;
    size_t count = 0;
    struct node **const children = node_children(node, &count);
    for (size_t i = 0; i < count; i++) {
        if (is_side(children[i]))
            return true;
    }
    return false;
}

static bool can_read_metadata(struct decoder *decoder, struct node *folder)
{
    size_t count = 0;
    struct node **const files = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        const char *const name = files[i]->name;
        const bool is_read =
            strstr(name, "info") || strstr(name, "start.log") || strstr(name, "sample.json");
        const char *const read_error =
            is_read && !file_is_marker(name) ? node_read_error(files[i]) : NULL;
        if (read_error)
            return decoder_refuse(decoder, "%s: cannot read: %s", files[i]->path, read_error);
    }
    return true;
}

static void add_sides(struct decoder *decoder, struct node *capture)
{
    size_t count = 0;
    struct node **const children = node_children(capture, &count);
    for (size_t i = 0; i < count; i++) {
        if (!is_side(children[i]) || !can_read_metadata(decoder, children[i]))
            continue;
        const int64_t number = device_number(children[i]);
        struct side *const side =
            decoder_add_side(decoder, number == ABSENT ? ON_HOST : ON_DEVICE, children[i]);
        side->device.device = number;
        side->info = decoder_read_json(decoder, node_numbered_child(side->folder, "info.json"));
    }
}

static bool has_data_file(const struct side *side)
{
    size_t count = 0;
    struct node **const files = node_children(node_child(side->folder, "data"), &count);
    for (size_t i = 0; i < count; i++) {
        const struct text *const name = text_of(files[i]->name);
        if (files[i]->size && !text_ends_with(name, ".done") && !text_ends_with(name, ".complete"))
            return true;
    }
    return false;
}

/* Samples and marks are useful alone, but calls and launches describe a device's work. */
static bool has_host_samples(const struct side *side)
{
    size_t count = 0;
    struct node **const files = node_children(node_child(side->folder, "data"), &count);
    for (size_t i = 0; i < count; i++) {
        const struct family *const family =
            family_for_file(file_name_parse(files[i]->name).stem->bytes, ON_HOST, NULL);
        if (files[i]->size && family && family->stands_alone)
            return true;
    }
    return false;
}

bool prof_has_raw_data(struct node *folder)
{
    size_t count = 0;
    struct node **const children = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        if (device_number(children[i]) != ABSENT &&
            has_data_file(&(struct side){.folder = children[i]}))
            return true;
    }
    return false;
}

static bool check_devices(struct decoder *decoder, const struct node *capture)
{
    bool has_data = decoder->options->only.count > 0;
    for (size_t i = 0; i < decoder->side_count; i++) {
        const struct side *const side = decoder->sides[i];
        has_data |= side->type == ON_HOST && has_host_samples(side);
        if (side->type != ON_DEVICE || !has_data_file(side))
            continue;
        has_data = true;
        if (!side->info)
            return decoder_refuse(decoder,
                                  "%s: has no info.json, which names the chip and its clock",
                                  side->folder->path);
    }
    return has_data || decoder_refuse(decoder,
                                      "%s: has no device data; nothing ran on an NPU "
                                      "while it was profiled, or device_N/data was not copied",
                                      capture->path);
}

/* The first side that says anything about it decides. Devices come before the host. */
static const char *any_info(const struct decoder *decoder, const char *key)
{
    const char *value = NULL;
    for (size_t i = 0; !value && i < decoder->side_count; i++)
        value = metadata_string(decoder->sides[i]->info, key);
    return value;
}

static int64_t any_number(const struct decoder *decoder, const char *key)
{
    const char *const digits = any_info(decoder, key);
    int64_t number = 0;
    return digits && parse_int(digits, &number) && number >= 0 ? number : ABSENT;
}

static bool describe_capture(struct decoder *decoder, const struct node *folder)
{
    struct capture *const capture = &decoder->capture;
    capture->host = text_of(any_info(decoder, "hostname"));
    capture->pid = any_number(decoder, "pid");
    capture->process = text_of(any_info(decoder, "pid_name"));
    capture->rank = any_number(decoder, "rank_id");
    for (size_t i = 0; capture->level == ABSENT && i < decoder->side_count; i++) {
        const char *const level = metadata_string(decoder->sides[i]->settings, "prof_level");
        if (level && !parse_int(level + strcspn(level, "0123456789"), &capture->level))
            capture->level = ABSENT;
    }
    const char *const platform = any_info(decoder, "platform_version");
    decoder->chip = chip_find(any_number(decoder, "platform_version"));
    /* A host that is sampled by itself need not know of any chip. */
    static const struct chip no_chip = {.platform = ABSENT};
    if (decoder->sides[0]->type == ON_HOST && !platform)
        decoder->chip = &no_chip;
    return decoder->chip ||
           decoder_refuse(decoder,
                          "%s: unknown chip: platform_version is %s; the known ones are %s",
                          folder->path, platform ? platform : "missing", chip_list());
}

/* Whether a clock log has its reading, or one of the other small files is a JSON object. */
static bool is_readable(const struct node *file)
{
    if (strstr(file->name, ".log")) {
        const struct clock_reading reading = clock_reading_from(file);
        return reading.monotonic_ns != ABSENT || reading.ticks != ABSENT;
    }
    const struct text *problem = NULL;
    yajl_tree_free(metadata_read(file, &problem));
    return !problem;
}

/* One that is cut may end in half a number. */
static const struct node *whole_file(struct node *folder, const char *name)
{
    const struct node *const file = node_numbered_child(folder, name);
    return file && file->size && !file_is_cut(file) && is_readable(file) ? file : NULL;
}

/* Completes "has ... NAME" for a file that is missing or damaged. */
static const char *fault_of(struct node *folder, const char *name)
{
    const struct node *const file = node_numbered_child(folder, name);
    return !file ? "no" : !file->size || file_is_cut(file) ? "a truncated" : "a corrupt";
}

/* One of the side's small files, or else another side's, which says nearly the same. */
static const struct node *own_or_borrowed(struct decoder *decoder, const struct side *side,
                                          const char *name)
{
    const struct node *file = whole_file(side->folder, name);
    for (size_t i = 0; !file && i < decoder->side_count; i++) {
        if ((file = whole_file(decoder->sides[i]->folder, name)))
            decoder_note(decoder, "borrowed_file", IN_FILE(side->folder->path),
                         "has %s %s; using %s/%s instead", fault_of(side->folder, name), name,
                         file->parent->name, file->name);
    }
    return file;
}

static void read_settings(struct decoder *decoder)
{
    for (size_t i = 0; i < decoder->side_count; i++) {
        struct side *const side = decoder->sides[i];
        if (side->type == ON_HOST && !has_data_file(side))
            continue;
        side->settings = decoder_read_json(decoder, own_or_borrowed(decoder, side, "sample.json"));
        if (!side->settings && side->type == ON_DEVICE)
            decoder_damage(
                decoder, "missing_file", IN_FILE(side->folder->path),
                "has %s sample.json, which says what the counters count; no op has metrics",
                fault_of(side->folder, "sample.json"));
    }
}

static int64_t wall_ns(yajl_val object, const char *key)
{
    const int64_t us = metadata_int(object, key);
    return us > 0 && us < TIME_LIMIT_NS / 500 ? us * NS_PER_US : ABSENT;
}

/* When the side's collection began and ended on the wall clock, and the former on the host's own.
 */
struct collection {
    int64_t begin_ns, end_ns, monotonic_ns;
};

static struct collection read_collection(struct decoder *decoder, const struct side *side)
{
    const struct text *problem = NULL; /* a capture that is still running has no end yet */
    yajl_val start = decoder_read_json(decoder, own_or_borrowed(decoder, side, "start_info"));
    yajl_val end = metadata_read(node_numbered_child(side->folder, "end_info"), &problem);
    const struct collection collection = {wall_ns(start, "collectionTimeBegin"),
                                          wall_ns(end, "collectionTimeEnd"),
                                          metadata_int(start, "clockMonotonicRaw")};
    yajl_tree_free(start);
    yajl_tree_free(end);
    return collection;
}

/* Sets the rate, and the anchor in monotonic ns. Returns what is missing, or null. */
static const char *anchor_clock(struct decoder *decoder, struct side *side, __int128_t *anchor_ns)
{
    struct clock host_clock = {0};
    yajl_val info = side->info ? side->info : decoder->sides[0]->info;
    if (!clock_set_rate(&host_clock, metadata_string(metadata_first(info, "CPU"), "Frequency")))
        clock_set_rate(&host_clock, "1000");
    if (side->type == ON_HOST) {
        side->clock = host_clock;
        if (host_clock.numerator == host_clock.denominator) /* the timestamps are monotonic ns */
            return NULL;
    }
    const struct clock_reading host =
        clock_reading_from(own_or_borrowed(decoder, side, "host_start.log"));
    const int64_t ticks = side->type == ON_HOST
                              ? host.ticks
                              : clock_reading_from(whole_file(side->folder, "dev_start.log")).ticks;
    if (host.monotonic_ns == ABSENT || ticks == ABSENT)
        return host.monotonic_ns == ABSENT || side->type == ON_HOST ? "host_start.log"
                                                                    : "dev_start.log";
    side->clock.anchor_ticks = (uint64_t)ticks;
    /* The time spent querying a device is not part of the host's own reading. */
    const int64_t delay = side->type == ON_DEVICE ? or_else(host.ticks_taken, 0) : 0;
    *anchor_ns = (__int128_t)host.monotonic_ns + clock_span_ns(&host_clock, (uint64_t)delay);
    return NULL;
}

/* The timestamps of samples come from other clocks than the counter. */
static void relate_clocks(struct decoder *decoder, struct side *side, int64_t host_zero_ns)
{
    side->monotonic_zero_ns = host_zero_ns;
    if (side->type == ON_HOST)
        return;
    const struct clock_reading own = clock_reading_from(whole_file(side->folder, "dev_start.log"));
    side->monotonic_zero_ns =
        clamp_time((__int128_t)side->clock.anchor_ns - or_else(own.monotonic_ns, 0));
    struct side host = {.type = ON_HOST, .folder = side->folder, .info = side->info};
    __int128_t anchor_ns = 0;
    if (!whole_file(side->folder, "host_start.log")) /* the host's folder comes last */
        host.folder = decoder->sides[decoder->side_count - 1]->folder;
    if (anchor_clock(decoder, &host, &anchor_ns))
        return;
    side->host_clock = host.clock;
    side->host_clock.anchor_ns = clamp_time(anchor_ns + host_zero_ns);
}

static bool place_side(struct decoder *decoder, struct side *side, int64_t *origin_ns)
{
    const char *const rate =
        metadata_string(metadata_first(side->info, "DeviceInfo"), "hwts_frequency");
    if (side->type == ON_DEVICE && !clock_set_rate(&side->clock, rate))
        return decoder_refuse(decoder, "%s: info.json has no usable hwts_frequency",
                              side->folder->path);
    const struct collection collection = read_collection(decoder, side);
    __int128_t anchor_ns = 0;
    const char *missing = anchor_clock(decoder, side, &anchor_ns);
    if (collection.begin_ns == ABSENT || collection.monotonic_ns == ABSENT)
        missing = "start_info";
    if (missing) {
        side->clock.anchor_ticks = 0;
        decoder->capture.clock = TEXT("device");
        decoder_damage(decoder, "no_wall_clock", IN_FILE(side->folder->path),
                       "has no usable %s, so its times stay on its own clock", missing);
        const struct node *const file = node_numbered_child(side->folder, missing);
        if (file_is_cut(file))
            decoder_damage(decoder, "short_file", (struct place){file->path, file->size, ABSENT},
                           "it is shorter than its .done file says");
        return true;
    }
    *origin_ns = or_else(*origin_ns, collection.begin_ns);
    const int64_t host_zero_ns =
        clamp_time((__int128_t)collection.begin_ns - *origin_ns - collection.monotonic_ns);
    side->clock.anchor_ns = clamp_time(anchor_ns + host_zero_ns);
    side->wall_zero_ns = -*origin_ns;
    relate_clocks(decoder, side, host_zero_ns);
    side->device.anchor_ns = side->clock.anchor_ns;
    side->device.begin_ns = collection.begin_ns - *origin_ns;
    if (collection.end_ns != ABSENT)
        side->device.end_ns = collection.end_ns - *origin_ns;
    decoder->capture.end_ns = MAX(decoder->capture.end_ns, side->device.end_ns);
    return true;
}

static void describe_device(const struct chip *chip, struct side *side)
{
    struct device *const device = &side->device;
    yajl_val info = metadata_first(side->info, "DeviceInfo");
    const char *const mhz = metadata_string(info, "aic_frequency");
    device->core_mhz = mhz ? strtod(mhz, NULL) : ABSENT_REAL;
    device->aic_cores = metadata_int(info, "ai_core_num");
    device->aiv_cores = metadata_int(info, "aiv_num");
    device->has_subtasks = (chip->traits & CHIP_STARS) != 0;
    device->has_marks = false; /* until a family finds one */
    device->has_long_ids = (chip->traits & CHIP_LONG_IDS) != 0;
    device->has_flips = metadata_int(side->info, "drvVersion") >= FIRST_FLIPPING_DRIVER &&
                        !(chip->traits & CHIP_NEVER_FLIPS);
    const struct link_rates rates = chip_link_rates(chip);
    device->hccs_gbps = rates.hccs;
    device->pcie_gbps = rates.pcie;
    device->rdma_gbps = rates.rdma;
    device->shows_frequency = (chip->traits & CHIP_SHOWS_FREQUENCY) != 0;
}

bool prof_prepare(struct decoder *decoder, struct node *folder)
{
    add_sides(decoder, folder);
    if (decoder->refusal || !check_devices(decoder, folder))
        return false;
    read_settings(decoder);
    if (!describe_capture(decoder, folder))
        return false;
    decoder->capture.clock = TEXT("wall");
    int64_t origin_ns = ABSENT;
    /* From the back, so that the host's start is the origin if there is a host. */
    for (size_t i = decoder->side_count; i-- > 0;) {
        struct side *const side = decoder->sides[i];
        folder_check_last_slices(decoder, node_child(side->folder, "data"));
        if (!has_data_file(side))
            continue;
        if (!place_side(decoder, side, &origin_ns) || decoder->refusal)
            return false;
        describe_device(decoder->chip, side);
        decoder_add_folder(decoder, side, node_child(side->folder, "data"));
        folder_check_finished(decoder, side);
    }
    decoder->capture.origin = text_format("%" PRId64, or_else(origin_ns, 0));
    expected_files_watch(decoder);
    return true;
}

static void decode(struct decoder *decoder, struct node *folder)
{
    if (prof_prepare(decoder, folder))
        decoder_run(decoder);
}

const struct layout prof_layout = {claims, decode};
