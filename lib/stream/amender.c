#include "stream/amender.h"

#include "base/memory.h"
#include "stream/codec/frame_layout.h"

enum { PIECE_SIZE = SPOOL_ITEM_MAX / 4 - 16 };

struct piece {
    uint32_t size;
    bool is_last; /* of its frame */
    char bytes[];
};

static void hold_frame(struct amender *amender, const void *frame, size_t size)
{
    if (!amender->oldest.size) {
        buffer_add(&amender->oldest, frame, size);
        return;
    }
    for (size_t at = 0; at < size; at += PIECE_SIZE) {
        const uint32_t part = (uint32_t)MIN(size - at, PIECE_SIZE);
        struct piece *const piece = spool_push(&amender->pieces, sizeof *piece + part);
        piece->size = part;
        piece->is_last = at + part == size;
        memcpy(piece->bytes, (const char *)frame + at, part);
    }
}

void amender_hold(struct amender *amender, struct batch *batch)
{
    static struct buffer encoded;
    size_t size = 0;
    const uint8_t *const frame = batch_frame(batch, &size);
    const struct rows *const rows = batch_rows(batch); /* this also checks the frame */
    if (frame && rows->count)
        hold_frame(amender, frame, size);
    for (uint32_t done = 0; !frame && done < rows->count; encoded.size = 0) {
        done += frame_encode(rows, done, &encoded);
        hold_frame(amender, encoded.bytes, encoded.size);
    }
}

/* Returns false, and writes nothing, if the result is not wanted as a frame or is too large. */
static bool write_packed(struct amender *amender, const struct kind *kind)
{
    static struct buffer added, joined;
    struct kind part = {.name = kind->name,
                        .field_count = amender->slot_count,
                        .start_slot = NO_SLOT,
                        .duration_slot = NO_SLOT,
                        .fields = kind->fields + amender->first_slot};
    struct rows values = amender->values;
    values.kind = &part;
    added.size = joined.size = 0;
    return frame_encode(&values, 0, &added) == values.count &&
           frame_join((const uint8_t *)amender->oldest.bytes, (const uint8_t *)added.bytes, &part,
                      &joined) &&
           writer_put_frame(amender->writer, kind, (const uint8_t *)joined.bytes, joined.size);
}

static void write_unpacked(struct amender *amender, const struct frame_header *header)
{
    static struct frame_parts parts;
    static struct rows rows;
    frame_take_apart(header, (const uint8_t *)amender->oldest.bytes + header->header_size, &parts);
    frame_decode(&parts, &rows);
    for (uint32_t i = 0; i < rows.count; i++)
        memcpy((union slot *)record_slots(rows_at(&rows, i)) + amender->first_slot,
               record_slots(rows_at(&amender->values, i)),
               amender->slot_count * sizeof(union slot));
    writer_put_rows(amender->writer, &rows, 0, rows.count);
}

static void write_oldest(struct amender *amender)
{
    struct frame_header header;
    frame_read_header((const uint8_t *)amender->oldest.bytes, &header);
    if (!write_packed(amender, header.kind))
        write_unpacked(amender, &header);
    rows_clear(&amender->values);
    amender->oldest.size = 0;
    for (bool is_whole = false; !is_whole && amender->pieces.count; spool_pop(&amender->pieces)) {
        const struct piece *const piece = spool_peek(&amender->pieces);
        buffer_add(&amender->oldest, piece->bytes, piece->size);
        is_whole = piece->is_last;
    }
}

void amender_put(struct amender *amender, const void *slots)
{
    struct rows *const values = &amender->values;
    values->width = amender->slot_count;
    struct record *const row =
        (void *)buffer_extend(&values->buffer, record_size_for(values->width));
    *row = (struct record){.width = values->width};
    memcpy(row + 1, slots, values->width * sizeof(union slot));
    if (++values->count == load_u32(amender->oldest.bytes + AT_COUNT))
        write_oldest(amender);
}

int64_t amender_earliest(const struct amender *amender)
{
    return amender->oldest.size ? load_i64(amender->oldest.bytes + AT_FIRST) : INT64_MAX;
}

void amender_free(struct amender *amender)
{
    spool_free(&amender->pieces);
    buffer_free(&amender->oldest);
    buffer_free(&amender->values.buffer);
    rows_clear(&amender->values);
}
