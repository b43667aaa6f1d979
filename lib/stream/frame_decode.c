#include "base/memory.h"
#include "stream/frame_layout.h"
#include "stream/ndjson.h"

static const char MALFORMED[] = "a frame's contents do not add up";

struct cursor {
    const uint8_t *at, *end;
};

struct column {
    uint32_t slot;
    enum type type;
    size_t code_size;
    int64_t base;
    const uint8_t *codes;
};

struct strings {
    const struct text **texts;
    size_t count, capacity;
};

size_t frame_header_size(const uint8_t *bytes)
{
    return FRAME_FIXED_SIZE + (size_t)bytes[AT_NAME_SIZE];
}

const char *frame_read_header(const uint8_t *bytes, struct frame_header *header)
{
    if (load_u32(bytes + AT_MAGIC) != FRAME_MAGIC ||
        header_crc(bytes) != load_u32(bytes + AT_HEADER_CRC))
        return "a frame's header fails its checksum; the stream is corrupt";
    if (bytes[AT_VERSION] != STREAM_VERSION || load_u16(bytes + AT_FLAGS))
        return "a frame is of a newer format; upgrade profpipe";
    *header = (struct frame_header){
        .count = load_u32(bytes + AT_COUNT),
        .bounds = {load_i64(bytes + AT_FIRST), load_i64(bytes + AT_LAST),
                   load_i64(bytes + AT_FIRST_ITERATION), load_i64(bytes + AT_LAST_ITERATION)},
        .header_size = frame_header_size(bytes),
        .payload_size = load_u32(bytes + AT_PAYLOAD_SIZE),
        .payload_crc = load_u32(bytes + AT_PAYLOAD_CRC),
    };
    if (header->payload_size > FRAME_PAYLOAD_MAX || header->count > ROWS_MAX)
        return "a frame is over the limit of 16 MiB or 4096 records";
    if (!header->count)
        return MALFORMED;
    header->kind = kind_named(text_intern(bytes + FRAME_FIXED_SIZE, bytes[AT_NAME_SIZE]));
    return NULL;
}

const char *frame_check_payload(const struct frame_header *header, const uint8_t *payload)
{
    if (crc32c(0, payload, header->payload_size) != header->payload_crc)
        return "a frame fails its checksum; the stream is corrupt";
    return NULL;
}

static const uint8_t *take(struct cursor *cursor, size_t size)
{
    if ((size_t)(cursor->end - cursor->at) < size)
        return NULL;
    cursor->at += size;
    return cursor->at - size;
}

/* A size of `prefix` bytes, then that many bytes. */
static const struct text *take_text(struct cursor *cursor, size_t prefix)
{
    const uint8_t *const head = take(cursor, prefix);
    if (!head)
        return NULL;
    const size_t size = prefix == 1 ? *head : load_u32(head);
    const uint8_t *const bytes = size <= TEXT_MAX ? take(cursor, size) : NULL;
    return bytes ? text_intern(bytes, size) : NULL;
}

static bool take_strings(struct cursor *cursor, uint32_t count, struct strings *strings)
{
    if (count > (size_t)(cursor->end - cursor->at) / 4)
        return false;
    if (count > strings->capacity) {
        strings->capacity = count;
        strings->texts = xrealloc(strings->texts, count * sizeof(const struct text *));
    }
    for (strings->count = 0; strings->count < count; strings->count++) {
        if (!(strings->texts[strings->count] = take_text(cursor, 4)))
            return false;
    }
    return true;
}

static bool take_column(struct cursor *cursor, const struct frame_header *header,
                        struct column *column)
{
    const struct text *const name = take_text(cursor, 1);
    const uint8_t *const fixed = name ? take(cursor, COLUMN_FIXED_SIZE) : NULL;
    if (!fixed || fixed[AT_TYPE] < TYPE_INT || fixed[AT_TYPE] > TYPE_JSON || text_is(name, "kind"))
        return false;
    const size_t code_size = fixed[AT_CODE_SIZE];
    if (code_size > 8 || (code_size & (code_size - 1)))
        return false;
    *column = (struct column){
        .slot = kind_slot(header->kind, name, (enum type)fixed[AT_TYPE]),
        .type = (enum type)fixed[AT_TYPE],
        .code_size = code_size,
        .base = load_i64(fixed + AT_BASE),
        .codes = take(cursor, code_size * header->count),
    };
    return column->codes != NULL;
}

/* Where a column goes: to one slot of each of some rows. */
struct target {
    union slot *slot;
    size_t step, count;
    int64_t absent;
};

ALWAYS_INLINE bool unpack(const struct column *column, size_t code_size, bool is_text,
                          struct strings strings, struct target to)
{
    const uint8_t *const codes = column->codes;
    const uint64_t below_base = (uint64_t)column->base - 1;
    UNROLLED
    for (size_t i = 0; i < to.count; i++, to.slot += to.step) {
        uint64_t code = code_size ? 0 : 1;
        memcpy(&code, codes + i * code_size, code_size);
        const uint64_t cell = below_base + code;
        if (!is_text)
            to.slot->integer = code ? (int64_t)cell : to.absent;
        else if (code && RARELY(cell >= strings.count))
            return false;
        else if (code)
            to.slot->text = strings.texts[cell];
    }
    return true;
}

