/* What a generator of any format needs: random numbers, clocks, sliced files and the truth. */
#ifndef SYNTH_BASICS_H
#define SYNTH_BASICS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/memory.h"
#include "base/number.h"

/* Random numbers, equal on every machine. Any state is a good seed. */
struct rng {
    uint64_t state;
};

uint64_t rng_next(struct rng *rng);
int64_t rng_between(struct rng *rng, int64_t low, int64_t high); /* both included */
int64_t rng_around(struct rng *rng, int64_t value, int percent);

/* A counter. Every time in the generator is in ns since the capture's origin. */
struct counter {
    int64_t hz;
    int64_t anchor_ticks, anchor_ns; /* one moment, read on both */
};

uint64_t counter_ticks(const struct counter *counter, int64_t ns);

/* What a reader makes of counter_ticks(ns): exact arithmetic, floored. The truth holds these. */
int64_t counter_reading(const struct counter *counter, int64_t ns);

/* A raw family: <path>.slice_0, _1, ... It keeps no file open, and makes none while empty. */
struct family {
    char *path;
    int64_t slice_size;
    bool straddles; /* slices are cut at exactly slice_size, and not between records */
    int64_t records, slice, slice_filled;
    struct buffer pending;
};

/* A zeroed record, to be filled before the next call on this family. */
char *family_add(struct family *family, size_t size);
char *family_write(struct family *family, const void *record, size_t size); /* a filled one */
void family_close(struct family *family);

/* Writes a small file and its .done, as the collector does. */
void write_closed_file(const char *path, const char *contents);

/*
 * The truth: NDJSON with the kinds and fields of lib/stream/kinds, in the order of planting.
 * truth_begin() is false if nobody asked for it. ABSENT numbers and null strings are left out.
 */
bool truth_open(const char *path);
bool truth_begin(const char *kind);
void truth_int(const char *field, int64_t value);
void truth_real(const char *field, double value);
void truth_bool(const char *field, bool value);
void truth_string(const char *field, const char *value);
void truth_span(const struct counter *counter, int64_t start_ns, int64_t end_ns);
void truth_end(void);
void truth_close(void);

#endif
