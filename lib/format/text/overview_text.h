/* An overview of a capture, for people to read. */
#ifndef FORMAT_TEXT_OVERVIEW_TEXT_H
#define FORMAT_TEXT_OVERVIEW_TEXT_H

#include "model/overview.h"

void overview_put_text(struct buffer *out, const struct overview *overview);

#endif
