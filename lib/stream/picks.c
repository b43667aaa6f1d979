#include "stream/picks.h"

void picks_set_all(struct picks *picks, uint32_t count)
{
    static struct picks all;
    for (; all.count < count; all.count++)
        all.rows[all.count] = (uint16_t)all.count;
    picks->count = count;
    memcpy(picks->rows, all.rows, count * sizeof *all.rows);
}

void picks_copy(struct picks *to, const struct picks *from)
{
    to->count = from->count;
    memcpy(to->rows, from->rows, from->count * sizeof *from->rows);
}

void picks_remove(struct picks *picks, const struct picks *some)
{
    uint32_t kept = 0, removed = 0;
    for (uint32_t i = 0; i < picks->count; i++) {
        if (removed < some->count && picks->rows[i] == some->rows[removed])
            removed++;
        else
            picks->rows[kept++] = picks->rows[i];
    }
    picks->count = kept;
}
