/*
 * The decoding of one capture. A layout (layout.h) fills in the description, adds the sides and
 * their files, and calls decoder_run(). The families (family.h) then turn bytes into records in
 * whatever order suits them; they leave here in the order of time, with watermarks.
 */
#ifndef DECODE_DECODER_H
#define DECODE_DECODER_H

#include "decode/decode.h"
#include "decode/files/metadata.h"
#include "decode/raw/chip.h"
#include "decode/raw/clock.h"
#include "decode/raw/names.h"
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

    /* What some families learn for the others. */
    struct names strings;
    struct map types; /* type_info_dic: texts by level and type */
    bool expanded_ids;
    struct sorter mstx_parts; /* see families/msproftx.h */

    /* private */
    const struct text *refusal;
    struct source **sources;
    size_t source_count;
    struct reorder *reorder;
    size_t unreleased;
    bool expects_files;
    struct map notes_by_code;
};

struct decoder *decoder_new(const struct decode_options *options, struct writer *writer);
void decoder_free(struct decoder *decoder);

struct side *decoder_add_side(struct decoder *decoder, enum side_type type, struct node *folder);

/* Gives each file of the folder to its family, and notes those that have none. */
void decoder_add_folder(struct decoder *decoder, struct side *side, struct node *folder);

/* Whether a family has taken any bytes on a side of that type. */
bool decoder_has_data(const struct decoder *decoder, enum side_type type);

/* Writes the capture. */
void decoder_run(struct decoder *decoder);

ALWAYS_INLINE void decoder_put(struct decoder *decoder, const struct record *record)
{
    reorder_put(decoder->reorder, record);
    decoder->unreleased++;
}

/* Gives up on this capture, before decoder_run(); others may still be decoded. Returns false. */
bool decoder_refuse(struct decoder *decoder, const char *format, ...) PRINTF_LIKE(2);

/* As metadata_read(), but a file that cannot be read refuses the capture. */
yajl_val decoder_read_json(struct decoder *decoder, const struct node *file);

/* Where a note points. `offset` and `count` may be ABSENT. */
struct place {
    const char *file;
    int64_t offset, count;
};

#define IN_FILE(path) ((struct place){(path), ABSENT, ABSENT})

/*
 * Both say it on stderr and in a `note` record; `code` is a literal. Damage is for bytes that
 * were lost, and makes the exit status 3. Past a few of one code, only the count is told.
 */
void decoder_note(struct decoder *decoder, const char *code, struct place place, const char *format,
                  ...) PRINTF_LIKE(4);
void decoder_damage(struct decoder *decoder, const char *code, struct place place,
                    const char *format, ...) PRINTF_LIKE(4);

/* Says how many notes were held back. decoder_run() calls it. */
void decoder_sum_up_notes(struct decoder *decoder);

/* The dictionary's text, else the number in decimal; null for hash 0. */
const struct text *decoder_string(struct decoder *decoder, uint64_t hash);
const struct text *decoder_type_name(struct decoder *decoder, uint32_t level, uint32_t type);

#endif
