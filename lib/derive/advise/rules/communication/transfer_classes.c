#include "derive/advise/rules/communication/transfer_classes.h"

#include "base/memory.h"

enum { CLASSES_MAX = 4096 }; /* transfers of further classes are not judged */

struct transfer_class {
    struct transfers normal, suspect;
};

bool sdma_transfer_of(const struct comm_task *task, struct sdma_transfer *transfer)
{
    if (!text_is(task->transport, "SDMA") || text_is(task->link, "ON_CHIP") || !task->name ||
        task->size_bytes <= 0 || task->duration_ns <= 0)
        return false;
    const uint64_t route = hash_word(task->name->hash) + (task->link ? task->link->hash : 0);
    transfer->class = hash_word(route) + (uint64_t)ilogb((double)task->size_bytes);
    transfer->bytes = (double)task->size_bytes;
    transfer->time_ns = (double)task->duration_ns;
    return true;
}

static void add(struct transfers *sum, struct transfers more)
{
    sum->count += more.count;
    sum->bytes += more.bytes;
    sum->time_ns += more.time_ns;
}

void transfer_classes_add(struct map *classes, const struct sdma_transfer *transfer,
                          bool is_suspect)
{
    struct transfer_class *const class = classes->count < CLASSES_MAX
                                             ? map_obtain(classes, transfer->class, sizeof *class)
                                             : map_get(classes, transfer->class);
    if (class)
        add(is_suspect ? &class->suspect : &class->normal,
            (struct transfers){1, transfer->bytes, transfer->time_ns});
}

struct transfer_comparison transfer_classes_compare(struct map *classes)
{
    struct transfer_comparison result = {0};
    const struct transfer_class *class = NULL;
    MAP_EACH (class, classes) {
        add(&result.suspect, class->suspect);
        if (!class->normal.count)
            continue;
        add(&result.compared, class->suspect);
        result.expected_ns += class->suspect.bytes * class->normal.time_ns / class->normal.bytes;
    }
    map_free(classes, free);
    return result;
}

double transfer_stake_ns(const struct transfer_comparison *comparison,
                         const struct job_rank *job_rank)
{
    const double lost_ns =
        wall_time_ns(job_rank, comparison->compared.time_ns - comparison->expected_ns);
    return job_rank->breakdown_ns > 0 ? fmin(lost_ns, job_rank->exposed_ns) : lost_ns;
}
