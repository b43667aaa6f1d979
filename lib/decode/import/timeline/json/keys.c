#include "decode/import/timeline/json/keys.h"

#include "base/memory.h"

enum { KEYS_MAX = 4096 };

static void make_pattern(struct key *key)
{
    const size_t size = key->size + strlen("\"\":");
    /* The parser has to see the key that shows that another timeline starts. */
    bool is_plain = size <= KEY_PATTERN_SIZE && strcmp(key->bytes, EVENTS_KEY) != 0;
    for (size_t i = 0; is_plain && i < key->size; i++)
        is_plain = (uint8_t)key->bytes[i] >= ' ' && !strchr("\"\\", key->bytes[i]);
    key->pattern[0] = '"';
    if (!is_plain) /* nothing matches that under an empty mask */
        return;
    write_string(write_bytes((char *)key->pattern + 1, key->bytes, key->size), "\":");
    memset(key->mask, 0xFF, size);
}

static struct key *new_key(bool is_argument, const char *bytes, size_t size)
{
    static const char *const roles[] = {[NAME] = "name", [PHASE] = "ph",     [CATEGORY] = "cat",
                                        [TIME] = "ts",   [DURATION] = "dur", [PID] = "pid",
                                        [TID] = "tid",   [ID] = "id",        [ARGUMENTS] = "args"};
    struct key *const key = xcalloc(1, sizeof *key + size + 1);
    key->is_argument = is_argument;
    key->size = size;
    memcpy(key->bytes, bytes, size);
    for (enum role role = NAME; role <= ARGUMENTS && !is_argument; role++) {
        if (size == strlen(roles[role]) && strcmp(key->bytes, roles[role]) == 0)
            key->role = role;
    }
    make_pattern(key);
    return key;
}

static bool key_is(const struct key *key, bool is_argument, const char *bytes, size_t size)
{
    return key && key->size == size && key->is_argument == is_argument &&
           memcmp(key->bytes, bytes, size) == 0;
}

void keys_select(struct keys *keys, bool is_argument, const char *bytes, size_t size)
{
    struct key **const successors = keys->current ? keys->current->successors[is_argument] : NULL;
    for (size_t i = 0; successors && i < SUCCESSORS; i++) {
        if (key_is(successors[i], is_argument, bytes, size)) {
            keys->current = successors[i];
            return;
        }
    }
    const uint64_t hash = hash_bytes(bytes, size) + is_argument;
    struct key *const known = map_get(&keys->kept, hash);
    struct key *const key = keys->current =
        key_is(known, is_argument, bytes, size) ? known : new_key(is_argument, bytes, size);
    if (!known && keys->kept.count < KEYS_MAX && size < NAME_MAX_SIZE) {
        key->is_kept = true;
        map_put(&keys->kept, hash, key);
    }
    if (!key->is_kept) {
        free(keys->spare);
        keys->spare = key;
    } else if (successors) {
        for (size_t i = SUCCESSORS - 1; i > 0; i--)
            successors[i] = successors[i - 1];
        successors[0] = key;
    }
}

void keys_free(struct keys *keys)
{
    map_free(&keys->kept, free);
    free(keys->spare);
}
