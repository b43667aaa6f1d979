/*
 * The decoder of one capture. A layout (layout.h) fills in the description, adds the sides and
 * their files, and calls decoder_run(). The families (family.h) then turn bytes into records, in
 * any order. The decoder writes the records in time order, with watermarks.
 */
#ifndef DECODE_DECODER_H
#define DECODE_DECODER_H

#include "decode/decode.h"
#include "decode/files/metadata.h"
#include "decode/raw/chip.h"
#include "decode/raw/clock.h"
#include "decode/raw/names.h"
#include "stream/capture_context.h"
#include "stream/reorder.h"

enum side_type { ON_HOST = 1, ON_DEVICE = 2 };

/* The host, or one device. */
struct side {
    enum side_type type;
    struct node *folder;
    struct clock clock;
    struct clock host_clock; /* for the host's ticks in a device's files; zeroed if not known */
    int64_t monotonic_zero_ns, wall_zero_ns; /* when those two clocks of the side read 0 */
    yajl_val info, settings;                 /* info.json and sample.json, or null */
    struct device device;                    /* of a device: the record that announces it */
    uint32_t evidence;                       /* private to expected_files.c */
};

struct decoder {
    const struct decode_options *options;
    struct writer *writer;
    struct capture capture;
    const struct chip *chip;
    struct side **sides;
    size_t side_count;
    struct capture_context job; /* holds only the groups; see layout/torch/torch_metadata.h */
    bool has_environment;
    struct chip_clues export_clues;

    /* Data that some families collect for the others. */
    struct names strings;
    struct map types; /* type_info_dic: texts by level and type */
    bool expanded_ids;
    struct sorter mstx_parts;        /* see families/host/msproftx.h */
    struct allocations *allocations; /* see families/torch/allocations.h */
    struct map python_names;         /* see families/torch/python_names.h */
    bool lacks_parameters;           /* PyTorch was set to record them, but there is no such file */

    /* private */
    const struct text *refusal;
    struct source **sources;
    size_t source_count;
    struct reorder *reorder;
    size_t unreleased;
    bool expects_files, is_announced;
    struct map notes_by_code;
};

struct decoder *decoder_new(const struct decode_options *options, struct writer *writer);
void decoder_free(struct decoder *decoder);

struct side *decoder_add_side(struct decoder *decoder, enum side_type type, struct node *folder);

/* Gives each file of the folder to its family. A file without a family gets a note. */
void decoder_add_folder(struct decoder *decoder, struct side *side, struct node *folder);

/* Whether a family has taken any bytes on a side of that type. */
bool decoder_has_data(const struct decoder *decoder, enum side_type type);

/* Gives a device of an export the nominal rates of its links. */
void decoder_rate_links(const struct decoder *decoder, struct device *device);

/* Writes the capture record and its groups. decoder_run() calls it. */
void decoder_announce(struct decoder *decoder);

/* Tells every device that prof-hwts will add marks around the work of each ProfilerStep. */
void decoder_promise_marks(struct decoder *decoder);

/*
 * For a capture without sources, whose records are put nearly in order: promises that no record to
 * come starts before `time_ns`, so that the earlier ones need not wait for decoder_run(). The first
 * call may announce the capture, so its description and its sides must be complete.
 */
void decoder_release(struct decoder *decoder, int64_t time_ns);

/* Writes the capture. */
void decoder_run(struct decoder *decoder);

ALWAYS_INLINE void decoder_put(struct decoder *decoder, const struct record *record)
{
    reorder_put(decoder->reorder, record);
    decoder->unreleased++;
}

/* Rejects this capture before decoder_run(). Others may still be decoded. Returns false. */
bool decoder_refuse(struct decoder *decoder, const char *format, ...) PRINTF_LIKE(2);

/* Like metadata_read(), but refuses the capture if the file cannot be read. */
yajl_val decoder_read_json(struct decoder *decoder, const struct node *file);

/* The place that a note refers to. `offset` and `count` may be ABSENT. */
struct place {
    const char *file;
    int64_t offset, count;
};

#define IN_FILE(path) ((struct place){(path), ABSENT, ABSENT})

/*
 * Both functions write the message to stderr and to a `note` record. `code` is a literal. Damage
 * means that bytes were lost, and makes the exit status 3. After the first few messages with one
 * code, only their count is reported.
 */
void decoder_note(struct decoder *decoder, const char *code, struct place place, const char *format,
                  ...) PRINTF_LIKE(4);
void decoder_damage(struct decoder *decoder, const char *code, struct place place,
                    const char *format, ...) PRINTF_LIKE(4);

/* Reports how many notes were not shown. decoder_run() calls it. */
void decoder_sum_up_notes(struct decoder *decoder);

/* Returns the dictionary's text, or else the hash in decimal. Returns null for hash 0. */
const struct text *decoder_string(struct decoder *decoder, uint64_t hash);
const struct text *decoder_type_name(struct decoder *decoder, uint32_t level, uint32_t type);

#endif
