/* The table of models and iterations, laid out as scripts that read msprof's expect it. */
#include <inttypes.h>

#include "base/io/output.h"
#include "base/memory.h"
#include "format/msprof/vendor.h"
#include "format/table/aligned.h"
#include "front/msprof/commands.h"
#include "front/msprof/models.h"

enum column { JOB, DEVICE, FOLDER, TIME, MODEL, ITERATIONS, LONGEST, RANK, COLUMNS };

static const char *const headings[COLUMNS] = {"Job Info",           "Device ID", "Dir Name",
                                              "Collection Time",    "Model ID",  "Iteration Number",
                                              "Top Time Iteration", "Rank ID"};

struct row {
    const struct text *cells[COLUMNS];
    size_t arrival;
};

struct query {
    const struct capture_dirs *capture_dirs;
    struct row *rows;
    size_t count;
};

static const struct text *number(int64_t value)
{
    return value == ABSENT ? NULL : text_format("%" PRId64, value);
}

static void add_row(struct query *query, const struct capture_dir *capture_dir,
                    const struct folder_info *folder, const struct model_info *model)
{
    const char *const name = text_or(folder->name, "");
    const struct row row = {
        {[JOB] = folder->job,
         [DEVICE] = folder->device == ABSENT ? TEXT("") : number(folder->device),
         [FOLDER] = query->capture_dirs->is_parent ? text_format("%s/%s", capture_dir->name, name)
                                                   : folder->name,
         [TIME] = folder->begin_date,
         [MODEL] = model ? number(or_else(model->model, VENDOR_NONE)) : NULL,
         [ITERATIONS] = model ? number(model->iterations) : NULL,
         [LONGEST] = model ? model->longest : NULL,
         [RANK] = number(or_else(folder->rank, -1))},
        query->count};
    *APPEND(query->rows, query->count) = row;
}

static bool add_rows(const struct capture_dir *capture_dir, void *context)
{
    struct query *const query = context;
    const struct capture_dirs *const capture_dirs = query->capture_dirs;
    struct overview overview = {0};
    const bool is_done = capture_dir_overview(capture_dir, &overview);
    for (size_t f = 0; f < overview.folder_count; f++) {
        const struct folder_info *const folder = &overview.folders[f];
        if (capture_dirs->side ? !text_is(folder->name, capture_dirs->side)
                               : capture_dirs->is_parent && folder->device == ABSENT)
            continue;
        const size_t before = query->count;
        for (size_t m = 0; m < overview.model_count; m++) {
            if (folder_lists_model(folder, &overview, &overview.models[m]))
                add_row(query, capture_dir, folder, &overview.models[m]);
        }
        if (query->count == before)
            add_row(query, capture_dir, folder, NULL);
    }
    overview_clear(&overview);
    return is_done;
}

static int compare_rows(const void *a, const void *b)
{
    const struct row *const x = a, *const y = b;
    int order = text_compare(x->cells[JOB], y->cells[JOB]);
    order = order ? order : text_compare(x->cells[TIME], y->cells[TIME]);
    return order ? order : (x->arrival > y->arrival) - (x->arrival < y->arrival);
}

static void put_cell(struct buffer *out, const char *cell, size_t width)
{
    const size_t size = strlen(cell);
    aligned_put_text(out, cell, size);
    buffer_format(out, "%*s\t", (int)(width - size), "");
}

static void print_table(const struct query *query)
{
    struct output output;
    output_open(&output, NULL);
    size_t widths[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++) {
        widths[c] = strlen(headings[c]);
        for (size_t r = 0; r < query->count; r++)
            widths[c] = MAX(widths[c], strlen(text_or(query->rows[r].cells[c], "N/A")));
        put_cell(&output.buffer, headings[c], widths[c]);
    }
    buffer_add_string(&output.buffer, "\n\n");
    for (size_t r = 0; r < query->count; r++) {
        for (size_t c = 0; c < COLUMNS; c++)
            put_cell(&output.buffer, text_or(query->rows[r].cells[c], "N/A"), widths[c]);
        buffer_add_string(&output.buffer, "\n\n");
        output_drain(&output);
    }
    output_close(&output);
}

bool msprof_query(const struct request *request, const struct capture_dirs *capture_dirs)
{
    (void)request;
    struct query query = {.capture_dirs = capture_dirs};
    if (capture_dirs_each(capture_dirs, add_rows, &query)) {
        if (query.count)
            qsort(query.rows, query.count, sizeof *query.rows, compare_rows);
        print_table(&query);
    }
    free(query.rows);
    return !failed();
}
