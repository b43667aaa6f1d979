#include "model/rank_list.h"

#include <inttypes.h>

enum { LISTED_MAX = 8 };

int64_t capture_rank(const struct scene *scene)
{
    return or_else(scene->capture->rank, scene->device_count ? scene->devices[0]->device : ABSENT);
}

uint64_t capture_identity(const struct scene *scene)
{
    const struct capture *const record = scene->capture;
    return hash_word(hash_word((uint64_t)capture_rank(scene)) + (uint64_t)scene->origin_ns) +
           (record->name ? record->name->hash : 0) +
           (record->host ? hash_word(record->host->hash) : 0);
}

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
