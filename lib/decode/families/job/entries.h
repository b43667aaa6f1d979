/*
 * The files of training jobs that kept their names when they turned from text to records.
 * As text they hold entries, which end with a newline, a NUL, or both.
 */
#ifndef DECODE_FAMILIES_JOB_ENTRIES_H
#define DECODE_FAMILIES_JOB_ENTRIES_H

#include "decode/raw/family.h"

/* Zeroed but for the first two. */
struct entries {
    struct source *source;
    struct input *input;
    bool is_never_padded; /* so a run of NULs is damage */

    /* private */
    struct buffer text;
    int64_t offset;
};

/* The next entry that is not blank, which the caller may cut up; null at the end. */
char *entries_next(struct entries *entries);

/* Reports the last entry as damage: it "is no `what`". */
void entries_reject(struct entries *entries, const char *what);

void entries_close(struct entries *entries);

/* The digits after the first `key`, which may be padded with spaces; ABSENT if there are none. */
int64_t number_after(const char *entry, const char *key);

/* Whether the file is of the later form. Nothing is consumed. */
bool starts_with_record(struct input *input);

/* Reads the source from its start as records with the host's magic number. */
void each_host_record(const struct source *source, size_t size, bool reports_damage,
                      void (*visit)(void *context, const uint8_t *record), void *context);

#endif
