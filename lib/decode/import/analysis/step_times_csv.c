/* step_trace_time.csv: a breakdown for each step. */
#include <ctype.h>
#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/analysis/figures.h"
#include "decode/import/tables/saved_csv.h"

enum column {
    COMPUTING,
    EXPOSED,
    FREE,
    OVERLAPPED,
    COMM,
    BUBBLE,
    PREPARING,
    STEP,
    DEVICE,
    COLUMNS
};

/* In the form of heading_key(). The first three are required. */
static const char *const headings[COLUMNS] = {
    "computing",     "communicationnotoverlapped",
    "free",          "overlapped",
    "communication", "bubble",
    "preparing",     "step",
    "deviceid",
};

struct step_times {
    struct stated_figures *figures;
    bool has[COLUMNS];
    size_t places[COLUMNS];
};

static void read_header(void *state, struct saved_csv *csv, const struct cell *cells, size_t count)
{
    struct step_times *const self = state;
    struct buffer key = {0};
    for (size_t place = count; place-- > 0; key.size = 0) {
        heading_key(cells[place].bytes, cells[place].size, &key);
        for (enum column column = 0; column < COLUMNS; column++) {
            if (strcmp(headings[column], buffer_string(&key)) == 0) {
                self->has[column] = true;
                self->places[column] = place;
            }
        }
    }
    buffer_free(&key);
    if (!self->has[COMPUTING] || !self->has[EXPOSED] || !self->has[FREE])
        decoder_refuse(csv->decoder, "%s: lacks Computing, Communication(Not Overlapped) or Free",
                       csv->path);
}

static int64_t number_in(const struct step_times *self, struct saved_csv *csv,
                         const struct cell *cells, enum column column)
{
    char plain[NUMBER_MAX];
    const bool is_count = column >= STEP;
    if (!self->has[column])
        return ABSENT;
    return stated_number(plain, saved_csv_number(csv, cells[self->places[column]], is_count, plain),
                         is_count ? STATED_COUNT : STATED_US);
}

/* Such as Total, in a row that a person has added. */
static bool is_label(const struct step_times *self, const struct cell *cells, enum column column,
                     int64_t number)
{
    const struct cell cell = cells[self->places[column]];
    return self->has[column] && number == ABSENT && isalpha((unsigned char)*cell.bytes) &&
           cell.size && !saved_csv_is_null(cell);
}

static void read_row(void *state, struct saved_csv *csv, const struct cell *cells)
{
    const struct step_times *const self = state;
    struct breakdown row = breakdown_blank;
    row.device = number_in(self, csv, cells, DEVICE);
    row.iteration = number_in(self, csv, cells, STEP);
    row.compute_ns = number_in(self, csv, cells, COMPUTING);
    row.exposed_comm_ns = number_in(self, csv, cells, EXPOSED);
    row.idle_ns = number_in(self, csv, cells, FREE);
    row.overlapped_ns = number_in(self, csv, cells, OVERLAPPED);
    row.comm_ns = number_in(self, csv, cells, COMM);
    row.bubble_ns = number_in(self, csv, cells, BUBBLE);
    row.preparing_ns = number_in(self, csv, cells, PREPARING);
    if (is_label(self, cells, DEVICE, row.device) || is_label(self, cells, STEP, row.iteration) ||
        row.compute_ns == ABSENT || row.exposed_comm_ns == ABSENT || row.idle_ns == ABSENT)
        decoder_damage(csv->decoder, "bad_row", IN_FILE(csv->path),
                       "line %" PRId64
                       ": a time is missing, or a cell is not a number; the row is skipped",
                       csv->line);
    else
        stated_add_breakdown(self->figures, row);
}

void read_step_times_csv(struct stated_figures *figures, const struct node *file)
{
    struct step_times self = {.figures = figures};
    const struct saved_csv_reader reader = {&self, "computing", read_header, read_row};
    if (!saved_csv_read(&reader, figures->import->decoder, file))
        decoder_refuse(figures->import->decoder, "%s: has no column Computing", file->path);
}
