/*
 * A raw file on its own. The first byte chooses a row of families.def, and the second its chip and
 * flags. The seeds are made here: from the raw files that `files` lists, and from each row.
 */
#include "../members.h"
#include "base/hash.h"
#include "base/memory.h"
#include "decode/raw/catalog.h"

enum { HEAD_SIZE = 2, CHIPS = 32, EXPANDED_IDS = 32, EVENTS = 64, SEED_MAX = 1024 };

static struct row {
    const struct family *family;
    const struct chip *chips[CHIPS]; /* with which its name means this row */
    size_t chip_count;
} * rows;
static size_t row_count;

static void add_row(const struct family *family)
{
    struct row *const row = APPEND(rows, row_count);
    *row = (struct row){.family = family};
    for (int64_t platform = 0; platform < CHIPS; platform++) {
        const struct chip *const chip = chip_find(platform);
        if (chip && family_named(family->name, chip) == family)
            row->chips[row->chip_count++] = chip;
    }
    if (!row->chip_count)
        finding("no chip has this variant of %s", family->name);
}

static void write_seed(size_t row, size_t chip, const struct buffer *contents, const char *name)
{
    uint8_t seed[HEAD_SIZE + SEED_MAX] = {(uint8_t)row, (uint8_t)(chip | EVENTS)};
    const size_t size = MIN(contents->size, SEED_MAX);
    memcpy(seed + HEAD_SIZE, contents->bytes, size);
    file_write(text_format("../seeds/%zu-%s", row, name)->bytes, seed, HEAD_SIZE + size);
}

/* Two records that have only their magic number right. */
static void seed_from_row(size_t row)
{
    const struct family *const family = rows[row].family;
    const size_t size = family->size ? family->size : 128;
    struct buffer records = {0};
    for (size_t i = 0; i < 2; i++) {
        uint8_t *const record = memset(buffer_extend(&records, size), 1, size);
        if (family->magic)
            store_u16(record + family->magic_at, family->magic);
    }
    write_seed(row, 0, &records, "blank");
    buffer_free(&records);
}

/* The name of the seed has the file's size, so that most copies of a file give one seed. */
static void seed_from_file(const char *path)
{
    static struct buffer contents;
    const char *const stem = file_name_parse(strrchr(path, '/') + 1).stem->bytes;
    file_read(path, &contents);
    for (size_t row = 0; row < row_count && contents.size; row++) {
        if (file_name_matches(rows[row].family->files, stem))
            write_seed(row, contents.size % rows[row].chip_count, &contents,
                       text_format("%zu", contents.size)->bytes);
    }
}

void target_start(void)
{
    for (const struct family *const *family = families; *family; family++) {
        if (part_is_chosen((*family)->name))
            add_row(*family);
    }
    if (!row_count || row_count > UINT8_MAX)
        finding("%zu families are chosen; see prof-decode --families", row_count);
    for (size_t row = 0; row < row_count; row++)
        seed_from_row(row);
    for (char **path = members_list(); *path; path++)
        seed_from_file(*path);
}

void target_run(const uint8_t *bytes, size_t size)
{
    if (size < HEAD_SIZE)
        return;
    const struct row *const row = &rows[bytes[0] % row_count];
    const struct raw_options raw = {
        .family = row->family->name,
        .chip = row->chips[bytes[1] % CHIPS % row->chip_count]->platform,
        .device = ABSENT,
        .events = bytes[1] & EVENTS ? "0x8,0xa,0x9,0xb,0xc,0xd,0xfb,0xfc" : NULL,
        .expanded_ids = bytes[1] & EXPANDED_IDS};
    file_write("input", bytes + HEAD_SIZE, size - HEAD_SIZE);
    chain_from_capture("input", raw, crc32c(0, bytes, size));
}
