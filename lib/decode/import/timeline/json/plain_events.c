/*
 * An event goes to the builder while it is scanned. If it turns out not to be plain, yajl reads it
 * again from its start. That does no harm: the builder has seen only what yajl will show it first.
 */
#include "decode/import/timeline/json/plain_events.h"

#include "base/bytes.h"

/* Every loop stops at `end`. The steps between two loops, and a load of a word, stay in this. */
enum { MARGIN = 32 };

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

struct scanner {
    const char *at, *end;
};

/* Skips white space and then `c`, if that comes next. */
ALWAYS_INLINE bool accept(struct scanner *scanner, char c)
{
    for (; scanner->at < scanner->end; scanner->at++) {
        const char next = *scanner->at;
        if (next == c) {
            scanner->at++;
            return true;
        }
        if (next != ' ' && next != '\n' && next != '\r' && next != '\t')
            break;
    }
    return false;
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

/* Returns false if there is no digit, or if the digits may go on past the end. */
ALWAYS_INLINE bool skip_digits(struct scanner *scanner)
{
    for (const char *at = scanner->at; at < scanner->end; at += 8) {
        const uint64_t word = load_u64(at) ^ EACH_BYTE('0');
        const uint64_t stops = (word | (word + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
        if (stops) {
            const char *const start = scanner->at;
            scanner->at = at + __builtin_ctzll(stops) / 8;
            return scanner->at > start;
        }
    }
    return false;
}

ALWAYS_INLINE bool scan_number(struct scanner *scanner, struct token *token)
{
    const char *const start = scanner->at, *const digits = start + (*start == '-');
    scanner->at = digits;
    if (!skip_digits(scanner) || (*digits == '0' && scanner->at > digits + 1))
        return false;
    const bool has_point = *scanner->at == '.';
    if (has_point) {
        scanner->at++;
        if (!skip_digits(scanner))
            return false;
    }
    *token = token_of(has_point ? TOKEN_REAL : TOKEN_INTEGER, start, (size_t)(scanner->at - start));
    return (*scanner->at | 0x20) != 'e';
}

ALWAYS_INLINE bool scan_key(struct scanner *scanner, struct keys *keys, bool is_argument)
{
    scanner->at += *scanner->at == ' ';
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

/* After the opening brace. */
ALWAYS_INLINE bool scan_event(struct scanner *scanner, struct event_builder *event_builder)
{
    bool is_in_arguments = false;
    event_builder_begin(event_builder);
    for (;;) {
        struct token value;
        if (!scan_key(scanner, &event_builder->keys, is_in_arguments))
            return false;
        if (accept(scanner, '"')) {
            if (!scan_string(scanner, &value))
                return false;
            event_builder_value(event_builder, value);
        } else if (accept(scanner, '{')) {
            if (is_in_arguments || !event_builder_enter_arguments(event_builder))
                return false;
            is_in_arguments = !accept(scanner, '}');
            if (is_in_arguments)
                continue;
        } else {
            if (!scan_number(scanner, &value))
                return false;
            event_builder_value(event_builder, value);
        }
        while (!accept(scanner, ',')) {
            if (!accept(scanner, '}'))
                return false;
            if (!is_in_arguments)
                return true;
            is_in_arguments = false;
        }
    }
}

size_t store_plain_events(struct timeline_import *import, struct event_builder *event_builder,
                          const uint8_t *bytes, size_t size)
{
    const char *const start = (const char *)bytes;
    struct scanner scanner = {start, start + size - MIN(size, MARGIN)};
    size_t done = 0;
    while (accept(&scanner, ',') && accept(&scanner, '{') && scan_event(&scanner, event_builder)) {
        event_builder_end(event_builder);
        if (event_builder->problem)
            break;
        timeline_store(import, &event_builder->event);
        done = (size_t)(scanner.at - start);
    }
    return done;
}
