/*
 * Texts are identified by 96 bits of two unrelated hashes, so that old ones are never read again. A
 * fixed number are kept in memory, and the rest in a temporary table.
 */
#include "format/db/string_ids.h"

enum { RECENT_SIZE = 1 << 12, KNOWN_SIZE = 1 << 19, KNOWN_MAX = KNOWN_SIZE / 4 * 3 };

static const struct db_table table = {"STRING_IDS", "id INTEGER PRIMARY KEY, value TEXT"};

struct known {
    uint64_t hash;
    uint32_t checksum;
    uint32_t number; /* the id plus one; 0 in a free entry */
};

struct string_ids {
    struct database *db;
    int64_t count;
    struct {
        const struct text *text;
        int64_t id;
    } recent[RECENT_SIZE];
    struct known known[KNOWN_SIZE];
};

struct string_ids *string_ids_new(struct database *db)
{
    struct string_ids *const ids = xcalloc(1, sizeof *ids);
    ids->db = db;
    return ids;
}

void string_ids_free(struct string_ids *ids)
{
    free(ids);
}

/* Both return the text's id; if it is new, the next one. */
static int64_t find_on_disk(struct string_ids *ids, uint64_t hash, uint32_t checksum)
{
    const int64_t row[] = {(int64_t)(hash | 1), (int64_t)((hash & 1) << 32 | checksum), ids->count};
    const int64_t id =
        db_ask(ids->db, "SELECT id FROM temp.known WHERE hash = ? AND checksum = ?", row, 2);
    if (id == ABSENT)
        db_ask(ids->db, "INSERT INTO temp.known VALUES (?, ?, ?)", row, 3);
    return or_else(id, ids->count);
}

static int64_t find(struct string_ids *ids, const struct text *text)
{
    const uint32_t checksum = crc32c(0, text->bytes, text->size);
    size_t at = text->hash % KNOWN_SIZE;
    for (; ids->known[at].number; at = (at + 1) % KNOWN_SIZE) {
        if (ids->known[at].hash == text->hash && ids->known[at].checksum == checksum)
            return ids->known[at].number - 1;
    }
    if (ids->count >= KNOWN_MAX)
        return find_on_disk(ids, text->hash, checksum);
    ids->known[at] = (struct known){text->hash, checksum, (uint32_t)ids->count + 1};
    if (ids->count + 1 == KNOWN_MAX)
        db_execute(ids->db, "CREATE TEMP TABLE known (hash, checksum, id,"
                            " PRIMARY KEY (hash, checksum)) WITHOUT ROWID;"
                            "PRAGMA temp.journal_mode = OFF; PRAGMA temp.cache_size = -8192");
    return ids->count;
}

int64_t string_id(struct string_ids *ids, const struct text *text)
{
    const size_t at = hash_word((uintptr_t)text) % RECENT_SIZE;
    if (ids->recent[at].text == text)
        return ids->recent[at].id;
    const int64_t id = find(ids, text);
    if (id == ids->count) {
        ids->count++;
        DB_INSERT(ids->db, &table, int_value(id), text_value(text));
    }
    ids->recent[at].text = text;
    return ids->recent[at].id = id;
}
