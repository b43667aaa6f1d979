/* Converts text, as Windows and spreadsheets save it, to UTF-8. */
#ifndef BASE_IO_ENCODING_H
#define BASE_IO_ENCODING_H

#include "base/io/input.h"

/* Whether UTF-16 comes next: its byte order mark, or ASCII with a zero beside each byte. */
bool utf16_comes_next(struct input *input);

/*
 * Opens `inner` on the rest of `outer` as UTF-8, without the mark. A broken character becomes
 * U+FFFD, so that text which was cut inside a character does not look complete.
 */
void utf16_open(struct input *inner, struct input *outer);
void utf16_close(struct input *inner);

/* Appends the start of the input as UTF-8 without a byte order mark, and consumes nothing. */
void peek_text(struct input *input, size_t size, struct buffer *text);

/*
 * Appends a short text that is not UTF-8. It is read as GBK if possible, or else as Windows-1252.
 * Returns the name of that encoding. If the text is UTF-8, or is in neither encoding, it appends
 * nothing and returns null.
 */
const char *recode_legacy(const char *bytes, size_t size, struct buffer *text);

#endif
