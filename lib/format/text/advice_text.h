/* Prints advice as text: findings by time at stake, then flaws of the input, then figures. */
#ifndef FORMAT_TEXT_ADVICE_TEXT_H
#define FORMAT_TEXT_ADVICE_TEXT_H

#include "base/io/output.h"
#include "stream/kinds.h"

struct advice_text {
    struct output output; /* the caller opens it */
    bool omits_input;     /* the reader has seen those on stderr */
    int64_t findings, remarks;
};

/* Takes the advice in order; `text` is a struct advice_text. */
void advice_text_put(void *text, const struct advice *advice);
void advice_text_finish(struct advice_text *text);

#endif
