/* Checks a frame and finds its parts. frame_decode.c makes records of them. */
#include "base/memory.h"
#include "stream/codec/frame_layout.h"

const char FRAME_MALFORMED[] = "a frame's contents are inconsistent";

struct cursor {
    const uint8_t *at, *end;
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
        return "a frame has a newer format; upgrade profpipe";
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
        return FRAME_MALFORMED;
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

static const struct text *take_name(struct cursor *cursor)
{
    const uint8_t *const size = take(cursor, 1);
    const uint8_t *const bytes = size ? take(cursor, *size) : NULL;
    return bytes ? text_intern(bytes, *size) : NULL;
}

static bool take_strings(struct cursor *cursor, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *const size = take(cursor, 4);
        if (!size || load_u32(size) > TEXT_MAX || !take(cursor, load_u32(size)))
            return false;
    }
    return true;
}

static bool take_column(struct cursor *cursor, const struct frame_header *header,
                        struct frame_column *column)
{
    const struct text *const name = take_name(cursor);
    const uint8_t *const fixed = name ? take(cursor, COLUMN_FIXED_SIZE) : NULL;
    if (!fixed || fixed[AT_TYPE] < TYPE_INT || fixed[AT_TYPE] > TYPE_JSON || text_is(name, "kind"))
        return false;
    const size_t code_size = fixed[AT_CODE_SIZE];
    if (code_size > 8 || (code_size & (code_size - 1)))
        return false;
    *column = (struct frame_column){
        .slot = kind_slot(header->kind, name, (enum type)fixed[AT_TYPE]),
        .type = (enum type)fixed[AT_TYPE],
        .code_size = code_size,
        .base = load_i64(fixed + AT_BASE),
        .codes = take(cursor, code_size * header->count),
    };
    return column->codes != NULL;
}

const char *frame_take_apart(const struct frame_header *header, const uint8_t *payload,
                             struct frame_parts *parts)
{
    struct cursor cursor = {payload, payload + header->payload_size};
    const uint8_t *const counts = take(&cursor, 8);
    if (!counts || load_u32(counts + 4) > FIELDS_MAX || !take_strings(&cursor, load_u32(counts)))
        return FRAME_MALFORMED;
    parts->kind = header->kind;
    parts->count = header->count;
    parts->unread_strings = counts + 8;
    parts->string_count = load_u32(counts);
    parts->column_count = load_u32(counts + 4);
    for (uint32_t i = 0; i < parts->column_count; i++) {
        if (!take_column(&cursor, header, &parts->columns[i]))
            return FRAME_MALFORMED;
    }
    return cursor.at == cursor.end ? NULL : FRAME_MALFORMED;
}

void frame_read_strings(struct frame_parts *parts)
{
    const uint8_t *at = parts->unread_strings;
    if (!at)
        return;
    parts->strings.size = 0;
    const struct text **const texts =
        (void *)buffer_extend(&parts->strings, parts->string_count * sizeof(const struct text *));
    for (uint32_t i = 0; i < parts->string_count; i++, at += 4 + load_u32(at))
        texts[i] = text_intern(at + 4, load_u32(at));
    parts->unread_strings = NULL;
}
