/*
 * Raw files, and the metadata around them. The first two bytes are a number. Below LONE it row set
 * a line of `files`: a file in one of the generated captures, and so a family, a chip and a
 * layout. The other bytes replace that file. From LONE on it row set a family and a chip for a file
 * on its own, which also reaches the families that are not generated.
 */
#include "../harness.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/memory.h"

enum { CHOICE_SIZE = 2, LONE = 0x8000, CHIPS = 32 };

static char **files;
static size_t file_count, family_count;

void target_start(void)
{
    static struct buffer list;
    file_read("files", &list);
    buffer_string(&list);
    for (char *rest = list.bytes, *line; (line = strsep(&rest, "\n")) && *line;)
        *APPEND(files, file_count) = line;
    if (!file_count)
        finding("no files are listed");
    while (decode_family_name(family_count))
        family_count++;
}

/* It is put back by the next run, as this one may end at a limit. */
static void replace_file(const char *path, const uint8_t *bytes, size_t size)
{
    static const char *replaced;
    static struct buffer original;
    if (replaced)
        file_write(replaced, original.bytes, original.size);
    file_read(replaced = path, &original);
    file_write(path, bytes, size);
}

void target_run(const uint8_t *bytes, size_t size)
{
    if (size < CHOICE_SIZE)
        return;
    const size_t choice = load_u16(bytes);
    const uint32_t checksum = crc32c(0, bytes, size);
    struct raw_options raw = {.chip = ABSENT, .device = ABSENT};
    if (choice < LONE) {
        const char *const path = files[choice % file_count];
        replace_file(path, bytes + CHOICE_SIZE, size - CHOICE_SIZE);
        chain_from_capture(text_intern(path, strcspn(path, "/"))->bytes, raw, checksum);
        return;
    }
    raw.family = decode_family_name(bytes[0] % family_count);
    raw.chip = bytes[1] % CHIPS;
    raw.expanded_ids = bytes[1] & CHIPS;
    file_write("input", bytes + CHOICE_SIZE, size - CHOICE_SIZE);
    chain_from_capture("input", raw, checksum);
}
