/* ai_core_utilization and ai_vector_core_utilization: the metrics of each sampled core. */
#include "base/memory.h"
#include "format/msprof/tables/table.h"

/* Metrics come by device and core, and every core has the same ones. */
struct state {
    struct core_metric *metrics; /* of one device */
    size_t count;
};

enum { METRICS_MAX = 1 << 14 };

static void put_average(struct table_run *run, const struct state *state, size_t width)
{
    cell_int(run, state->metrics->device);
    table_writer_word(run->table_writer, "Average");
    double mte2 = ABSENT_REAL, compute = 0;
    const size_t rows = state->count / width;
    for (size_t column = 0; column < width; column++) {
        double mean = 0;
        for (size_t row = 0; row < rows; row++)
            mean += state->metrics[row * width + column].value / (double)rows;
        const struct text *const name = state->metrics[column].name;
        if (text_starts_with(name, "mte2_"))
            mte2 = mean;
        else if (text_starts_with(name, "mac_") || text_starts_with(name, "vec_"))
            compute = fmax(compute, mean);
        else if (text_is(name, "memory_bound")) /* a quotient of the means */
            mean = compute > 0 ? mte2 / compute : 0;
        cell_short(run, mean, 3);
    }
    table_writer_end_row(run->table_writer);
}

static void put_device(struct table_run *run)
{
    struct state *const state = run->state;
    size_t width = 0;
    while (width < state->count && state->metrics[width].core == state->metrics->core)
        width++;
    if (!width)
        return;
    table_writer_begin_headings(run->table_writer);
    table_writer_list(run->table_writer, "Device_id,Core ID");
    for (size_t i = 0; i < width; i++)
        cell_text(run, state->metrics[i].name);
    table_writer_end_headings(run->table_writer);
    for (size_t row = 0; row + width <= state->count; row += width) {
        cell_int(run, state->metrics[row].device);
        table_writer_word(run->table_writer, "Core");
        put_int(run->table_writer->cells, or_else(state->metrics[row].core, 0));
        for (size_t i = row; i < row + width; i++)
            cell_short(run, state->metrics[i].value, 3);
        table_writer_end_row(run->table_writer);
    }
    put_average(run, state, width);
    free(state->metrics);
    *state = (struct state){0};
}

static void add_metric(struct table_run *run, const struct record *record)
{
    struct state *const state = run->state;
    const struct core_metric *const metric = as_core_metric(record);
    if ((metric->on_vector == true) != (run->table == &ai_vector_core_utilization_table))
        return;
    if (state->count && (state->metrics->device != metric->device || state->count == METRICS_MAX))
        put_device(run);
    *APPEND(state->metrics, state->count) = *metric;
}

#define CORE_TABLE(table_name)                                                                     \
    const struct table table_name##_table = {.name = #table_name,                                  \
                                             .kinds = {KIND_CORE_METRIC},                          \
                                             .needs = "prof-pmu",                                  \
                                             .state_size = sizeof(struct state),                   \
                                             .record = add_metric,                                 \
                                             .close = put_device}

CORE_TABLE(ai_core_utilization);
CORE_TABLE(ai_vector_core_utilization);
