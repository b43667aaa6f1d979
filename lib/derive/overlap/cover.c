#include "derive/overlap/cover.h"

#include "model/task.h"

/* All earlier intervals began before the new `since_ns`, so the part after it is continuous. */
static void cover_move(struct cover *cover, int64_t since_ns)
{
    if (!cover->is_used)
        *cover = (struct cover){true, since_ns, 0, ABSENT};
    if (cover->since_ns != since_ns)
        *cover =
            (struct cover){true, since_ns, time_until(since_ns, cover->until_ns), cover->until_ns};
}

void cover_add(struct cover *cover, int64_t since_ns, struct time_range time_range)
{
    cover_move(cover, since_ns);
    const int64_t from = MAX(time_range.start_ns, MAX(since_ns, cover->until_ns));
    cover->covered_ns = add_clamped(cover->covered_ns, time_until(from, time_range.end_ns));
    cover->until_ns = MAX(cover->until_ns, time_range.end_ns);
}

int64_t cover_within(struct cover *cover, struct time_range period)
{
    if (!cover)
        return 0;
    cover_move(cover, period.start_ns);
    return cover->covered_ns - time_until(period.end_ns, cover->until_ns);
}

void task_covers_add(struct task_covers *covers, int64_t since_ns, const struct task *task)
{
    const char *const type = text_or(task_best_type(task), "");
    const struct time_range time_range = {task->start_ns, task_end(task)};
    if (strstr(type, "WAIT"))
        cover_add(map_obtain(&covers->waits, (uint64_t)task->stream, sizeof(struct cover)),
                  since_ns, time_range);
    else if (strstr(type, "MEMCPY") || strstr(type, "DMA"))
        cover_add(&covers->copies, since_ns, time_range);
}

void task_covers_free(struct task_covers *covers)
{
    map_free(&covers->waits, free);
}
