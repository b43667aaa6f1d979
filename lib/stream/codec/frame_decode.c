#include "base/memory.h"
#include "stream/codec/frame_layout.h"
#include "stream/codec/ndjson.h"

/* Where a column goes, from some row on: to one slot of each of some rows. */
struct target {
    size_t first, count;
    union slot *slot;
    size_t step;
    int64_t absent;
};

/* It leaves the slot of an absent text as it is. */
ALWAYS_INLINE bool unpack(const struct frame_parts *parts, const struct frame_column *column,
                          size_t code_size, bool is_text, struct target to)
{
    const struct text *const *const texts = (const void *)parts->strings.bytes;
    const size_t text_count = parts->string_count;
    const uint8_t *const codes = column->codes + to.first * code_size;
    const uint64_t below_base = (uint64_t)column->base - 1;
    UNROLLED
    for (size_t i = 0; i < to.count; i++, to.slot += to.step) {
        uint64_t code = code_size ? 0 : 1;
        memcpy(&code, codes + i * code_size, code_size);
        const uint64_t cell = below_base + code;
        if (!is_text)
            to.slot->integer = code ? (int64_t)cell : to.absent;
        else if (code && RARELY(cell >= text_count))
            return false;
        else if (code)
            to.slot->text = texts[cell];
    }
    return true;
}

/* A constant size in each branch lets the compiler make a tight loop of it. */
ALWAYS_INLINE bool unpack_any_size(const struct frame_parts *parts,
                                   const struct frame_column *column, bool is_text,
                                   struct target to)
{
    switch (column->code_size) {
    case 0:
        return unpack(parts, column, 0, is_text, to);
    case 1:
        return unpack(parts, column, 1, is_text, to);
    case 2:
        return unpack(parts, column, 2, is_text, to);
    case 4:
        return unpack(parts, column, 4, is_text, to);
    default:
        return unpack(parts, column, 8, is_text, to);
    }
}

/* Writers copy these texts into JSON as they are. */
static bool holds_only_json(struct target at)
{
    const struct text *checked = NULL;
    for (size_t i = 0; i < at.count; i++, at.slot += at.step) {
        const struct text *const text = at.slot->text;
        if (text && text != checked && !ndjson_is_value(text))
            return false;
        checked = text ? text : checked;
    }
    return true;
}

static bool holds_only_booleans(struct target at)
{
    uint64_t others = 0;
    for (size_t i = 0; i < at.count; i++, at.slot += at.step)
        others |= (uint64_t)or_else(at.slot->integer, 0);
    return others <= 1;
}

ALWAYS_INLINE bool fill(const struct frame_parts *parts, const struct frame_column *column,
                        struct target to)
{
    to.absent = parts->kind->blank[column->slot].integer;
    if (type_is_text(column->type))
        return unpack_any_size(parts, column, true, to) &&
               (column->type != TYPE_JSON || holds_only_json(to));
    return unpack_any_size(parts, column, false, to) &&
           (column->type != TYPE_BOOL || holds_only_booleans(to));
}

/* Fills the rows from `first` on. */
static bool fill_rows(const struct frame_parts *parts, const struct frame_column *column,
                      const struct rows *rows, uint32_t first)
{
    union slot *const slots = (union slot *)record_slots(rows_at(rows, first));
    return fill(
        parts, column,
        (struct target){first, rows->count - first, slots + column->slot, .step = rows->width + 1});
}

/* A writer that did not know a field, such as an older release, may have guessed its type. */
static bool move_to_declared_slot(const struct frame_column *column, const struct rows *rows)
{
    const struct kind *const kind = rows->kind;
    if (column->slot < kind->declared_count)
        return true;
    const uint32_t declared = kind_find_slot(kind, kind->fields[column->slot].name);
    for (uint32_t i = 0; declared < kind->declared_count && i < rows->count; i++) {
        union slot *const slots = (union slot *)record_slots(rows_at(rows, i));
        struct value value = {column->type, slots[column->slot]};
        if (slot_is_absent(value.type, value.as))
            continue;
        if (!value_convert(&value, kind->fields[declared].type))
            return false;
        slots[declared] = value.as;
        slots[column->slot] = kind->blank[column->slot];
    }
    return true;
}

/* Makes one record, with what all of the frame's have in common. */
static bool fill_constants(const struct frame_parts *parts, struct rows *rows)
{
    rows_start_blank(rows, parts->kind);
    for (uint32_t i = 0; i < parts->column_count; i++) {
        if (!parts->columns[i].code_size && !fill_rows(parts, &parts->columns[i], rows, 0))
            return false;
    }
    return true;
}

/* Appends copies of `blanks`, and fills them with the next codes of the other columns. */
static bool add_tile(const struct frame_parts *parts, const struct rows *blanks, uint32_t count,
                     struct rows *rows)
{
    const uint32_t first = rows->count;
    buffer_add(&rows->buffer, blanks->buffer.bytes, count * record_size_for(rows->width));
    rows->count += count;
    for (uint32_t i = 0; i < parts->column_count; i++) {
        if (parts->columns[i].code_size && !fill_rows(parts, &parts->columns[i], rows, first))
            return false;
    }
    return true;
}

const char *frame_decode(struct frame_parts *parts, struct rows *rows)
{
    /* Every column goes over all rows, so they are taken in tiles that stay in the first cache. */
    enum { TILE_BYTES = 12 << 10, TILE_ROWS_AT_LEAST = 48 };
    static struct rows blanks;
    frame_read_strings(parts);
    if (!fill_constants(parts, &blanks))
        return FRAME_MALFORMED;
    const uint32_t tile_rows = MAX(TILE_BYTES / (uint32_t)blanks.buffer.size, TILE_ROWS_AT_LEAST);
    rows_repeat_first(&blanks, MIN(tile_rows, parts->count));
    rows_clear(rows);
    rows->kind = blanks.kind;
    rows->width = blanks.width;
    while (rows->count < parts->count) {
        if (!add_tile(parts, &blanks, MIN(tile_rows, parts->count - rows->count), rows))
            return FRAME_MALFORMED;
    }
    for (uint32_t i = 0; i < parts->column_count; i++) {
        if (!move_to_declared_slot(&parts->columns[i], rows))
            return "a frame gives a declared field the wrong type; see profpipe-records(5)";
    }
    return NULL;
}

const char *frame_decode_field(struct frame_parts *parts, uint32_t slot, struct values *values)
{
    const struct frame_column *column = NULL;
    for (uint32_t i = 0; i < parts->column_count; i++)
        column = parts->columns[i].slot == slot ? &parts->columns[i] : column;
    values_set_all(values, (struct value){0});
    if (!column)
        return NULL;
    values->count = column->code_size ? parts->count : 1;
    memset(values->types, (int)column->type, values->count);
    if (type_is_text(column->type)) {
        frame_read_strings(parts);
        memset(values->slots, 0, values->count * sizeof *values->slots);
    }
    return fill(parts, column, (struct target){0, values->count, values->slots, .step = 1})
               ? NULL
               : FRAME_MALFORMED;
}
