#include "derive/slice/ranges.h"

#include "base/memory.h"
#include "base/number.h"

bool ranges_add(struct ranges *ranges, const char *text)
{
    const size_t length = strcspn(text, "-");
    struct range range = {.last = INT64_MAX, .text = text};
    bool exact = false;
    if (!parse_decimal(text, length, 0, &range.first, &exact) || !exact)
        return false;
    if (!text[length])
        range.last = range.first;
    else if (text[length + 1] && !parse_int(text + length + 1, &range.last))
        return false;
    if (range.last < range.first)
        return false;
    *APPEND(ranges->items, ranges->count) = range;
    return true;
}

void ranges_free(struct ranges *ranges)
{
    free(ranges->items);
    *ranges = (struct ranges){0};
}
