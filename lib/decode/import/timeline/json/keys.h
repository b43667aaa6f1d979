/*
 * The keys of events and of their arguments. They come in the same order again and again, so each
 * remembers the keys that followed it. That saves most look-ups. A zeroed `keys` is ready.
 */
#ifndef DECODE_IMPORT_TIMELINE_JSON_KEYS_H
#define DECODE_IMPORT_TIMELINE_JSON_KEYS_H

#include "base/bytes.h"
#include "base/map.h"
#include "stream/kind.h"

#define EVENTS_KEY "traceEvents"

enum { SUCCESSORS = 2, KEY_PATTERN_SIZE = 16 };

enum role { OTHER, NAME, PHASE, CATEGORY, TIME, DURATION, PID, TID, ID, ARGUMENTS };

struct key {
    struct key *successors[2][SUCCESSORS]; /* by whether they are arguments; the latest first */
    /* The key as JSON, with its colon. A key that is too long or not plain has none that matches.
     */
    uint8_t pattern[KEY_PATTERN_SIZE], mask[KEY_PATTERN_SIZE];
    enum role role;
    bool is_argument, is_kept;
    uint32_t slots[TYPE_JSON + 1]; /* by type; 0 until it is needed */
    size_t size;
    char bytes[];
};

struct keys {
    struct key *current;

    /* private */
    struct map kept;
    struct key *spare;
};

/* Makes this key the current one. */
void keys_select(struct keys *keys, bool is_argument, const char *bytes, size_t size);

/*
 * The same for JSON that starts with the pattern of a successor. Returns the size of that pattern,
 * or else 0. KEY_PATTERN_SIZE bytes must be readable.
 */
ALWAYS_INLINE size_t keys_select_expected(struct keys *keys, bool is_argument, const char *json)
{
    for (size_t i = 0; keys->current && i < SUCCESSORS; i++) {
        struct key *const key = keys->current->successors[is_argument][i];
        if (key && (load_u64(json) & load_u64(key->mask)) == load_u64(key->pattern) &&
            (load_u64(json + 8) & load_u64(key->mask + 8)) == load_u64(key->pattern + 8)) {
            keys->current = key;
            return key->size + strlen("\"\":");
        }
    }
    return 0;
}

void keys_free(struct keys *keys);

#endif
