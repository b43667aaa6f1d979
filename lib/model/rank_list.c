#include "model/rank_list.h"

#include <inttypes.h>

enum { LISTED_MAX = 8 };

int64_t capture_rank(const struct capture_context *context)
{
    return or_else(context->capture->rank,
                   context->device_count ? context->devices[0]->device : ABSENT);
}

uint64_t capture_identity(const struct capture_context *context)
{
    const struct capture *const record = context->capture;
    return hash_word(hash_word((uint64_t)capture_rank(context)) + (uint64_t)context->origin_ns) +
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
