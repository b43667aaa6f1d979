#include "decode/families/device/event_sums.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "base/number.h"

static size_t find_event(const char *events, long wanted)
{
    size_t index = 0;
    for (char *end = NULL; index < EVENT_COUNTERS && *events;
         events = end + strspn(end, ", "), index++) {
        const long event = strtol(events, &end, 16);
        if (end == events)
            break;
        if (event == wanted)
            return index;
    }
    return EVENT_COUNTERS;
}

struct event_sum event_sum_of(const char *sum, const char *events)
{
    struct event_sum result = {.is_known = sum && events};
    for (char *end = NULL; result.is_known && *sum; sum = end) {
        const size_t index = find_event(events, labs(strtol(sum, &end, 16)));
        result.is_known = index < EVENT_COUNTERS;
        if (result.is_known)
            result.weights[index] += *sum == '-' ? -1 : 1;
    }
    return result;
}

int64_t event_sum_total(const struct event_sum *sum, const uint8_t *counters)
{
    uint64_t total = 0;
    for (size_t i = 0; i < EVENT_COUNTERS; i++)
        total += (uint64_t)sum->weights[i] * load_u64(counters + 8 * i);
    return sum->is_known ? (int64_t)total : ABSENT;
}
