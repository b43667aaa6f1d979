#include "decode/import/timeline/readings/arrows.h"

#include "base/memory.h"

/* A device is never this many launches behind the host. */
enum { ENDS_KEPT = 1 << 16 };

static uint64_t combine(uint64_t hash, int64_t number)
{
    return hash_word(hash) + (uint64_t)number;
}

static void *add_end(struct recent_ends *ends, uint64_t key, size_t size)
{
    if (ends->newer.count == ENDS_KEPT) {
        map_free(&ends->older, free);
        ends->older = ends->newer;
        ends->newer = (struct map){0};
    }
    void *const end = recycler_take(&ends->spare, size);
    free(map_put(&ends->newer, key, end));
    return end;
}

static bool take_end(struct recent_ends *ends, uint64_t key, void *value, size_t size)
{
    void *end = map_remove(&ends->newer, key);
    if (!end && !(end = map_remove(&ends->older, key)))
        return false;
    memcpy(value, end, size);
    recycler_give(&ends->spare, end);
    return true;
}

static void free_ends(struct recent_ends *ends)
{
    map_free(&ends->newer, free);
    map_free(&ends->older, free);
    recycler_free(&ends->spare);
}

enum arrow_sort arrow_sort_of(const struct event *end)
{
    if (end->id == ABSENT && !end->id_text)
        return NO_ARROW;
    if (text_is(end->category, "HostToDevice"))
        return FROM_CALL;
    if (text_is(end->category, "async_npu"))
        return FROM_TORCH_OP;
    return text_is(end->category, "MsTx") ? FROM_RANGE : NO_ARROW;
}

static uint64_t id_of(const struct event *end)
{
    const uint64_t id =
        end->id_text ? end->id_text->hash : combine((uint64_t)end->id_high, end->id);
    return combine(id, arrow_sort_of(end));
}

uint64_t arrow_target(const struct event *span)
{
    return combine(combine((uint64_t)span->pid, span->tid), span->start_ns);
}

void arrows_add_start(struct arrows *arrows, const struct event *end, struct arrow_start start)
{
    *(struct arrow_start *)add_end(&arrows->starts, id_of(end), sizeof start) = start;
}

void arrows_add_finish(struct arrows *arrows, const struct event *end)
{
    const uint64_t key = combine(arrow_target(end), arrow_sort_of(end));
    *(uint64_t *)add_end(&arrows->finishes, key, sizeof key) = id_of(end);
}

bool arrows_take(struct arrows *arrows, uint64_t target, enum arrow_sort sort,
                 struct arrow_start *start)
{
    uint64_t id = 0;
    return take_end(&arrows->finishes, combine(target, sort), &id, sizeof id) &&
           take_end(&arrows->starts, id, start, sizeof *start);
}

void arrows_free(struct arrows *arrows)
{
    free_ends(&arrows->starts);
    free_ends(&arrows->finishes);
}
