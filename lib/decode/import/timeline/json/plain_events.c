/*
 * An event goes to the builder while it is scanned. If it turns out not to be plain, yajl reads it
 * again from its start. That does no harm: the builder has seen only what yajl will show it first.
 */
#include "decode/import/timeline/json/plain_events.h"

#include "base/bytes.h"

/* Every loop stops at `end`. The steps between two loops, with their loads, stay within this. */
enum { MARGIN = 64, DIGITS_THAT_FIT = 18 };

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

struct scanner {
    const char *at, *end;
};

/* Skips white space, and returns the byte after it. */
ALWAYS_INLINE char peek(struct scanner *scanner)
{
    char c;
    while ((uint8_t)(c = *scanner->at) <= ' ' &&
           (c == ' ' || c == '\n' || c == '\r' || c == '\t') && scanner->at < scanner->end)
        scanner->at++;
    return c;
}

ALWAYS_INLINE bool accept(struct scanner *scanner, char c)
{
    if (*scanner->at != c && peek(scanner) != c)
        return false;
    scanner->at++;
    return true;
}

/* Marks the high bit of the first byte below `limit`. It may mark later bytes wrongly. */
ALWAYS_INLINE uint64_t bytes_below(uint64_t word, uint8_t limit)
{
    return (word - EACH_BYTE(limit)) & ~word & EACH_BYTE(0x80);
}

/* After the opening quote. */
ALWAYS_INLINE bool scan_string(struct scanner *scanner, struct token *token)
{
    const char *const start = scanner->at;
    for (const char *at = start; at < scanner->end; at += 8) {
        const uint64_t word = load_u64(at);
        /* With that bit flipped, the quote is the first byte after the control bytes. */
        const uint64_t stops = bytes_below(word ^ EACH_BYTE('"' ^ ' '), ' ' + 1) |
                               bytes_below(word ^ EACH_BYTE('\\'), 1);
        if (stops) {
            at += __builtin_ctzll(stops) / 8;
            *token = token_of(TOKEN_STRING, start, (size_t)(at - start));
            scanner->at = at + 1;
            return *at == '"';
        }
    }
    return false;
}

/* Returns their number, or 0 if they may go on past the end. The sum wraps around. */
ALWAYS_INLINE size_t scan_digits(struct scanner *scanner, uint64_t *sum)
{
    const char *const start = scanner->at;
    for (uint64_t digit; (digit = (uint64_t)(uint8_t)*scanner->at - '0') <= 9; scanner->at++) {
        if (scanner->at >= scanner->end)
            return 0;
        *sum = 10 * *sum + digit;
    }
    return (size_t)(scanner->at - start);
}

ALWAYS_INLINE bool read_number(struct scanner *scanner, struct event_builder *event_builder)
{
    const char *const start = scanner->at;
    const bool is_negative = *start == '-';
    uint64_t sum = 0;
    scanner->at += is_negative;
    const size_t digits = scan_digits(scanner, &sum);
    if (!digits || (digits > 1 && start[is_negative] == '0'))
        return false;
    const bool has_point = *scanner->at == '.';
    scanner->at += has_point;
    if ((has_point && !scan_digits(scanner, &sum)) || (*scanner->at | 0x20) == 'e')
        return false;
    if (has_point || is_negative || digits > DIGITS_THAT_FIT ||
        !event_builder_take_integer(event_builder, (int64_t)sum))
        event_builder_value(event_builder, token_of(has_point ? TOKEN_REAL : TOKEN_INTEGER, start,
                                                    (size_t)(scanner->at - start)));
    return true;
}

ALWAYS_INLINE bool read_string(struct scanner *scanner, struct event_builder *event_builder)
{
    struct token string;
    if (!scan_string(scanner, &string))
        return false;
    event_builder_value(event_builder, string);
    return true;
}

ALWAYS_INLINE bool read_key(struct scanner *scanner, struct keys *keys, bool is_argument)
{
    if (scanner->at >= scanner->end || peek(scanner) != '"')
        return false;
    const size_t size = keys_select_expected(keys, is_argument, scanner->at);
    scanner->at += size;
    if (size)
        return true;
    struct token key;
    if (!accept(scanner, '"') || !scan_string(scanner, &key) || !accept(scanner, ':') ||
        (key.size == strlen(EVENTS_KEY) && memcmp(key.bytes, EVENTS_KEY, key.size) == 0))
        return false;
    keys_select(keys, is_argument, key.bytes, key.size);
    return true;
}

ALWAYS_INLINE bool read_value(struct scanner *scanner, struct event_builder *event_builder)
{
    return accept(scanner, '"') ? read_string(scanner, event_builder)
                                : read_number(scanner, event_builder);
}

ALWAYS_INLINE bool read_arguments(struct scanner *scanner, struct event_builder *event_builder)
{
    if (!accept(scanner, '{') || !event_builder_enter_arguments(event_builder))
        return false;
    if (accept(scanner, '}'))
        return true;
    do {
        if (!read_key(scanner, &event_builder->keys, true) || !read_value(scanner, event_builder))
            return false;
    } while (accept(scanner, ','));
    return accept(scanner, '}');
}

ALWAYS_INLINE bool read_event(struct scanner *scanner, struct event_builder *event_builder)
{
    if (!accept(scanner, '{'))
        return false;
    event_builder_begin(event_builder);
    do {
        if (!read_key(scanner, &event_builder->keys, false) ||
            !(event_builder->keys.current->role == ARGUMENTS
                  ? read_arguments(scanner, event_builder)
                  : read_value(scanner, event_builder)))
            return false;
    } while (accept(scanner, ','));
    return accept(scanner, '}');
}

size_t store_plain_events(struct timeline_import *import, struct event_builder *event_builder,
                          const uint8_t *bytes, size_t size)
{
    if (size <= MARGIN)
        return 0;
    const char *const start = (const char *)bytes;
    struct scanner scanner = {start, start + size - MARGIN};
    size_t done = 0;
    while (accept(&scanner, ',') && read_event(&scanner, event_builder)) {
        event_builder_end(event_builder);
        if (event_builder->problem)
            break;
        timeline_store(import, &event_builder->event);
        done = (size_t)(scanner.at - start);
    }
    return done;
}
