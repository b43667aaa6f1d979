/* Decodes captures into records. This header is all that a program needs from lib/decode. */
#ifndef DECODE_DECODE_H
#define DECODE_DECODE_H

#include "base/words.h"
#include "decode/labels.h"

/* These options replace the metadata of a single raw file. Null and ABSENT select the defaults. */
struct raw_options {
    const char *family;
    int64_t chip, device;
    const char *mhz;    /* the rate of the counter behind its timestamps */
    const char *events; /* of the PMU or L2 counters */
    bool expanded_ids;
};

struct decode_options {
    struct words only, skip; /* families */
    struct raw_options raw;
    struct labels labels;
    int64_t page_bytes; /* the host's page size; 0 to detect it */
    bool keep_going; /* a capture that cannot be decoded is described, even if it is the only one */
    void (*progress)(const char *what, int64_t done, int64_t total); /* may be null */
};

/*
 * Decodes every capture in the paths. A path is a folder (searched at any depth), an archive, a raw
 * file, or a stream, which is copied. "-", or no path at all, is stdin. If the only capture cannot
 * be decoded, that is a failure. If there are other captures, it is damage.
 */
bool decode_paths(struct words paths, const struct decode_options *options, struct writer *writer);

bool decode_knows_family(const char *name);

/* Returns null after the last family. */
const char *decode_family_name(size_t index);

#endif