/* A constant size in each branch lets the compiler make a tight loop of it. */
ALWAYS_INLINE bool unpack_any_size(const struct column *column, bool is_text,
                                   const struct strings *strings, const struct rows *rows)
{
    const struct target to = {(union slot *)record_slots(rows_at(rows, 0)) + column->slot,
                              rows->width + 1, rows->count,
                              rows->kind->blank[column->slot].integer};
    switch (column->code_size) {
    case 0:
        return unpack(column, 0, is_text, *strings, to);
    case 1:
        return unpack(column, 1, is_text, *strings, to);
    case 2:
        return unpack(column, 2, is_text, *strings, to);
    case 4:
        return unpack(column, 4, is_text, *strings, to);
    default:
        return unpack(column, 8, is_text, *strings, to);
    }
}

/* Writers copy these texts into JSON as they are. */
static bool holds_only_json(const struct rows *rows, uint32_t slot)
{
    const struct text *checked = NULL;
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct text *const text = record_text(rows_at(rows, i), slot);
        if (text && text != checked && !ndjson_is_value(text))
            return false;
        checked = text ? text : checked;
    }
    return true;
}

static bool holds_only_truths(const struct rows *rows, uint32_t slot)
{
    const union slot *at = record_slots(rows_at(rows, 0)) + slot;
    uint64_t others = 0;
    for (uint32_t i = 0; i < rows->count; i++, at += rows->width + 1)
        others |= (uint64_t)or_else(at->integer, 0);
    return others <= 1;
}

static bool fill_column(const struct column *column, const struct strings *strings,
                        const struct rows *rows)
{
    if (type_is_text(column->type))
        return unpack_any_size(column, true, strings, rows) &&
               (column->type != TYPE_JSON || holds_only_json(rows, column->slot));
    return unpack_any_size(column, false, strings, rows) &&
           (column->type != TYPE_BOOL || holds_only_truths(rows, column->slot));
}

/* A writer that did not know a field, as an older release, may have typed it by its looks. */
static bool move_to_declared_slot(const struct column *column, const struct rows *rows)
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

/* A payload, taken apart. It lasts until the next one is. */
struct contents {
    struct strings strings;
    struct column columns[FIELDS_MAX];
    uint32_t column_count;
};

static struct contents *take_apart(const struct frame_header *header, const uint8_t *payload)
{
    static struct contents contents;
    struct cursor cursor = {payload, payload + header->payload_size};
    const uint8_t *const counts = take(&cursor, 8);
    if (!counts || load_u32(counts + 4) > FIELDS_MAX ||
        !take_strings(&cursor, load_u32(counts), &contents.strings))
        return NULL;
    contents.column_count = load_u32(counts + 4);
    for (uint32_t i = 0; i < contents.column_count; i++) {
        if (!take_column(&cursor, header, &contents.columns[i]))
            return NULL;
    }
    return cursor.at == cursor.end ? &contents : NULL;
}

/* Makes one record, with what all of the frame's have in common. */
static bool fill_constants(const struct contents *contents, struct kind *kind, struct rows *rows)
{
    rows_start_blank(rows, kind);
    for (uint32_t i = 0; i < contents->column_count; i++) {
        const struct column *const column = &contents->columns[i];
        if (!column->code_size && !fill_column(column, &contents->strings, rows))
            return false;
    }
    return true;
}

/* Appends copies of `blanks`, and fills them with the next codes of the other columns. */
static bool add_tile(struct contents *contents, const struct rows *blanks, uint32_t count,
                     struct rows *rows)
{
    const size_t size = count * record_size_for(rows->width);
    struct rows tile = {
        rows->kind, count, rows->width, {buffer_extend(&rows->buffer, size), size, size}};
    memcpy(tile.buffer.bytes, blanks->buffer.bytes, size);
    rows->count += count;
    for (uint32_t i = 0; i < contents->column_count; i++) {
        struct column *const column = &contents->columns[i];
        if (column->code_size && !fill_column(column, &contents->strings, &tile))
            return false;
        column->codes += column->code_size * count;
    }
    return true;
}

static const char *move_to_declared_slots(const struct contents *contents, const struct rows *rows)
{
    for (uint32_t i = 0; i < contents->column_count; i++) {
        if (!move_to_declared_slot(&contents->columns[i], rows))
            return "a frame gives a declared field the wrong type; see profpipe-records(5)";
    }
    return NULL;
}

const char *frame_decode(const struct frame_header *header, const uint8_t *payload,
                         struct rows *rows)
{
    /* Every column goes over all rows, so they are taken in tiles that stay in the first cache. */
    enum { TILE_BYTES = 12 << 10, TILE_ROWS_AT_LEAST = 48 };
    static struct rows blanks;
    struct contents *const contents = take_apart(header, payload);
    if (!contents || !fill_constants(contents, header->kind, &blanks))
        return MALFORMED;
    const uint32_t tile_rows = MAX(TILE_BYTES / (uint32_t)blanks.buffer.size, TILE_ROWS_AT_LEAST);
    rows_repeat_first(&blanks, MIN(tile_rows, header->count));
    rows_clear(rows);
    rows->kind = blanks.kind;
    rows->width = blanks.width;
    while (rows->count < header->count) {
        if (!add_tile(contents, &blanks, MIN(tile_rows, header->count - rows->count), rows))
            return MALFORMED;
    }
    return move_to_declared_slots(contents, rows);
}

const char *frame_decode_common(const struct frame_header *header, const uint8_t *payload,
                                struct field_choice choice, struct rows *rows)
{
    rows_clear(rows);
    const struct contents *const contents = take_apart(header, payload);
    if (!contents)
        return MALFORMED;
    for (uint32_t i = 0; i < contents->column_count; i++) {
        const struct column *const column = &contents->columns[i];
        if (column->code_size && choice.has(choice.state, header->kind->fields[column->slot].name))
            return NULL;
    }
    return fill_constants(contents, header->kind, rows) ? move_to_declared_slots(contents, rows)
                                                        : MALFORMED;
}
