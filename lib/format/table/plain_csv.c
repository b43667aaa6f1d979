/*
 * The heading comes first, but which fields occur is known only at the end. So the first records
 * are held: if that is all of them, the columns are exactly the fields that have a value. If
 * not, they are those and all that are declared or announced, and the rest is streamed.
 * Records are also held while a field that the user named has not appeared. So a wrong name
 * fails before any row is written.
 */
#include "format/table/plain_csv.h"

#include "base/memory.h"
#include "base/spill/spool.h"
#include "format/msprof/vendor.h"
#include "model/field_ref.h"
#include "model/kind_choice.h"

enum { HELD_MAX = 4 * ROWS_MAX };

struct column {
    const struct text *name;
    uint32_t slot;
};

struct plain {
    const struct plain_csv_options *options;
    struct table_writer table_writer;
    const struct kind *kind; /* null until it is known */
    struct spool held;
    struct capture_context context; /* a copy, since context records come before `open` */
    struct field_ref *named;        /* one for each of options->fields */
    bool has_outside_values;        /* in the batch at hand */
    bool is_present[KINDS_MAX];
    bool has_value[FIELDS_MAX], is_announced[FIELDS_MAX];
    struct column *columns;
    size_t column_count;
    uint32_t fields_seen; /* the kind's width when the slots were looked up */
    uint32_t unlisted[FIELDS_MAX], unlisted_count; /* slots that no column shows */
    bool is_streaming;
    bool has_capture, lacks_maker, is_sliced; /* for the message when there are no records */
};

/* The stage that makes a kind, for the message when there is none of it. */
static const char *maker_of(const char *kind)
{
    static const char *const makers[][2] = {
        {"op,task,outer_task,join", "prof-hwts"},
        {"iteration", "prof-iter"},
        {"interval,gap,breakdown", "prof-overlap"},
        {"stat", "prof-stat"},
        {"advice", "prof-advise"},
    };
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        if (list_contains(makers[i][0], kind))
            return makers[i][1];
    }
    return NULL;
}

static bool has_column(const struct plain *plain, const struct text *name)
{
    for (size_t i = 0; i < plain->column_count; i++) {
        if (text_equal(plain->columns[i].name, name))
            return true;
    }
    return false;
}

static void find_slots(struct plain *plain)
{
    const struct kind *const kind = plain->kind;
    for (size_t i = 0; i < plain->column_count; i++)
        plain->columns[i].slot = kind_find_slot(kind, plain->columns[i].name);
    for (; plain->fields_seen < kind->field_count; plain->fields_seen++) {
        const struct text *const name = kind->fields[plain->fields_seen].name;
        if (!plain->options->fields.count && name->bytes[0] != '_' && !has_column(plain, name))
            plain->unlisted[plain->unlisted_count++] = plain->fields_seen;
    }
}

static void put_row(struct plain *plain, const struct record *record)
{
    const struct kind *const kind = plain->kind;
    if (plain->fields_seen != kind->field_count)
        find_slots(plain);
    for (size_t i = 0; i < plain->column_count; i++)
        table_writer_value(&plain->table_writer, record_value(kind, record, plain->columns[i].slot),
                           "");
    table_writer_end_row(&plain->table_writer);
    for (uint32_t i = 0; i < plain->unlisted_count; i++) {
        if (!record_value(kind, record, plain->unlisted[i]).type)
            continue;
        diag_note(
            "field '%s' first appears after the heading, and is left out; list the columns with -f",
            kind->fields[plain->unlisted[i]].name->bytes);
        plain->unlisted[i--] = plain->unlisted[--plain->unlisted_count];
    }
}

static void add_column(struct plain *plain, const struct text *name)
{
    *APPEND(plain->columns, plain->column_count) = (struct column){name, NO_SLOT};
    table_writer_text(&plain->table_writer, name, "");
}

