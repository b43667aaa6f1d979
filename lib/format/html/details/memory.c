/* Memory over time, and what holds it at the peak. */
#include "base/memory.h"

#include "format/html/details/details.h"

static const double left = 100, width = 950, top = 20, height = 160;

static void put_area(struct buffer *out, const struct memory_curve *curve, bool is_reserved,
                     int64_t most_bytes)
{
    html_fill(out, "<path class='{s}' d='M{f} {f}", is_reserved ? "s2" : "s0", left, top + height);
    for (size_t i = 0; i < curve->count; i++) {
        const struct memory_level *const most = &curve->bins[i].most;
        const int64_t bytes = is_reserved ? most->reserved_bytes : most->allocated_bytes;
        html_fill(out, "V{f}H{f}", top + height * (1 - fraction(bytes, most_bytes)),
                  left + width * (double)(i + 1) / (double)curve->count);
    }
    html_fill(out, "V{f}Z'/>\n", top + height);
}

static void put_curve(struct buffer *out, const struct memory_summary *memory)
{
    const struct memory_curve *const curve = &memory->curve;
    const double span_ns = (double)curve->bin_ns * (double)curve->count;
    int64_t most_bytes = memory->peak.allocated_bytes;
    for (size_t i = 0; i < curve->count; i++)
        most_bytes = MAX(most_bytes, curve->bins[i].most.reserved_bytes);
    html(out, "<p class='key soft'><span><i class='s0'></i>Allocated</span> <span><i class='s2'>"
              "</i>Reserved</span> Times count from the allocator's first record.</p>"
              "<svg role='img' aria-label='Memory over time' viewBox='0 0 1080 204'>\n");
    put_area(out, curve, true, most_bytes);
    put_area(out, curve, false, most_bytes);
    for (int quarter = 0; quarter <= 4; quarter++) {
        const double part = quarter / 4.0;
        html_fill(out,
                  "<text x='{f}' y='{f}' text-anchor='end'>{b}</text>"
                  "<text x='{f}' y='{f}' text-anchor='middle'>{t}</text>\n",
                  left - 8, top + height * (1 - part) + 4, round_to_int((double)most_bytes * part),
                  left + width * part, top + height + 16, round_to_int(span_ns * part));
    }
    const double at = ((double)memory->peak.peak_ns - (double)curve->first_ns) / span_ns;
    if (at >= 0 && at <= 1)
        html_fill(out,
                  "<path stroke='var(--bad)' d='M{f} 14V{f}'/>"
                  "<text x='{f}' y='10' text-anchor='middle'>peak</text>",
                  left + width * at, top + height, left + width * at);
    html(out, "</svg>\n");
}

static void put_holders(struct buffer *out, const struct memory_summary *memory)
{
    const int64_t count = MIN(memory->holder_count, REPORT_HOLDERS);
    bool has_modules = false;
    for (int64_t i = 0; i < count; i++)
        has_modules |= memory->holders[i].module != NULL;
    html_fill(out, "<h3>Held at the peak <span class='soft'>· {n} of {n}</span></h3>", count,
              memory->holder_count);
    table_begin(out, has_modules ? "Allocated by|Module|#Share|#Size|#Blocks"
                                 : "Allocated by|#Share|#Size|#Blocks");
    for (const struct memory_holder *row = memory->holders; row < memory->holders + count; row++) {
        html(out, "<tr>");
        html_cell_text(out, row->op ? row->op : TEXT("(no op)"));
        if (has_modules)
            html_cell_text(out, row->module);
        html_cell_share(out, row->size_bytes, memory->peak.allocated_bytes);
        html_fill(out, "<td class='n' data-v='{i}'>{b}", row->size_bytes, row->size_bytes);
        html_cell_count(out, row->blocks ? row->blocks : ABSENT);
        html(out, "\n");
    }
    table_end(out);
}

static void put_memory(struct buffer *out, const struct report_details *details)
{
    const struct memory_summary *const memory = &details->memory;
    const struct memory_peak *const peak = &memory->peak;
    html_fill(out, "<p>The peak is <b>{b}</b> allocated", peak->allocated_bytes);
    html_fill(out, peak->reserved_bytes == ABSENT ? "" : ", of {b} reserved", peak->reserved_bytes);
    html_fill(out, peak->rank == ABSENT ? "" : ", on rank {i}", peak->rank);
    html_fill(out, peak->device == ABSENT ? "" : ", on NPU {i}", peak->device);
    html_fill(out, peak->iteration == ABSENT ? "" : ", in step {i}", peak->iteration);
    html_fill(out, peak->op ? ", at {x}." : ".", peak->op);
    html_fill(out, memory->devices > 1 ? " It is the highest of {n} devices." : "",
              memory->devices);
    html(out, "</p>");
    if (memory->curve.count > 1)
        put_curve(out, memory);
    if (memory->holder_count)
        put_holders(out, memory);
}

static bool has_peak(const struct report_details *details)
{
    return details->memory.devices > 0;
}

const struct detail_section memory_section = {
    "memory",         "Memory", DETAILS_LAST, .is_of_one_run = true, .has_data = has_peak,
    .put = put_memory};
