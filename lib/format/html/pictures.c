/* The pictures of steps. This writes their data, and pictures.js draws it. */
#include "base/map.h"
#include "base/memory.h"
#include "format/html/sections.h"

/* Once the names of a picture have this size, further ones are left out. */
enum { NAME_BYTES_MAX = 40000 };

static const struct {
    const char *id, *label, *shared_label;
} lane_kinds[PICTURE_LANE_KINDS] = {
    [PICTURE_TORCH_OPS] = {"host", "PyTorch, thread {i}", "PyTorch, other threads"},
    [PICTURE_CALLS] = {"host", "CANN, thread {i}", "CANN, other threads"},
    [PICTURE_STREAM] = {"compute", "Stream {i}", "Other streams"},
    [PICTURE_COMM] = {"comm", "Communication group {i}", "Other groups"},
    [PICTURE_GAPS] = {"gap", "Gaps in compute", "Gaps in compute"},
};

struct picture_names {
    struct map numbers;
    struct buffer items;
};

/* Numbers count from 1. A name that is left out has 0. */
static int64_t name_number(struct picture_names *names, const struct text *name)
{
    if (!name)
        return 0;
    const int64_t *const known = map_get(&names->numbers, name->hash);
    if (known || names->items.size >= NAME_BYTES_MAX)
        return known ? *known : 0;
    html_fill(&names->items, "<li>{x}</li>", name);
    int64_t *const number = map_obtain(&names->numbers, name->hash, sizeof *number);
    return *number = (int64_t)names->numbers.count;
}

/* A bar is "start,duration,name", and ",count,busy" if merged. Start is from the previous start. */
static void put_lane(struct buffer *out, const struct step_picture *picture, size_t index,
                     struct picture_names *names)
{
    const struct picture_lane *const lane = &picture->lanes[index];
    const size_t kind = index / PICTURE_LANES_PER_KIND;
    html_fill(out, "<li data-kind='{s}' data-bars='", lane_kinds[kind].id);
    int64_t previous_ns = 0;
    for (size_t i = 0; i < picture->bar_count; i++) {
        const struct picture_bar *const bar = &picture->bars[i];
        if (bar->lane != index)
            continue;
        html_fill(out, bar->count > 1 ? "{i},{i},{i},{i},{i} " : "{i},{i},{i} ",
                  bar->start_ns - previous_ns, bar->end_ns - bar->start_ns,
                  name_number(names, bar->name), bar->count, bar->busy_ns);
        previous_ns = bar->start_ns;
    }
    html(out, "'>");
    html_fill(out, lane->is_shared ? lane_kinds[kind].shared_label : lane_kinds[kind].label,
              kind == PICTURE_COMM ? (int64_t)(index % PICTURE_LANES_PER_KIND) + 1 : lane->id);
    html(out, "</li>\n");
}

static void put_picture(struct buffer *out, const struct step_picture *picture, const char *title,
                        const struct text *capture)
{
    const struct breakdown *const step = &picture->step;
    if (!picture->bar_count)
        return;
    html_fill(out, "<h3>{s}", title);
    html_fill(out, step->phase ? " of {x}" : "", step->phase);
    html_fill(out, ": {t} <span class='soft'>", step->elapsed_ns);
    html_fill(out, step->iteration == ABSENT ? "" : "· step {i} ", step->iteration);
    html_fill(out, capture ? "· {x} " : "", capture);
    html_fill(out, step->rank == ABSENT ? "" : "· rank {i} ", step->rank);
    html_fill(out, step->device == ABSENT ? "" : "· NPU {i}", step->device);
    html_fill(out, "</span></h3>\n<div class='picture' data-span='{i}'><ul hidden>\n",
              step->elapsed_ns);
    struct picture_names names = {0};
    for (size_t i = 0; i < PICTURE_LANES; i++) {
        if (picture->lanes[i].is_used)
            put_lane(out, picture, i, &names);
    }
    html(out, "</ul><ol hidden>");
    buffer_add(out, names.items.bytes, names.items.size);
    html(out, "</ol></div>\n");
    if (picture->resolution_ns)
        html_fill(out,
                  "<p class='soft'>Short events within {t} share one bar. It is paler if they "
                  "fill less of it. <code>prof-perfetto</code> shows every event.</p>\n",
                  picture->resolution_ns);
    buffer_free(&names.items);
    map_free(&names.numbers, free);
}

void put_pictures_section(struct buffer *out, const struct report_data *report_data)
{
    html(out, "<p class='soft'>Drag across a picture to zoom, or turn the wheel with Ctrl held. "
              "Drag with Shift held to move. Point at a bar for its name.");
    if (report_data->budgets.all.devices > 1 || report_data->devices > 1)
        html_fill(out, " Of the devices whose ops are in the input, this one has the longest {s}.",
                  report_data->by_step.is_used ? "step" : "run");
    html(out, "</p><noscript><p>The pictures need JavaScript.</p></noscript>\n");
    for (size_t i = 0; i < PICTURE_PHASES; i++) {
        const struct phase_pictures *const phase = &report_data->pictures[i];
        const bool needs_name = report_data->captures > 1 && (phase->slowest.step.rank == ABSENT ||
                                                              report_data->has_repeated_rank);
        const struct text *const capture = needs_name ? phase->capture : NULL;
        put_picture(out, &phase->typical, "A typical step", capture);
        put_picture(out, &phase->slowest,
                    phase->slowest.step.iteration == ABSENT ? "The whole run"
                    : phase->steps > 1                      ? "The slowest step"
                                                            : "The only step",
                    capture);
    }
}
