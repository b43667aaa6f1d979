/* Fields that the user makes from the path of each capture. A zeroed list is empty. */
#ifndef DECODE_LABELS_H
#define DECODE_LABELS_H

#include "stream/writer.h"

struct labels {
    struct label **items;
    size_t count;
};

/* Takes NAME=REGEX. Returns null, or what is wrong with it. */
const struct text *labels_add(struct labels *labels, const char *definition);

/* Writes the record with these labels. Of its earlier labels, those with other names stay. */
void labels_put_capture(const struct labels *labels, struct writer *writer,
                        const struct capture *capture);

#endif
