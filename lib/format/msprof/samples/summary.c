#include "format/msprof/samples/summary.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "base/spill/sorter.h"

struct figure {
    double sum, weight, least, greatest, last;
    struct sorter *positives; /* for a percentile */
};

struct sample_group {
    int64_t device;
    bool is_overall;
    struct value key;
    double rank;
    struct record *first;
    struct figure figures[]; /* of each column of each row */
};

struct summarizer {
    const struct sample_summary *summary;
    const struct kind *kind; /* null until a record comes */
    uint32_t device_slot, key_slot, weight_slot;
    struct compiled_row overall, rows[SUMMARY_ROWS_MAX];
    size_t row_count;
    struct map groups;
    struct sorter listed;
};

void cell_side(struct table_run *run, int64_t device)
{
    table_writer_int(run->table_writer, device, "host");
}

static struct summarizer *summarizer_of(const struct table_run *run)
{
    return *(struct summarizer **)run->state;
}

void summary_open(struct table_run *run, const struct sample_summary *summary)
{
    *(struct summarizer **)run->state = xcalloc(1, sizeof(struct summarizer));
    summarizer_of(run)->summary = summary;
}

static void compile(struct summarizer *self, enum kind_id kind)
{
    const struct sample_summary *const summary = self->summary;
    self->kind = kind_get(kind);
    self->device_slot = optional_slot(kind, "device");
    self->key_slot = summary->key ? declared_slot(kind, summary->key) : NO_SLOT;
    self->weight_slot = summary->weight ? declared_slot(kind, summary->weight) : NO_SLOT;
    row_compile(&self->overall, kind, summary->overall);
    for (; self->row_count < SUMMARY_ROWS_MAX && summary->rows[self->row_count][0].form;
         self->row_count++)
        row_compile(&self->rows[self->row_count], kind, summary->rows[self->row_count]);
}

static void figure_add(struct figure *figure, enum column_form form, double value, double weight)
{
    if (!isfinite(value) || !(weight > 0))
        return;
    figure->least = figure->weight > 0 ? fmin(figure->least, value) : value;
    figure->greatest = figure->weight > 0 ? fmax(figure->greatest, value) : value;
    figure->last = value;
    figure->sum += value * weight;
    figure->weight += weight;
    if (form == RECOMMENDED && value > 0) {
        figure->positives =
            figure->positives ? figure->positives : xcalloc(1, sizeof(struct sorter));
        sorter_push(figure->positives, load_i64(&value), &value, sizeof value); /* same order */
    }
}

static double take_recommended(struct figure *figure)
{
    struct sorter *const values = figure->positives;
    if (!values)
        return 0;
    for (size_t below = (size_t)ceil((double)(values->count - 1) * 0.98); below; below--) {
        sorter_peek(values, NULL);
        sorter_pop(values);
    }
    const double value = load_f64(sorter_peek(values, NULL));
    sorter_free(values);
    free(values);
    return value / 0.8;
}

/* Once for each figure. */
static double figure_take(struct figure *figure, enum column_form form)
{
    if (!(figure->weight > 0))
        return ABSENT_REAL;
    switch (form) {
    case MEAN:
        return figure->sum / figure->weight;
    case WHOLE_MEAN:
        return floor(figure->sum / figure->weight);
    case LEAST:
        return figure->least;
    case GREATEST:
        return figure->greatest;
    case RECOMMENDED:
        return take_recommended(figure);
    default:
        return figure->last;
    }
}

/* Without figures, the numbers are the record's own. */
static void put_row(struct table_run *run, const struct compiled_row *row,
                    const struct record *record, struct figure *figures)
{
    cell_side(run, record_int(record, summarizer_of(run)->device_slot));
    for (size_t i = 0; i < row->count; i++) {
        const enum column_form form = row->columns[i].form;
        const double number = figures ? figure_take(&figures[i], form) : row_number(row, i, record);
        if (form == LABEL)
            cell_text(run, pattern_fill(&row->labels[i], record));
        else if (form == WALL_TIME)
            cell_wall_time(run, record_int(record, row->slots[i]));
        else if (form == WHOLE || form == WHOLE_MEAN)
            cell_int(run, round_to_int(number));
        else if (summarizer_of(run)->summary->is_unrounded && isfinite(number))
            put_real(table_writer_cell(run->table_writer), number);
        else
            cell_short(run, number, 3);
    }
    table_writer_end_row(run->table_writer);
}

