#include "format/text/overview_text.h"

#include <inttypes.h>

#include "base/memory.h"
#include "format/table/aligned.h"

/* A line is a label and items with commas between. Absent items and empty lines are left out. */
struct line {
    struct buffer *out;
    const char *label;
    bool has_items;
};

static void begin_item(struct line *line)
{
    if (line->has_items)
        buffer_add_string(line->out, ", ");
    else
        buffer_format(line->out, "  %-11s ", line->label);
    line->has_items = true;
}

static void text_item(struct line *line, const char *before, const struct text *text,
                      const char *after)
{
    if (!text)
        return;
    begin_item(line);
    buffer_add_string(line->out, before);
    aligned_put_text(line->out, text->bytes, text->size);
    buffer_add_string(line->out, after);
}

static void int_item(struct line *line, const char *before, int64_t value, const char *after)
{
    if (value == ABSENT)
        return;
    begin_item(line);
    buffer_format(line->out, "%s%" PRId64 "%s", before, value, after);
}

static void scaled_item(struct line *line, const char *before, int64_t value, int64_t unit,
                        const char *after)
{
    if (value == ABSENT)
        return;
    begin_item(line);
    buffer_format(line->out, "%s%.3f%s", before, (double)value / (double)unit, after);
}

static void next_line(struct line *line, const char *label)
{
    if (line->has_items)
        buffer_add_char(line->out, '\n');
    *line = (struct line){line->out, label, false};
}

static void put_collection(struct line *line, const struct overview *overview,
                           const struct folder_info *folder)
{
    int64_t size = overview->folder_count ? 0 : ABSENT;
    for (size_t i = 0; i < overview->folder_count; i++)
        size = add_clamped(size, or_else(overview->folders[i].size_bytes, 0));
    next_line(line, "collection");
    text_item(line, "from ", folder->begin_date, "");
    text_item(line, "to ", folder->end_date, "");
    scaled_item(line, "", overview->capture.end_ns, NS_PER_S, " s");
    next_line(line, "data");
    scaled_item(line, "", size, 1 << 20, " MiB");
    int_item(line, "level ", overview->capture.level, "");
    text_item(line, "job ", folder->job, "");
    int_item(line, "rank ", or_else(overview->capture.rank, folder->rank), "");
    next_line(line, "process");
    text_item(line, "", overview->capture.process, "");
    int_item(line, "pid ", overview->capture.pid, "");
    next_line(line, "versions");
    text_item(line, "collection ", folder->collection_version, "");
    int_item(line, "driver ", folder->driver_version, "");
    text_item(line, "analysis profpipe ", TEXT(PROFPIPE_VERSION), "");
}

static void put_host(struct line *line, const struct overview *overview,
                     const struct folder_info *folder)
{
    next_line(line, "host");
    text_item(line, "", folder->host ? folder->host : overview->capture.host, "");
    text_item(line, "", folder->os, "");
    for (size_t i = 0; i < overview->cpu_count; i++) {
        const struct cpu_info *const cpu = &overview->cpus[i];
        if (!text_equal(cpu->folder, folder->name))
            continue;
        next_line(line, "host CPU");
        int_item(line, "CPU", cpu->cpu, "");
        text_item(line, "", cpu->name, "");
        text_item(line, "", cpu->type, "");
        text_item(line, "", cpu->frequency, " MHz");
        int_item(line, "", cpu->logical_cpus, " logical CPUs");
    }
}

static void put_devices(struct line *line, const struct overview *overview)
{
    for (size_t i = 0; i < overview->folder_count; i++) {
        const struct folder_info *const folder = &overview->folders[i];
        if (folder->device == ABSENT)
            continue;
        next_line(line, "device");
        int_item(line, "", folder->device, "");
        text_item(line, "Ascend ", overview->capture.product, "");
        int_item(line, "", folder->ai_cores, " AI cores");
        int_item(line, "", folder->ai_cpus, " AI CPUs");
        int_item(line, "", folder->ts_cpus, " TS CPUs");
        int_item(line, "", folder->control_cpus, " control CPUs");
        text_item(line, "", folder->control_cpu_type, "");
    }
}

static void put_work(struct line *line, const struct overview *overview)
{
    next_line(line, "work");
    int_item(line, "", overview->health.ops, " ops");
    int_item(line, "", overview->health.tasks, " tasks");
    int_item(line, "", overview->health.calls, " host calls");
    for (size_t i = 0; i < overview->model_count; i++) {
        const struct model_info *const model = &overview->models[i];
        next_line(line, model->model == ABSENT ? "steps" : "model");
        int_item(line, "", model->model, "");
        int_item(line, "device ", model->device, "");
        int_item(line, "iterations up to ", model->iterations, "");
        scaled_item(line, "mean ", model->mean_ns, NS_PER_MS, " ms");
        scaled_item(line, "max ", model->max_ns, NS_PER_MS, " ms");
        text_item(line, "longest: ", model->longest, "");
    }
}

static const struct text *verdict_of(const struct text *state)
{
    static const char *const verdicts[][2] = {
        {"whole", "the capture is complete"},
        {"no_kernels", "no kernels ran; the capture itself is complete"},
        {"incomplete", "the capture is incomplete: data may be missing"},
        {"damaged", "the capture is damaged: data was lost"},
        {"no_device_data", "the capture has no device data"},
        {"unreadable", "the capture is broken: it cannot be decoded"},
    };
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        if (text_is(state, verdicts[i][0]))
            return text_of(verdicts[i][1]);
    }
    return state;
}

void overview_put_text(struct buffer *out, const struct overview *overview)
{
    struct line line = {.out = out};
    const struct text *const name = overview->health.state ? overview->capture.name : TEXT("job");
    aligned_put_text(out, text_or(name, "input"), strlen(text_or(name, "input")));
    buffer_add_char(out, '\n');
    if (overview->health.state) {
        /* The host's folder comes last. */
        const struct folder_info *const folder =
            overview->folder_count ? &overview->folders[overview->folder_count - 1]
                                   : &folder_info_blank;
        put_collection(&line, overview, folder);
        put_host(&line, overview, folder);
        put_devices(&line, overview);
        put_work(&line, overview);
    }
    for (size_t i = 0; i < overview->flaw_count; i++) {
        const struct flaw *const flaw = &overview->flaws[i];
        const bool is_damage = text_is(flaw->weight, "damage");
        next_line(&line, is_damage ? "damage" : text_is(flaw->weight, "note") ? "note" : "missing");
        text_item(&line, "", flaw->text, "");
    }
    next_line(&line, "verdict");
    text_item(&line, "", verdict_of(overview->health.state), "");
    next_line(&line, "");
}
