/*
 * Reads the slices of a source in numeric order as one sequence of bytes, and cuts it into chunks
 * of complete, aligned records. Bytes that are not a record are skipped and, on request, reported
 * as damage. So is the record before them, because its end may have been overwritten. Two passes
 * over one source see the same chunks.
 */
#ifndef DECODE_RAW_SLICES_H
#define DECODE_RAW_SLICES_H

#include "decode/raw/family.h"

struct slice {
    const struct node *file;
    int64_t number;
    int64_t promised_size; /* by its .done file, or ABSENT */
};

struct slice_reader {
    struct source *source;
    bool reports;

    /* private */
    size_t next_slice;
    bool stops_at_gaps; /* as an input */
    struct node_reader file;
    uint8_t *bytes;
    size_t size, taken;
    int64_t position;   /* of bytes[0], counted over all slices */
    bool at_break;      /* the bytes end where a slice is missing, or at the very end */
    bool needs_resync;  /* the next byte is not known to start a record */
    bool follows_blank; /* the record before was all zeros */
    int64_t invalid_bytes_from, invalid_bytes_size;
    int32_t last_count;      /* of the loss counter, or -1 */
    uint64_t last_timestamp; /* of the last good record, for a family that logs tasks */
    bool has_gap;            /* since that record */
};

int64_t source_size(const struct source *source);

void slice_reader_open(struct slice_reader *reader, struct source *source, bool reports);
void slice_reader_close(struct slice_reader *reader);

/* Reads the next chunk, valid until the next call. Returns its record count, or 0 at the end. */
size_t slice_reader_next(struct slice_reader *reader, const uint8_t **records);

/* For a family without fixed records: gives the bytes unchanged, as an input. */
void slice_reader_as_input(struct slice_reader *reader, struct input *input);

/* Calls `read` on that input for each unbroken run of slices, so that nothing crosses a gap. */
void read_by_runs(struct source *source, struct input *input,
                  void (*read)(struct source *source, struct input *input));

/* Returns the slice, and the offset in it, of a position that is counted over all slices. */
struct place source_place(const struct source *source, int64_t position, int64_t count);

#endif
