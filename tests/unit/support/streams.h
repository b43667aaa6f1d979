/* Streams in memory: through the real reader, stage loop and writer, and back. */
#ifndef SUPPORT_STREAMS_H
#define SUPPORT_STREAMS_H

#include "stream/stage.h"

#define AS_FRAMES ((struct writer_options){0})
#define AS_PACKED ((struct writer_options){.zstd = true})
#define AS_NDJSON ((struct writer_options){.ndjson = true})
#define AS_PACKED_NDJSON ((struct writer_options){.ndjson = true, .zstd = true})

/* A buffer to read only, which does not own its bytes. */
struct buffer view_of(const char *string);

/* Runs the stage on the bytes, which arrive in random pieces of at most `piece` bytes. */
bool run_stage(const struct stage *stage, struct buffer bytes, size_t piece);

/* A writer for the program "test"; and, once it is finished, what it wrote. One at a time. */
struct writer *start_writing(struct writer_options options);
struct buffer finish_writing(struct writer *writer);

/* What a filter that passes everything on makes of the bytes. Ask failed() afterwards. */
struct buffer recode(struct buffer bytes, struct writer_options options);
struct buffer recode_in_pieces(struct buffer bytes, struct writer_options options, size_t piece);

/* The stream as NDJSON without `begin` and `end`; valid until the next call. */
const char *lines_of(struct buffer bytes);

/* As the zstd program would: one frame with a checksum; every frame but the skippable. */
struct buffer zstd_compressed(struct buffer bytes);
struct buffer zstd_decompressed(struct buffer bytes);

bool buffers_equal(struct buffer a, struct buffer b);

#endif
