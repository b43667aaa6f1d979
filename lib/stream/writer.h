/*
 * Writes a stream: `begin`, records in batches by kind, `end`.
 *
 * Records of one kind keep their order. Records of different kinds may be reordered, but never
 * across a watermark or a context record. After a failure no `end` is written, which is how the
 * next stage learns of it.
 */
#ifndef STREAM_WRITER_H
#define STREAM_WRITER_H

#include "stream/reader.h"

struct writer_options {
    bool ndjson; /* also chosen when the output is a terminal */
    bool zstd;
};

/* The flags of every program that writes a stream, for its table. */
#define WRITER_FLAGS(options)                                                                      \
    {'j', "json", NULL, "write NDJSON: one record on each line", .on = &(options).ndjson},         \
    {                                                                                              \
        'z', "zstd", NULL, "compress with zstd", .on = &(options).zstd                             \
    }

/* `program` is added to the stages of each capture, and of the end. The caller still owns `fd`. */
struct writer *writer_new(const char *program, int fd, struct writer_options options);

/* Writes the end and frees the writer. */
bool writer_finish(struct writer *writer);

void writer_put(struct writer *writer, const struct record *record);

/* Like writer_put() for a copy in which one integer is set. It is not for context records. */
void writer_put_with(struct writer *writer, const struct record *record, uint32_t slot,
                     int64_t value);

/* Call it before records that came without a capture, to keep them out of the previous capture. */
void writer_separate(struct writer *writer);

/* Like writer_put() for that number of rows, starting at `first`. */
void writer_put_each(struct writer *writer, const struct rows *rows, uint32_t first,
                     uint32_t count);

/* The same, but many rows get their own frames, which saves a copy. */
void writer_put_rows(struct writer *writer, const struct rows *rows, uint32_t first,
                     uint32_t count);

/* Writes a complete batch unchanged. A frame is not decoded for that. */
void writer_pass(struct writer *writer, struct batch *batch);

/* Writes a plain frame of data. Returns false, and writes nothing, if the output is NDJSON. */
bool writer_put_frame(struct writer *writer, const struct kind *kind, const uint8_t *frame,
                      size_t size);

/* Promises that no later record starts before `time_ns`. If that is not new, nothing is written. */
void writer_watermark(struct writer *writer, int64_t time_ns);

/* Writes out the records that wait for their batch to fill. */
void writer_flush(struct writer *writer);

/* Copies the information from the end record of an input. */
void writer_inherit(struct writer *writer, const struct end *end);

/* Counts a place where bytes were lost, so that this stage and all later ones exit with 3. */
void writer_count_damage(struct writer *writer);

#endif
