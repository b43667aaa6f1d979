#include "derive/sort/sorting.h"

#include "base/memory.h"
#include "model/kind_choice.h"
#include "stream/reorder.h"

enum { BUDGET = 12 << 20 }; /* shared by the kinds */

struct sorted_kind {
    struct ranking ranking;
    bool has_key;      /* some record had a value to sort by */
    bool was_left_out; /* of a page, for want of one */
};

struct sorting {
    const struct sorting_options *options;
    struct sort_keys keys;
    struct writer *writer;
    const struct capture_context *context;
    bool is_paged, restores_order;
    bool has_closed_capture; /* its records are not written yet */
    struct reorder reorder;
    struct sorted_kind *kinds[KINDS_MAX];
    size_t kind_count;
};

static struct sorted_kind *sorted_kind(struct sorting *self, uint32_t id)
{
    if (self->kinds[id])
        return self->kinds[id];
    self->kinds[id] = xcalloc(1, sizeof(struct sorted_kind));
    self->kinds[id]->ranking = (struct ranking){
        .keys = &self->keys, .offset = self->options->offset, .limit = self->options->limit};
    self->kind_count++;
    for (uint32_t other = 0; other < kind_count(); other++) {
        if (self->kinds[other])
            self->kinds[other]->ranking.sorter.budget = BUDGET / self->kind_count;
    }
    return self->kinds[id];
}

static const struct record *with_capture(const struct capture_context *context,
                                         const struct record *record)
{
    static struct wide_record extended;
    record_copy(&extended, record);
    record_add_capture_fields(&extended, context);
    return &extended.head;
}

static void rank_rows(struct sorting *self, const struct kind *kind, const struct rows *rows,
                      enum kind_choice choice)
{
    const bool across = self->options->across;
    const size_t key_count = self->keys.count;
    struct field_ref refs[SORT_KEYS_MAX];
    for (size_t k = 0; k < key_count; k++) {
        refs[k] = (struct field_ref){.name = self->keys.items[k].name};
        field_ref_bind(&refs[k], kind, self->context);
    }
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const record = rows_at(rows, i);
        if (!choice_keeps(choice, record))
            continue;
        struct sorted_kind *const sorted = sorted_kind(self, kind->id);
        struct value values[SORT_KEYS_MAX];
        for (size_t k = 0; k < key_count; k++) {
            values[k] = field_ref_value(&refs[k], record);
            sorted->has_key |= values[k].type != 0;
            if (across && values[k].type == TYPE_INT && text_is(refs[k].name, "start_ns"))
                values[k].as.integer = add_clamped(values[k].as.integer, self->context->origin_ns);
        }
        ranking_add(&sorted->ranking, values,
                    across ? with_capture(self->context, record) : record);
    }
}

static void on_batch(void *state, struct batch *batch)
{
    struct sorting *const self = state;
    const struct words *const kinds = &self->options->kinds;
    const enum kind_choice choice = choice_of_words(kinds, batch->kind);
    const bool is_named = kinds->count && choice != CHOSE_NONE;
    if (batch->kind->traits & KIND_IS_NOTE && !is_named) {
        writer_pass(self->writer, batch);
    } else if (choice != CHOSE_NONE) {
        const struct rows *const rows = batch_rows(batch);
        if (!self->restores_order)
            rank_rows(self, batch->kind, rows, choice);
        for (uint32_t i = 0; self->restores_order && i < rows->count; i++) {
            if (choice_keeps(choice, rows_at(rows, i)))
                reorder_put(&self->reorder, rows_at(rows, i));
        }
    }
}

static void write_out(struct sorting *self)
{
    self->has_closed_capture = false;
    reorder_release(&self->reorder, self->writer, INT64_MAX);
    for (uint32_t id = 0; id < kind_count(); id++) {
        struct sorted_kind *const sorted = self->kinds[id];
        if (!sorted)
            continue;
        if (self->is_paged && self->options->keys.count && !sorted->has_key) {
            sorted->was_left_out = true;
            ranking_clear(&sorted->ranking);
        }
        ranking_write(&sorted->ranking, self->writer);
    }
}

static void on_open(void *state, const struct capture_context *context)
{
    struct sorting *const self = state;
    if (self->has_closed_capture)
        write_out(self);
    self->context = context;
}

/*
 * A capture is written when the next one starts, or at the end, after the keys were checked.
 * Records without a capture, such as prof-stat's, wait for those of the next stream.
 */
static void on_close(void *state)
{
    struct sorting *const self = state;
    self->has_closed_capture = !self->options->across && self->context->has_capture;
}

static void on_context(void *state, const struct record *record)
{
    struct sorting *const self = state;
    if (self->options->across)
        return;
    if (record->kind == KIND_CAPTURE || self->has_closed_capture)
        write_out(self);
    writer_put(self->writer, record);
}

/* Input that needs sorting may have broken its promises. */
static void drop_watermark(void *state, int64_t time_ns)
{
    (void)state, (void)time_ns;
}

static bool check_key(const struct sorting *self, const struct text *name)
{
    const struct kind *only = NULL;
    for (uint32_t id = 0; id < kind_count(); id++) {
        if (self->kinds[id] && field_is_known(kind_get(id), name))
            return true;
        only = self->kinds[id] ? kind_get(id) : only;
    }
    if (self->kind_count == 1)
        return fail_unknown_field(only, name);
    return !only || fail("no record has a field '%s' to sort by", name->bytes);
}

static bool check_names(const struct sorting *self)
{
    const struct sorting_options *const options = self->options;
    for (size_t i = 0; i < options->kinds.count; i++) {
        const struct kind *const kind = kind_find(chosen_kind_name(options->kinds.items[i]));
        if (!kind || (!self->kinds[kind->id] && !self->reorder.queues[kind->id]))
            return fail("the input has no '%s' records to sort", options->kinds.items[i]);
    }
    for (size_t i = 0; i < options->keys.count && !failed(); i++)
        check_key(self, options->keys.items[i].name);
    return !failed();
}

static void note_left_out(const struct sorting *self)
{
    struct buffer names = {0};
    for (uint32_t id = 0; id < kind_count(); id++) {
        if (self->kinds[id] && self->kinds[id]->was_left_out)
            buffer_format(&names, "%s%s", names.size ? ", " : "", kind_get(id)->name->bytes);
    }
    if (names.size)
        diag_note("left out the kinds that have no %s: %s", self->keys.items[0].name->bytes,
                  buffer_string(&names));
    buffer_free(&names);
}

bool sorting_run(const struct sorting_options *options, struct words paths, struct writer *writer)
{
    struct sorting self = {.options = options, .keys = options->keys, .writer = writer};
    self.is_paged = options->offset || options->limit != INT64_MAX;
    self.restores_order = !options->keys.count && !self.is_paged && !options->across;
    if (!self.keys.count)
        self.keys.items[self.keys.count++] = (struct sort_key){.name = TEXT("start_ns")};
    const struct stage stage = {.state = &self,
                                .writer = writer,
                                .open = on_open,
                                .batch = on_batch,
                                .watermark = drop_watermark,
                                .close = on_close,
                                .context = on_context};
    if (stage_run(&stage, paths) && check_names(&self)) {
        write_out(&self);
        note_left_out(&self);
    }
    reorder_free(&self.reorder);
    for (uint32_t id = 0; id < KINDS_MAX; id++) {
        if (self.kinds[id])
            ranking_clear(&self.kinds[id]->ranking);
        free(self.kinds[id]);
    }
    return !failed();
}
