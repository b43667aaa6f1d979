/* Code that the device's families share. */
#ifndef DECODE_FAMILIES_DEVICE_DEVICE_H
#define DECODE_FAMILIES_DEVICE_DEVICE_H

#include "decode/raw/family.h"

/* Initializes a family with the STARS header: function, loss counter, task type, magic. */
#define STARS_RECORDS(record_size)                                                                 \
    .sides = ON_DEVICE, .size = (record_size), .magic = DEVICE_MAGIC, .magic_at = 2,               \
    .loss_mask = 0x3C0

static inline uint32_t stars_function(const uint8_t *record)
{
    return record[0] & 0x3FU;
}

static inline uint32_t stars_task_type(const uint8_t *record)
{
    return record[1] >> 2;
}

static inline int64_t source_device(const struct source *source)
{
    return source->side->device.device;
}

/* Decodes the stream id of a record that has no STARS header. */
static inline int64_t plain_stream(const struct source *source, uint32_t raw)
{
    return raw & (source->decoder->expanded_ids ? 0x7FFF : 0x7FF);
}

/* Decodes the stream id and the task id, which are spread over the two words at byte 4. */
static inline void stars_ids(const struct source *source, const uint8_t *record, uint32_t task_type,
                             int64_t *stream, int64_t *task)
{
    enum { PLACE_HOLDER = 3, EVENT_RECORD = 4 };
    const uint32_t s = load_u16(record + 4), t = load_u16(record + 6);
    *stream = plain_stream(source, s);
    *task = t;
    if (source->decoder->expanded_ids) {
        if (s & 0x8000 && task_type != PLACE_HOLDER && task_type != EVENT_RECORD) {
            *stream = t & 0x7FFF;
            *task = (t & 0x8000) | (s & 0x7FFF);
        }
    } else if (s & 0x1000) {
        *task = (t & 0x1FFF) | (s & 0xE000);
    } else if (s & 0x2000) {
        *stream = t & 0x7FF;
        *task = (s & 0x0FFF) | (t & 0xF000);
    }
}

/* Returns the meaning of a step mark's tag. */
const struct text *mark_point(uint32_t tag);

/* Lets a family's `start` see all of its records first, for example to announce marks. */
void look_ahead(struct source *source, void (*look)(struct source *source, const uint8_t *record));

/* Returns the text in a NUL-padded field of `room` bytes, or null if it is empty. */
static inline const struct text *text_within(const uint8_t *bytes, size_t room)
{
    const size_t length = strnlen((const char *)bytes, room);
    return length ? text_intern(bytes, length) : NULL;
}

/* Announces the side's counters in its device record. Returns false if they are sampled. */
bool announce_counters(struct source *source);

/* Fills c0 and the fields after it from `count` words. */
static inline void load_counters(struct counters *counters, const uint8_t *words, size_t count)
{
    memcpy((char *)counters + offsetof(struct counters, c0), words, 8 * count);
}

#endif
