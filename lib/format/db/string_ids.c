/*
 * Texts are identified by 96 bits of two unrelated hashes, so that old ones are never read again. A
 * fixed number are kept in memory. When that is full, they move to a temporary table, in the order
 * of its key. A Bloom filter then saves most new texts from a search of that table.
 */
#include "format/db/string_ids.h"

enum {
    RECENT_SIZE = 1 << 12,
    KNOWN_BITS = 19,
    KNOWN_SIZE = 1 << KNOWN_BITS,
    KNOWN_MAX = KNOWN_SIZE / 4 * 3,
    FILTER_WORDS = 1 << 19
};

static const struct db_table table = {"STRING_IDS", "id INTEGER PRIMARY KEY, value TEXT"};

struct known {
    uint64_t hash;
    uint32_t checksum;
    uint32_t number; /* the id plus one; 0 in a free entry */
};

struct string_ids {
    struct database *db;
    int64_t count;
    size_t known_count;
    uint64_t *filter; /* null until there is a temporary table */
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
    free(ids->filter);
    free(ids);
}

static uint64_t filter_bits(uint64_t hash)
{
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits |= UINT64_C(1) << (hash >> (40 + 6 * i) & 63);
    return bits;
}

/* The first two values are the key. No value is ABSENT. */
static int64_t ask_about(struct string_ids *ids, const char *sql, struct known known, size_t count)
{
    const int64_t row[] = {(int64_t)(known.hash >> 1),
                           (int64_t)((known.hash & 1) << 32 | known.checksum), known.number - 1};
    return db_ask(ids->db, sql, row, count);
}

static void move_to_disk(struct string_ids *ids)
{
    if (!ids->filter) {
        ids->filter = xcalloc(FILTER_WORDS, sizeof *ids->filter);
        db_execute(ids->db, "CREATE TEMP TABLE known (hash, checksum, id,"
                            " PRIMARY KEY (hash, checksum)) WITHOUT ROWID;"
                            "PRAGMA temp.journal_mode = OFF; PRAGMA temp.cache_size = -4096");
    }
    for (struct known *known = ids->known; known < ids->known + KNOWN_SIZE; known++) {
        if (!known->number)
            continue;
        ids->filter[known->hash % FILTER_WORDS] |= filter_bits(known->hash);
        ask_about(ids, "INSERT OR IGNORE INTO temp.known VALUES (?, ?, ?)", *known, 3);
        known->number = 0;
    }
    ids->known_count = 0;
}

static int64_t find_on_disk(struct string_ids *ids, struct known known)
{
    if (!ids->filter || filter_bits(known.hash) & ~ids->filter[known.hash % FILTER_WORDS])
        return ABSENT;
    return ask_about(ids, "SELECT id FROM temp.known WHERE hash = ? AND checksum = ?", known, 2);
}

/* Returns the text's id; if it is new, the next one. */
static int64_t find(struct string_ids *ids, const struct text *text)
{
    struct known known = {text->hash, crc32c(0, text->bytes, text->size), 0};
    size_t at = known.hash >> (64 - KNOWN_BITS);
    for (; ids->known[at].number; at = (at + 1) % KNOWN_SIZE) {
        if (ids->known[at].hash == known.hash && ids->known[at].checksum == known.checksum)
            return ids->known[at].number - 1;
    }
    const int64_t id = or_else(find_on_disk(ids, known), ids->count);
    known.number = (uint32_t)id + 1;
    ids->known[at] = known;
    if (++ids->known_count == KNOWN_MAX)
        move_to_disk(ids);
    return id;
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
