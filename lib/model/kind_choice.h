/*
 * The meaning of the words of a -k flag. A word is the name of a kind, or `op` for the tasks that
 * are ops. Those are still `task` records.
 */
#ifndef MODEL_KIND_CHOICE_H
#define MODEL_KIND_CHOICE_H

#include "base/words.h"
#include "model/task.h"

enum kind_choice { CHOSE_NONE, CHOSE_OPS, CHOSE_ALL };

/* Returns the name of the kind whose records the word selects from. */
static inline const char *chosen_kind_name(const char *word)
{
    return strcmp(word, "op") == 0 ? "task" : word;
}

static inline enum kind_choice choice_of_word(const char *word, const struct kind *kind)
{
    if (strcmp(word, kind->name->bytes) == 0)
        return CHOSE_ALL;
    return strcmp(chosen_kind_name(word), kind->name->bytes) == 0 ? CHOSE_OPS : CHOSE_NONE;
}

/* With no words, everything is chosen. */
static inline enum kind_choice choice_of_words(const struct words *words, const struct kind *kind)
{
    enum kind_choice choice = words->count ? CHOSE_NONE : CHOSE_ALL;
    for (size_t i = 0; i < words->count; i++) {
        const enum kind_choice more = choice_of_word(words->items[i], kind);
        choice = more > choice ? more : choice;
    }
    return choice;
}

/* The choice must be the one for the record's kind. */
static inline bool choice_keeps(enum kind_choice choice, const struct record *record)
{
    return choice == CHOSE_OPS ? task_is_op(as_task(record)) : choice == CHOSE_ALL;
}

#endif
