/*
 * Prints advice as text: the time budget, findings by time at stake, the rules that could not run,
 * flaws of the input, and figures.
 */
#ifndef FORMAT_TEXT_ADVICE_TEXT_H
#define FORMAT_TEXT_ADVICE_TEXT_H

#include "base/io/output.h"
#include "model/budget.h"

struct advice_text {
    struct output output; /* the caller opens it */
    bool omits_input;     /* the reader has seen those on stderr */
    int64_t findings, unchecked, remarks;

    /* The rules that could not run for one cause, which is the action that they need: */
    struct buffer purposes;
    const struct text *action;
};

/* These take the overview, if any, and then the advice in order. `text` is an advice_text. */
void advice_text_put_overview(void *text, const struct budget_overview *overview);
void advice_text_put(void *text, const struct advice *advice);
void advice_text_finish(struct advice_text *text);

#endif
