/* Captures to records: all that a program needs of lib/decode. */
#ifndef DECODE_DECODE_H
#define DECODE_DECODE_H

#include "base/words.h"
#include "stream/writer.h"

/* What the metadata would have said about a lone raw file. Null and ABSENT mean the usual. */
struct raw_options {
    const char *family;
    int64_t chip, device;
    const char *mhz;    /* the rate of the counter that timestamps it */
    const char *events; /* of the PMU or L2 counters */
    bool expanded_ids;
};

struct decode_options {
    struct words only, skip; /* families */
    struct raw_options raw;
    int64_t page_bytes; /* of the host; 0 to find it out */
    bool keep_going; /* a capture that cannot be decoded is described, even if it is the only one */
    void (*progress)(const char *what, int64_t done, int64_t total); /* may be null */
};

/*
 * Decodes every capture in the paths: folders at any depth, archives, raw files, and streams,
 * which are copied. "-", or no path at all, is stdin. A capture that cannot be decoded is
 * a failure if it is the only one, and damage if there are others.
 */
bool decode_paths(struct words paths, const struct decode_options *options, struct writer *writer);

bool decode_knows_family(const char *name);

/* Null past the last. */
const char *decode_family_name(size_t index);

#endif
