/* Puts the columns of two frames side by side, without unpacking either. */
#include "stream/codec/frame_layout.h"

struct payload {
    uint32_t string_count;
    const uint8_t *strings, *columns, *end;
};

static struct payload payload_of(const uint8_t *frame)
{
    const uint8_t *const start = frame + frame_header_size(frame);
    struct payload payload = {load_u32(start), start + 8, start + 8,
                              start + load_u32(frame + AT_PAYLOAD_SIZE)};
    for (uint32_t i = 0; i < payload.string_count; i++)
        payload.columns += 4 + load_u32(payload.columns);
    return payload;
}

static bool has_field(const struct kind *kind, const uint8_t *name, size_t size)
{
    for (uint32_t slot = 0; kind && slot < kind->field_count; slot++) {
        const struct text *const own = kind->fields[slot].name;
        if (own->size == size && memcmp(own->bytes, name, size) == 0)
            return true;
    }
    return false;
}

/* Returns the number of columns that it copied. */
static uint32_t copy_columns(struct payload from, uint32_t row_count, const struct kind *skipped,
                             uint32_t first_string, struct buffer *out)
{
    uint32_t count = 0;
    for (const uint8_t *column = from.columns, *next; column < from.end; column = next) {
        const uint8_t *const fixed = column + 1 + *column;
        next = fixed + COLUMN_FIXED_SIZE + (size_t)fixed[AT_CODE_SIZE] * row_count;
        if (has_field(skipped, column + 1, *column))
            continue;
        buffer_add(out, column, (size_t)(next - column));
        if (type_is_text((enum type)fixed[AT_TYPE]))
            store_i64(out->bytes + out->size - (next - fixed) + AT_BASE,
                      load_i64(fixed + AT_BASE) + first_string);
        count++;
    }
    return count;
}

bool frame_join(const uint8_t *frame, const uint8_t *added, const struct kind *replaced,
                struct buffer *out)
{
    const struct payload old = payload_of(frame), new = payload_of(added);
    const uint32_t row_count = load_u32(frame + AT_COUNT);
    const size_t header_size = frame_header_size(frame);
    buffer_add(out, frame, (size_t)(old.columns - frame));
    buffer_add(out, new.strings, (size_t)(new.columns - new.strings));
    uint32_t column_count = copy_columns(old, row_count, replaced, 0, out);
    column_count += copy_columns(new, row_count, NULL, old.string_count, out);

    uint8_t *const header = (uint8_t *)out->bytes, *const payload = header + header_size;
    const size_t size = out->size - header_size;
    store_u32(payload, old.string_count + new.string_count);
    store_u32(payload + 4, column_count);
    frame_seal(header, size);
    return size <= FRAME_PAYLOAD_MAX && column_count <= FIELDS_MAX;
}
