#include "model/field_ref.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "base/spill/text_pool.h"

static const struct capture_field {
    const char *name, *source;
} capture_fields[] = {
#include "model/capture_fields.def"
};

static const struct capture_field *find_capture_field(const struct text *name)
{
    for (size_t i = 0; i < COUNT_OF(capture_fields); i++) {
        if (text_is(name, capture_fields[i].name))
            return &capture_fields[i];
    }
    return NULL;
}

static struct value capture_value(const struct capture_field *field,
                                  const struct capture_context *context)
{
    const struct kind *const kind = kind_get(KIND_CAPTURE);
    return record_value(kind, &context->capture->head,
                        kind_find_slot(kind, text_of(field->source)));
}

static bool is_label(const struct text *name, const struct capture_context *context)
{
    return context->capture->labels && list_contains(context->capture->labels->bytes, name->bytes);
}

/* A label that does not match has no value. It is declared all the same, so that it is known. */
static struct value label_value(const struct text *name, const struct capture_context *context)
{
    struct kind *const kind = kind_get(KIND_CAPTURE);
    kind_slot(kind, label_field(name), TYPE_STRING);
    return record_value(kind, &context->capture->head, kind_find_slot(kind, label_field(name)));
}

static struct value outside_value(const struct text *name, const struct kind *kind,
                                  const struct capture_context *context)
{
    if (is_label(name, context))
        return label_value(name, context);
    if (text_is(name, "kind"))
        return text_value(kind->name);
    const struct capture_field *const field = find_capture_field(name);
    return field ? capture_value(field, context) : (struct value){0};
}

void field_ref_bind(struct field_ref *ref, const struct kind *kind,
                    const struct capture_context *context)
{
    ref->kind = kind;
    ref->slot = is_label(ref->name, context) ? NO_SLOT : kind_find_slot(kind, ref->name);
    ref->outside = outside_value(ref->name, kind, context);
}

void field_values(const struct text *name, struct batch *batch,
                  const struct capture_context *context, struct values *values)
{
    if (is_label(name, context)) {
        values_set_all(values, label_value(name, context));
        return;
    }
    batch_values(batch, name, values);
    const struct value outside = outside_value(name, batch->kind, context);
    for (uint32_t i = 0; outside.type && i < values->count; i++) {
        if (!values_at(values, i).type)
            values_set(values, i, outside);
    }
}

bool field_is_known(const struct kind *kind, const struct text *name)
{
    if (text_is(name, "kind") || find_capture_field(name) ||
        kind_find_slot(kind_get(KIND_CAPTURE), label_field(name)) != NO_SLOT)
        return true;
    if (kind)
        return kind_find_slot(kind, name) != NO_SLOT;
    for (uint32_t id = 0; id < kind_count(); id++) {
        if (kind_find_slot(kind_get(id), name) != NO_SLOT)
            return true;
    }
    return false;
}

bool fail_unknown_field(const struct kind *kind, const struct text *name)
{
    struct buffer list = {0};
    for (uint32_t slot = 0; slot < kind->field_count; slot++) {
        const struct text *const field = kind->fields[slot].name;
        if (kind_find_slot(kind, field) == slot && !text_starts_with(field, "_"))
            buffer_format(&list, "%s%s", list.size ? ", " : "", field->bytes);
    }
    for (size_t i = 0; i < COUNT_OF(capture_fields); i++) {
        if (kind_find_slot(kind, text_of(capture_fields[i].name)) == NO_SLOT)
            buffer_format(&list, "%s%s", list.size ? ", " : "", capture_fields[i].name);
    }
    fail("'%s' records have no field '%s'; they have %s", kind->name->bytes, name->bytes,
         buffer_string(&list));
    buffer_free(&list);
    return false;
}

void record_set(struct wide_record *record, const struct text *name, struct value value)
{
    if (value.type)
        *record_at(record, kind_slot(kind_get(record->head.kind), name, value.type)) = value.as;
}

void record_clear(struct wide_record *record, const struct text *name)
{
    const struct kind *const kind = kind_get(record->head.kind);
    for (uint32_t slot = kind_find_slot(kind, name); slot < record->head.width;
         slot = kind->fields[slot].namesake)
        record->slots[slot] = kind->blank[slot];
}

void record_add_capture_fields(struct wide_record *record, const struct capture_context *context)
{
    const struct kind *const kind = kind_get(record->head.kind);
    for (size_t i = 0; i < COUNT_OF(capture_fields); i++) {
        const struct text *const name = text_of(capture_fields[i].name);
        if (!record_value(kind, &record->head, kind_find_slot(kind, name)).type)
            record_set(record, name, capture_value(&capture_fields[i], context));
    }
    for (const char *at = text_or(context->capture->labels, ""); *at; at += *at == ',') {
        const struct text *const name = text_intern(at, strcspn(at, ","));
        record_clear(record, name);
        record_set(record, name, label_value(name, context));
        at += strcspn(at, ",");
    }
}

const struct record *record_reload(struct wide_record *to, const struct record *record)
{
    record_copy(to, record);
    if (!text_pool_generation())
        return &to->head;
    const struct field *const fields = kind_get(record->kind)->fields;
    for (uint32_t slot = 0; slot < record->width; slot++) {
        if (type_is_text(fields[slot].type) && to->slots[slot].text)
            to->slots[slot].text = text_unpack(&record_slots(record)[slot].text);
    }
    return &to->head;
}

enum value_class { CLASS_NUMBER, CLASS_TEXT, CLASS_ABSENT };

static enum value_class class_of(struct value value)
{
    if (!value.type)
        return CLASS_ABSENT;
    return type_is_text(value.type) ? CLASS_TEXT : CLASS_NUMBER;
}

/* A long double holds every int64 and every double exactly, on both architectures. */
static long double exact_number(struct value value)
{
    return value.type == TYPE_REAL ? (long double)value.as.real : (long double)value.as.integer;
}

int value_compare(struct value a, struct value b)
{
    const enum value_class class = class_of(a);
    if (class != class_of(b))
        return class < class_of(b) ? -1 : 1;
    if (class == CLASS_ABSENT)
        return 0;
    if (class == CLASS_TEXT) {
        struct text_copy_space rooms[2];
        return text_compare(text_temp_copy(a.as.text, &rooms[0]),
                            text_temp_copy(b.as.text, &rooms[1]));
    }
    if (a.type != TYPE_REAL && b.type != TYPE_REAL)
        return (a.as.integer > b.as.integer) - (a.as.integer < b.as.integer);
    return (exact_number(a) > exact_number(b)) - (exact_number(a) < exact_number(b));
}

int64_t value_sort_key(struct value value)
{
    if (class_of(value) == CLASS_ABSENT)
        return INT64_MAX;
    if (class_of(value) == CLASS_TEXT) {
        uint8_t prefix[8] = {0};
        struct text_copy_space room;
        const struct text *const text = text_temp_copy(value.as.text, &room);
        memcpy(prefix + 1, text->bytes, MIN(text->size, 7));
        return INT64_C(1) << 62 | (int64_t)__builtin_bswap64(load_u64(prefix));
    }
    const double number = value.type == TYPE_REAL ? value.as.real : (double)value.as.integer;
    const double magnitude = fabs(number);
    const int64_t key = load_i64(&magnitude) / 2; /* doubles of one sign order as their bits do */
    return number < 0 ? -key : key;
}
