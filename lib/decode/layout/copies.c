#include "decode/layout/copies.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "base/memory.h"

enum { CAPTURES_MAX = 1 << 18 };

struct copies {
    atomic_size_t count;
    struct decoded_capture {
        uint64_t identity;
        struct capture_place place;
    } captures[CAPTURES_MAX];
};

struct copies *copies_new(void)
{
    return xshared(sizeof(struct copies));
}

static uint64_t combine(uint64_t hash, int64_t number)
{
    return hash_word(hash) + (uint64_t)number;
}

void copies_add(struct copies *copies, const struct decoder *decoder, struct capture_place place)
{
    const struct capture *const capture = &decoder->capture;
    if (!capture->host || !capture->origin || !text_is(capture->clock, "wall") || capture->source)
        return;
    uint64_t identity = hash_word(capture->host->hash) + capture->origin->hash;
    identity = combine(combine(identity, capture->pid), capture->rank);
    for (size_t i = 0; i < decoder->side_count; i++) {
        if (decoder->sides[i]->type == ON_DEVICE)
            identity = combine(identity, decoder->sides[i]->device.device);
    }
    const size_t at = atomic_fetch_add(&copies->count, 1);
    if (at < CAPTURES_MAX)
        copies->captures[at] = (struct decoded_capture){identity, place};
}

static int by_identity(const void *a, const void *b)
{
    const struct decoded_capture *const x = a, *const y = b;
    if (x->identity != y->identity)
        return x->identity < y->identity ? -1 : 1;
    if (x->place.find != y->place.find)
        return x->place.find < y->place.find ? -1 : 1;
    return (x->place.number > y->place.number) - (x->place.number < y->place.number);
}

/* A worker that failed is started again, and then adds the same captures again. */
static size_t sort_distinct(struct decoded_capture *all, size_t count)
{
    size_t kept = 0;
    qsort(all, count, sizeof *all, by_identity);
    for (size_t i = 0; i < count; i++) {
        if (!kept || by_identity(&all[kept - 1], &all[i]))
            all[kept++] = all[i];
    }
    return kept;
}

void copies_report(struct copies *copies, const struct search *search)
{
    struct decoded_capture *const all = copies->captures;
    const size_t count =
        failed() ? 0 : sort_distinct(all, MIN(atomic_load(&copies->count), CAPTURES_MAX));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].identity == all[first].identity)
            end++;
        if (end - first == 1)
            continue;
        const size_t second = all[first + 1].place.find;
        diag_note("%s: a capture is counted %zu times: %s has the same host, process, devices and "
                  "start time; keep only one of the copies",
                  search->finds[all[first].place.find].path, end - first,
                  second == all[first].place.find ? "another in it" : search->finds[second].path);
    }
    munmap(copies, sizeof *copies);
}
