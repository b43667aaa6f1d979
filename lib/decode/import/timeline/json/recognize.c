/* Whether an input is a timeline, by its first bytes. */
#include <ctype.h>

#include "base/io/encoding.h"
#include "base/memory.h"
#include "decode/import/timeline/json/event_builder.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { NEAR_BYTES = 4096, FAR_BYTES = 1 << 20 };

size_t timeline_mark_size(struct input *input)
{
    return input_fill(input, 3) >= 3 && memcmp(input_bytes(input), BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
}

static bool names_events_within(struct input *input, size_t limit)
{
    const size_t size = MIN(input_fill(input, limit), limit);
    return memmem(input_bytes(input), size, "\"" EVENTS_KEY "\"", strlen(EVENTS_KEY) + 2);
}

static bool looks_like_utf16_timeline(struct input *input)
{
    struct buffer start = {0};
    peek_text(input, NEAR_BYTES, &start);
    const char *const text = buffer_string(&start), first = text[strspn(text, " \t\r\n")];
    const bool is_timeline = first == '[' || (first == '{' && strstr(text, "\"" EVENTS_KEY "\""));
    buffer_free(&start);
    return is_timeline;
}

/* In a record, "kind" is a key of the outermost object. */
static bool starts_with_record(struct input *input, size_t brace)
{
    if (!looks_like_stream(input))
        return false;
    const size_t size = input_fill(input, NEAR_BYTES) - brace - 1;
    const uint8_t *const inside = input_bytes(input) + brace + 1;
    const uint8_t *const kind = memmem(inside, size, "\"kind\"", strlen("\"kind\""));
    return !kind || !memchr(inside, '{', (size_t)(kind - inside));
}

bool looks_like_timeline(struct input *input)
{
    if (utf16_comes_next(input))
        return looks_like_utf16_timeline(input);
    size_t at = timeline_mark_size(input);
    while (at < NEAR_BYTES && input_fill(input, at + 1) > at && isspace(input_bytes(input)[at]))
        at++;
    const int first = input_fill(input, at + 1) > at ? input_bytes(input)[at] : 0;
    return first == '[' ||
           (first == '{' &&
            (names_events_within(input, NEAR_BYTES) ||
             (!starts_with_record(input, at) && names_events_within(input, FAR_BYTES))));
}
