/* An overview of a capture, for people to read. */
#ifndef FORMAT_OVERVIEW_TEXT_H
#define FORMAT_OVERVIEW_TEXT_H

#include "stream/overview.h"

void overview_put_text(struct buffer *out, const struct overview *overview);

#endif
