/*
 * A field as the user names it, in records of any kind. A record that has no value of its own for
 * `kind`, or for a name in capture_fields.def, gets it from outside: from its kind or its capture.
 * A label of the capture hides a field of the same name, since the user chose that name.
 */
#ifndef MODEL_FIELD_REF_H
#define MODEL_FIELD_REF_H

#include "stream/capture_context.h"
#include "stream/reader.h"

struct field_ref {
    const struct text *name;
    const struct kind *kind;
    uint32_t slot;
    struct value outside;
};

/* The field of a `capture` record that holds the value of this label. */
static inline const struct text *label_field(const struct text *name)
{
    return text_format("label.%.200s", name->bytes);
}

/* Once for each batch, after batch_rows(): decoding may add fields to the kind. */
void field_ref_bind(struct field_ref *ref, const struct kind *kind,
                    const struct capture_context *context);

static inline struct value field_ref_value(const struct field_ref *ref, const struct record *record)
{
    const struct value value = record_value(ref->kind, record, ref->slot);
    return value.type ? value : ref->outside;
}

/* The same for all of a batch's records at once. */
void field_values(const struct text *name, struct batch *batch,
                  const struct capture_context *context, struct values *values);

/* Whether records of the kind, or of any kind met so far if it is null, can have the field. */
bool field_is_known(const struct kind *kind, const struct text *name);

/* Fails with a message that lists the fields that the kind does have. */
bool fail_unknown_field(const struct kind *kind, const struct text *name);

static inline struct value int_value(int64_t integer)
{
    return (struct value){integer == ABSENT ? 0 : TYPE_INT, {.integer = integer}};
}

static inline struct value real_value(double real)
{
    return (struct value){isfinite(real) ? TYPE_REAL : 0, {.real = real}};
}

static inline struct value text_value(const struct text *text)
{
    return (struct value){text ? TYPE_STRING : 0, {.text = text}};
}

/* Sets the field of that name and the value's type, adding it to the kind if need be. */
void record_set(struct wide_record *record, const struct text *name, struct value value);

void record_clear(struct wide_record *record, const struct text *name);

/* For a record that leaves its capture. A value that the record has itself stays. */
void record_add_capture_fields(struct wide_record *record, const struct capture_context *context);

/* Writes to `to` a copy of a record that has waited long: see text_reload(). */
const struct record *record_reload(struct wide_record *to, const struct record *record);

/* Numbers by size (false is 0, true is 1), then texts bytewise, then absent values. */
int value_compare(struct value a, struct value b);

/* A sorter's key: it never contradicts value_compare(), but may tie where that does not. */
int64_t value_sort_key(struct value value);

#endif