/* A metric is announced before its type is known, and keeps that place among the columns. */
static bool has_any_value(const struct plain *plain, uint32_t slot)
{
    while (slot != NO_SLOT && !plain->has_value[slot])
        slot = plain->kind->fields[slot].namesake;
    return slot != NO_SLOT;
}

static void add_found_columns(struct plain *plain, bool has_all)
{
    const struct kind *const kind = plain->kind;
    for (uint32_t slot = 0; slot < kind->field_count; slot++) {
        const struct text *const name = kind->fields[slot].name;
        const bool is_expected = slot < kind->declared_count || plain->is_announced[slot];
        if ((has_any_value(plain, slot) || (is_expected && !has_all)) && name->bytes[0] != '_' &&
            !has_column(plain, name))
            add_column(plain, name);
    }
}

static void start_streaming(struct plain *plain, bool has_all)
{
    table_writer_begin_headings(&plain->table_writer);
    for (size_t i = 0; i < plain->options->fields.count; i++)
        add_column(plain, text_of(plain->options->fields.items[i]));
    if (!plain->options->fields.count)
        add_found_columns(plain, has_all && plain->held.count);
    table_writer_end_headings(&plain->table_writer);
    plain->is_streaming = true;
    for (; plain->held.count; spool_pop(&plain->held))
        put_row(plain, spool_peek(&plain->held));
}

/* The first field that the user named and the kind does not have so far, or null. */
static const struct text *unknown_field(const struct plain *plain)
{
    for (size_t i = 0; i < plain->options->fields.count; i++) {
        if (!field_is_known(plain->kind, plain->named[i].name))
            return plain->named[i].name;
    }
    return NULL;
}

static void bind_named_fields(struct plain *plain)
{
    plain->has_outside_values = false;
    for (size_t i = 0; i < plain->options->fields.count; i++) {
        field_ref_bind(&plain->named[i], plain->kind, &plain->context);
        plain->has_outside_values |= plain->named[i].outside.type != 0;
    }
}

/* The values go into the record, which may be held for longer than its capture. */
static const struct record *with_outside_values(const struct plain *plain,
                                                const struct record *record)
{
    static struct wide_record extended;
    record_copy(&extended, record);
    for (size_t i = 0; i < plain->options->fields.count; i++) {
        const struct field_ref *const ref = &plain->named[i];
        if (ref->outside.type)
            record_set(&extended, ref->name, field_ref_value(ref, record));
    }
    return &extended.head;
}

static void take(struct plain *plain, const struct record *record)
{
    if (plain->has_outside_values)
        record = with_outside_values(plain, record);
    if (plain->is_streaming) {
        put_row(plain, record);
        return;
    }
    const struct kind *const kind = kind_get(record->kind);
    for (uint32_t slot = 0; slot < record->width; slot++)
        plain->has_value[slot] |=
            !slot_is_absent(kind->fields[slot].type, record_slots(record)[slot]);
    memcpy(spool_push(&plain->held, record_size(record)), record, record_size(record));
    /* A kind that was only guessed may yet give way to tasks, so all of it is held. */
    if (plain->held.count >= HELD_MAX && (plain->options->kind || kind->id == KIND_TASK) &&
        !unknown_field(plain))
        start_streaming(plain, false);
}

static bool is_wanted(struct plain *plain, const struct kind *kind)
{
    const bool is_data = !(kind->traits & (KIND_IS_CONTEXT | KIND_IS_NOTE));
    plain->is_present[kind->id] |= is_data;
    if (!plain->options->kind && is_data && kind != plain->kind &&
        (!plain->kind || kind->id == KIND_TASK)) {
        spool_free(&plain->held);
        memset(plain->has_value, 0, sizeof plain->has_value);
        plain->kind = kind;
    }
    return kind == plain->kind;
}

