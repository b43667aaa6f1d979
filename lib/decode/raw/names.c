#include "decode/raw/names.h"

#include "base/spill/disk_map.h"
#include "base/spill/text_pool.h"

enum { IN_MEMORY_MAX = 1 << 16 };

void names_put(struct names *names, uint64_t hash, const struct text *text)
{
    if ((names->in_memory.count < IN_MEMORY_MAX && !text_is_spilled(text)) ||
        map_get(&names->in_memory, hash)) {
        map_put(&names->in_memory, hash, text);
        return;
    }
    if (!names->on_disk)
        names->on_disk = disk_map_new();
    disk_map_put(names->on_disk, hash, text);
}

const struct text *names_get(const struct names *names, uint64_t hash)
{
    const struct text *const text = map_get(&names->in_memory, hash);
    return text || !names->on_disk ? text : text_reload(disk_map_get(names->on_disk, hash));
}

void names_free(struct names *names)
{
    map_free(&names->in_memory, NULL);
    disk_map_free(names->on_disk);
    names->on_disk = NULL;
}
