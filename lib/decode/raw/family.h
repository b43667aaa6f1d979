/*
 * A family is one type of raw file. Each family is described in a file under families/ and listed
 * in families.def. The decoder handles slices, alignment, damage checks and ordering for it.
 */
#ifndef DECODE_RAW_FAMILY_H
#define DECODE_RAW_FAMILY_H

#include "base/bytes.h"
#include "base/memory.h"
#include "decode/decoder.h"

enum { HOST_MAGIC = 0x5A5A, DEVICE_MAGIC = 0x6BD3 };

/* The slices of one family on one side. Aging and unaging files are two sources. */
struct source {
    const struct family *family;
    struct decoder *decoder;
    struct side *side;
    const char *stem; /* the file name that the family's pattern matched */
    bool unaging;
    void *state; /* `state_size` zeroed bytes for the family */

    /* private */
    struct slice *slices;
    size_t slice_count;
    struct map skipped;
    int32_t left_to_inspect;
    struct source_progress *progress;
};

struct family {
    const char *name; /* for --family, --only and --skip; variants for other chips share it */
    /* Shell patterns, separated by |, for the file's name without aging., .DEVICE and .slice_N. */
    const char *files;
    uint32_t sides;      /* enum side_type */
    uint32_t chip_needs; /* enum chip_trait */
    bool is_needed;      /* other families depend on it, so --only keeps it */
    bool stands_alone;   /* host only: it counts as data even if no device has any */
    size_t state_size;
    const void *format; /* a description, for functions that several families share */

    /* Records of one size: */
    size_t size;
    uint16_t magic; /* 0 if they have none */
    size_t magic_at;
    bool is_never_blank; /* a record of zeros is damage, even without a magic number */
    uint16_t loss_mask;  /* the bits of the first two bytes that count records, or 0 */
    bool logs_tasks;     /* a gap must be reported to the join; requires `timestamp` */
    void (*decode)(struct source *source, const uint8_t *record);
    /*
     * For a family that grows with the run. It returns ticks of the side's clock, and nothing
     * decoded from this record may start earlier. These records are decoded in time order, not
     * strictly in file order. If it returns 0, or the family has no such function, the records are
     * decoded first, in file order. Their results then wait, and may spill.
     */
    uint64_t (*timestamp)(const uint8_t *record);

    /*
     * Instead of those two, for records that depend on earlier ones, or that differ in size (then
     * `size` is 1). Each function gets all chunks in file order, in a pass of its own. The first
     * returns ticks, and nothing that the second decodes from that chunk may start earlier.
     */
    uint64_t (*survey_chunk)(struct source *source, const uint8_t *records, size_t count);
    void (*decode_chunk)(struct source *source, const uint8_t *records, size_t count);

    /* For any other format, such as text: reads all slices as one input. It also runs first. */
    void (*read)(struct source *source, struct input *input);

    /* Optional. `start` comes before the capture is announced; returning false skips the source.
     * It may also point `source->family` to a variant with other records. */
    bool (*start)(struct source *source);
    void (*finish)(struct source *source);     /* after the last record that is decoded first */
    void (*conclude)(struct decoder *decoder); /* once, when that is done for all families */
    void (*free_state)(void *state);           /* frees what the state points to */
    /* Must put what it holds back that starts before `time_ns`. The last call has INT64_MAX. */
    void (*catch_up)(struct decoder *decoder, int64_t time_ns);
};

#define FAMILY(name) extern const struct family name##_family;
#include "decode/families/families.def"
#undef FAMILY

/* In the order of families.def, ending with null. */
extern const struct family *const families[];

/* See expected_files.h. */
void source_inspect(struct source *source, const struct record *record);

ALWAYS_INLINE void source_put(struct source *source, const struct record *record)
{
    if (RARELY(source->left_to_inspect))
        source_inspect(source, record);
    decoder_put(source->decoder, record);
}

static inline int64_t source_time(const struct source *source, uint64_t ticks)
{
    return clock_ns(&source->side->clock, ticks);
}

bool source_trusts_late_time(struct source *source);

/* Returns false and reports damage if the time is impossible: a day after the capture ended. */
static inline bool source_trusts_time(struct source *source, int64_t time_ns)
{
    return time_ns - 86400 * NS_PER_S <= source->decoder->capture.end_ns ||
           source_trusts_late_time(source);
}

/* Passes the source to a later family of the list. Call it from `start`, then return false. */
void source_pass_to(struct source *source, const struct family *family);

/* Returns the path of the source's first slice, for messages. */
const char *source_path(const struct source *source);

/* Counts a record of a type that the family does not know; the counts are noted at the end. */
void source_skip(struct source *source, uint32_t type);

/* A timestamp that one corrupt record cannot decide. */
static inline uint64_t median_of_three(const uint64_t ticks[3])
{
    return MAX(MIN(ticks[0], ticks[1]), MIN(MAX(ticks[0], ticks[1]), ticks[2]));
}

/* For families whose timestamp is simply a field. */
uint64_t timestamp_at_8(const uint8_t *record);
uint64_t timestamp_at_16(const uint8_t *record);

#endif
