#include "members.h"

#include "base/bytes.h"
#include "base/memory.h"

static char **files;
static size_t file_count;

char **members_list(void)
{
    static struct buffer list;
    if (files)
        return files;
    file_read("files", &list);
    buffer_string(&list);
    for (char *rest = list.bytes, *line; (line = strsep(&rest, "\n")) && *line;)
        *APPEND(files, file_count) = line;
    if (!file_count)
        finding("no files are listed");
    *APPEND(files, file_count) = NULL;
    return files;
}

/* A run cannot restore its own file, as it may end at a limit. */
const char *member_take(const uint8_t *choice)
{
    static const char *taken;
    static struct buffer original;
    if (taken)
        file_write(taken, original.bytes, original.size);
    char *const *const paths = members_list();
    file_read(taken = paths[load_u16(choice) % (file_count - 1)], &original);
    return taken;
}

void member_decode(const char *path, uint32_t checksum)
{
    chain_from_capture(text_intern(path, strcspn(path, "/"))->bytes,
                       (struct raw_options){.chip = ABSENT, .device = ABSENT}, checksum);
}
