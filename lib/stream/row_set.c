#include "stream/row_set.h"

void row_set_set_all(struct row_set *row_set, uint32_t count)
{
    static struct row_set all;
    for (; all.count < count; all.count++)
        all.rows[all.count] = (uint16_t)all.count;
    row_set->count = count;
    memcpy(row_set->rows, all.rows, count * sizeof *all.rows);
}

void row_set_copy(struct row_set *to, const struct row_set *from)
{
    to->count = from->count;
    memcpy(to->rows, from->rows, from->count * sizeof *from->rows);
}

void row_set_remove(struct row_set *row_set, const struct row_set *some)
{
    uint32_t kept = 0, removed = 0;
    for (uint32_t i = 0; i < row_set->count; i++) {
        if (removed < some->count && row_set->rows[i] == some->rows[removed])
            removed++;
        else
            row_set->rows[kept++] = row_set->rows[i];
    }
    row_set->count = kept;
}