static void add_to_group(struct summarizer *self, bool is_overall, const struct record *record)
{
    const struct compiled_row *const rows = is_overall ? &self->overall : self->rows;
    const size_t row_count = is_overall ? 1 : self->row_count;
    const int64_t device = record_int(record, self->device_slot);
    const struct value key =
        record_value(self->kind, record, is_overall ? NO_SLOT : self->key_slot);
    const uint64_t words[] = {(uint64_t)device, is_overall, key.type,
                              key.type == TYPE_STRING ? key.as.text->hash
                                                      : (uint64_t)key.as.integer};
    struct sample_group *const group =
        map_obtain(&self->groups, hash_bytes(words, sizeof words),
                   sizeof *group + row_count * rows->count * sizeof(struct figure));
    if (!group->first)
        *group =
            (struct sample_group){device, is_overall, key, 0, xmemdup(record, record_size(record))};
    const double weight =
        self->summary->weight ? scaled_number(self->kind, record, self->weight_slot, 1) : 1;
    struct figure *figure = group->figures;
    for (const struct compiled_row *row = rows; row < rows + row_count; row++) {
        for (size_t i = 0; i < rows->count; i++)
            figure_add(figure++, row->columns[i].form, row_number(row, i, record), weight);
    }
}

void summary_add(struct table_run *run, const struct record *record)
{
    struct summarizer *const self = summarizer_of(run);
    if (!self->kind)
        compile(self, record->kind);
    if (self->summary->lists_records && self->summary->key) {
        sorter_push(&self->listed, record_int(record, self->key_slot), record, record_size(record));
    } else if (self->summary->lists_records) {
        put_row(run, self->rows, record, NULL);
    } else {
        add_to_group(self, false, record);
        if (self->overall.count)
            add_to_group(self, true, record);
    }
}

static int by_place(const void *left, const void *right)
{
    const struct sample_group *const a = *(struct sample_group *const *)left;
    const struct sample_group *const b = *(struct sample_group *const *)right;
    if (a->device != b->device) /* unsigned, so that the host comes last */
        return (uint64_t)a->device < (uint64_t)b->device ? -1 : 1;
    if (a->is_overall != b->is_overall)
        return a->is_overall ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank > b->rank ? -1 : 1;
    if (a->key.type != b->key.type)
        return a->key.type < b->key.type ? -1 : 1;
    if (a->key.type == TYPE_STRING)
        return text_compare(a->key.as.text, b->key.as.text);
    return (a->key.as.integer > b->key.as.integer) - (a->key.as.integer < b->key.as.integer);
}

static double first_mean(const struct compiled_row *row, const struct figure *figures)
{
    for (size_t i = 0; i < row->count; i++) {
        if (row->columns[i].form >= MEAN && figures[i].weight > 0 && isfinite(figures[i].sum))
            return figures[i].sum / figures[i].weight;
    }
    return 0;
}

static void put_groups(struct table_run *run, struct summarizer *self)
{
    struct sample_group **const groups = xcalloc(self->groups.count, sizeof(void *));
    struct sample_group *group;
    size_t count = 0;
    MAP_EACH (group, &self->groups) {
        if (self->summary->largest_first && !group->is_overall)
            group->rank = first_mean(self->rows, group->figures);
        groups[count++] = group;
    }
    qsort(groups, count, sizeof(void *), by_place);
    for (size_t i = 0; i < count; i++) {
        group = groups[i];
        if (group->is_overall)
            put_row(run, &self->overall, group->first, group->figures);
        for (size_t row = 0; !group->is_overall && row < self->row_count; row++)
            put_row(run, &self->rows[row], group->first, group->figures + row * self->rows->count);
        free(group->first);
    }
    free(groups);
    map_free(&self->groups, free);
}

void summary_close(struct table_run *run)
{
    struct summarizer *const self = summarizer_of(run);
    for (const struct record *record; (record = sorter_peek(&self->listed, NULL));
         sorter_pop(&self->listed))
        put_row(run, self->rows, record, NULL);
    sorter_free(&self->listed);
    put_groups(run, self);
    free(self);
}
