/* Sums the time of compute ops by prof-classify's category and layer. */
#include "base/memory.h"
#include "derive/html/details/reducer.h"
#include "model/task.h"

static struct category_row *row_of(struct category_times *times, const struct text *name)
{
    size_t at = 0;
    while (at < MIN(times->count, REPORT_CATEGORIES - 1) && !text_equal(times->rows[at].name, name))
        at++;
    times->count = MAX(times->count, at + 1);
    times->rows[at].name = at == REPORT_CATEGORIES - 1 ? TEXT("(further categories)") : name;
    return &times->rows[at];
}

static void add_task(void *state, const struct detail_input *input, const struct record *record)
{
    (void)state;
    struct category_times *const times = &input->details->categories;
    const struct task *const task = as_task(record);
    const int64_t ns = task->duration_ns, layer = task->layer;
    if (!task->category || ns < 0 || !task_computes(task))
        return;
    struct category_row *const row = row_of(times, task->category);
    tally_add(&row->times, ns);
    times->total_ns = add_clamped(times->total_ns, ns);
    if (layer < 0 || layer >= REPORT_LAYERS) {
        times->unlayered_ns = add_clamped(times->unlayered_ns, ns);
        return;
    }
    times->layer_count = MAX(times->layer_count, (size_t)layer + 1);
    times->layer_ns[layer] = add_clamped(times->layer_ns[layer], ns);
    row->layer_ns[layer] = add_clamped(row->layer_ns[layer], ns);
}

static int longest_first(const void *a, const void *b)
{
    const struct category_row *const left = a, *const right = b;
    if (left->times.total == right->times.total)
        return text_compare(left->name, right->name);
    return left->times.total > right->times.total ? -1 : 1;
}

static void finish(void *state, struct report_details *details)
{
    (void)state;
    struct category_times *const times = &details->categories;
    qsort(times->rows, times->count, sizeof *times->rows, longest_first);
}

const struct detail_reducer category_reducer = {.add = {[KIND_TASK] = add_task}, .finish = finish};