static void on_context(void *state, const struct record *record)
{
    struct plain *const plain = state;
    if (record->kind == KIND_CAPTURE)
        capture_context_add(&plain->context, record);
    if (is_wanted(plain, kind_get(record->kind))) {
        bind_named_fields(plain);
        take(plain, record);
    }
    if (record->kind == KIND_CAPTURE && plain->options->kind) {
        const struct capture *const capture = as_capture(record);
        const char *const maker = maker_of(plain->options->kind);
        plain->has_capture = true;
        plain->lacks_maker |= maker && capture_lacks_stage(capture, maker);
        plain->is_sliced |= capture->slice_done == true;
    }
    const struct text *const field = record->kind == KIND_METRIC ? as_metric(record)->field : NULL;
    if (field && (!plain->kind || plain->kind->id == KIND_TASK))
        plain->is_announced[kind_slot(kind_get(KIND_TASK), field, TYPE_REAL)] = true;
}

static void on_batch(void *state, struct batch *batch)
{
    struct plain *const plain = state;
    if (!is_wanted(plain, batch->kind))
        return;
    const struct rows *const rows = batch_rows(batch);
    bind_named_fields(plain);
    const char *const word = plain->options->kind;
    const enum kind_choice choice = word ? choice_of_word(word, batch->kind) : CHOSE_ALL;
    for (uint32_t i = 0; i < rows->count; i++) {
        if (choice_keeps(choice, rows_at(rows, i)))
            take(plain, rows_at(rows, i));
    }
}

static void on_close(void *state)
{
    capture_context_clear(&((struct plain *)state)->context);
}

/* Returns how many kinds of data there were. */
static size_t list_kinds(const struct plain *plain, struct buffer *list)
{
    size_t count = 0;
    for (uint32_t id = 0; id < kind_count(); id++) {
        if (plain->is_present[id])
            buffer_format(list, "%s%s", count++ ? ", " : "", kind_get(id)->name->bytes);
    }
    if (!count)
        buffer_add_string(list, "no data");
    return count;
}

static void check_choice(const struct plain *plain)
{
    struct buffer kinds = {0};
    const size_t count = list_kinds(plain, &kinds);
    const char *const wanted = plain->options->kind;
    if (!wanted && (!plain->kind || (count > 1 && plain->kind->id != KIND_TASK)))
        fail("the input has %s; choose a kind with -k, or a table with -t", buffer_string(&kinds));
    else if (wanted && !plain->held.count && !plain->table_writer.row_count && maker_of(wanted) &&
             (plain->lacks_maker || !plain->has_capture))
        fail("no '%s' records: the input has %s; if it has not run, add %s before this stage",
             wanted, buffer_string(&kinds), maker_of(wanted));
    else if (wanted && !plain->held.count && !plain->table_writer.row_count)
        fail("no '%s' records: the input has %s%s", wanted, buffer_string(&kinds),
             plain->is_sliced ? "; prof-slice may have kept none" : "");
    buffer_free(&kinds);
    if (!failed() && unknown_field(plain))
        fail_unknown_field(plain->kind, unknown_field(plain));
}

bool plain_csv_run(const struct plain_csv_options *options, struct words paths)
{
    struct plain *const plain = xcalloc(1, sizeof *plain);
    plain->options = options;
    capture_context_clear(&plain->context);
    plain->named = xcalloc(options->fields.count, sizeof *plain->named);
    for (size_t i = 0; i < options->fields.count; i++)
        plain->named[i].name = text_of(options->fields.items[i]);
    plain->kind = options->kind ? kind_named(text_of(chosen_kind_name(options->kind))) : NULL;
    table_writer_open(&plain->table_writer, options->path, options->style);
    const struct stage stage = {
        .state = plain, .batch = on_batch, .close = on_close, .context = on_context};
    if (stage_run(&stage, paths))
        check_choice(plain);
    if (!failed() && !plain->is_streaming)
        start_streaming(plain, true);
    table_writer_close(&plain->table_writer);
    spool_free(&plain->held);
    capture_context_clear(&plain->context);
    free(plain->named);
    free(plain->columns);
    free(plain);
    return !failed();
}
