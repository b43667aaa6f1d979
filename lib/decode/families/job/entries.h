/*
 * Some files of training jobs changed from text to binary records, but kept their names. In the
 * text form they hold entries. An entry ends with a newline, a NUL, or both.
 */
#ifndef DECODE_FAMILIES_JOB_ENTRIES_H
#define DECODE_FAMILIES_JOB_ENTRIES_H

#include "decode/raw/family.h"

/* Set the first two members, and zero the rest. */
struct entries {
    struct source *source;
    struct input *input;
    bool is_never_padded; /* so a run of NULs is damage */

    /* private */
    struct buffer text;
    int64_t offset;
};

/* Returns the next entry that is not blank, or null at the end. The caller may modify it. */
char *entries_next(struct entries *entries);

/* Reports the last entry as damage: it "is not a `what`". */
void entries_reject(struct entries *entries, const char *what);

void entries_close(struct entries *entries);

/* Returns the number after the first `key` and any spaces, or ABSENT if there is none. */
int64_t number_after(const char *entry, const char *key);

/* Whether the file has the later, binary form. Nothing is consumed. */
bool starts_with_record(struct input *input);

/* Reads the source from its start as records with the host's magic number. */
void each_host_record(const struct source *source, size_t size, bool reports_damage,
                      void (*visit)(void *context, const uint8_t *record), void *context);

#endif
