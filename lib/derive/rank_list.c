#include "derive/rank_list.h"

#include <inttypes.h>

enum { LISTED_MAX = 8 };

void rank_list_add(struct rank_list *list, int64_t first, int64_t last)
{
    list->count = add_clamped(list->count, add_clamped(subtract_clamped(last, first), 1));
    if (list->items == LISTED_MAX)
        buffer_add_string(&list->text, ", ...");
    if (list->items++ >= LISTED_MAX)
        return;
    buffer_format(&list->text, "%s%" PRId64, list->text.size ? ", " : "", first);
    if (last > first)
        buffer_format(&list->text, " to %" PRId64, last);
}
