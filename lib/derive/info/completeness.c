#include "derive/info/completeness.h"

#include <inttypes.h>

#include "base/memory.h"

enum { LIST_MAX = 200 }; /* bytes of a list of ranks */

static void add_flaw(struct overview *overview, const char *weight, const char *code, int64_t count,
                     const struct text *text)
{
    struct flaw flaw = flaw_blank;
    flaw.code = text_of(code);
    flaw.text = text;
    flaw.count = count;
    flaw.weight = text_of(weight);
    overview_add(overview, &flaw.head);
}

static void add_count(struct overview *overview, const char *weight, const char *code,
                      int64_t count, const char *what)
{
    if (count > 0)
        add_flaw(overview, weight, code, count, text_format("%" PRId64 " %s", count, what));
}

static struct flaw *find_flaw(const struct overview *overview, const char *code)
{
    for (size_t i = 0; i < overview->flaw_count; i++) {
        if (text_is(overview->flaws[i].code, code))
            return &overview->flaws[i];
    }
    return NULL;
}

static const char *path_within(const char *path, const struct text *folder)
{
    const char *const at = folder ? strstr(path, folder->bytes) : NULL;
    const size_t size = at ? strlen(folder->bytes) : 0;
    return at && (at == path || at[-1] == '/') && at[size] == '/' ? at + size + 1 : path;
}

void completeness_take_note(struct overview *overview, const struct note *note)
{
    const char *const code = text_or(note->code, "note");
    struct flaw *const first = find_flaw(overview, code);
    if (first) {
        first->count = add_clamped(first->count, 1);
        if (first->count == 2)
            first->text = text_format("%.8192s (and similar notes)", text_or(first->text, ""));
        return;
    }
    const char *const file = path_within(text_or(note->file, ""), overview->capture.name);
    add_flaw(overview, note->damage == true ? "damage" : "note", code, 1,
             text_format("%.4096s%s%.4096s", file, *file ? ": " : "", text_or(note->text, code)));
}

static void judge_end(struct overview *overview, const struct folder_info *folder, const char *name)
{
    /* A JOB folder may have neither start_info nor end_info. */
    const bool is_in_prof =
        text_is(folder->name, "host") || text_starts_with(folder->name, "device_");
    if (folder->end_us || (!folder->begin_us && !is_in_prof))
        return;
    bool has_ended = false;
    for (size_t i = 0; i < overview->folder_count; i++)
        has_ended |= overview->folders[i].end_us != NULL;
    add_flaw(overview, "incomplete", "missing_end_info", 1,
             text_format("%.255s: has no end_info%s", name,
                         has_ended ? ", so its end time is unknown"
                                   : "; the collection was killed, or is still running"));
}

static void judge_folder(struct overview *overview, const struct folder_info *folder)
{
    const char *const name = text_or(folder->name, "a folder");
    if (folder->resized_files > 0 && !find_flaw(overview, "short_file"))
        add_flaw(overview, "damage", "short_file", folder->resized_files,
                 text_format("%.255s: %" PRId64 " file(s) are shorter than their .done file says",
                             name, folder->resized_files));
    if (folder->unfinished_files > 0)
        add_flaw(overview, "incomplete", "missing_done", folder->unfinished_files,
                 text_format("%.255s: %" PRId64 " of %" PRId64 " data files have no .done file",
                             name, folder->unfinished_files, folder->data_files));
    judge_end(overview, folder, name);
    if (folder->device != ABSENT && !folder->data_bytes)
        add_flaw(overview, "incomplete", "no_device_data", 1,
                 text_format("%.255s: has no data", name));
}

/* Returns whether the folders show that no device has data. */
static bool judge_folders(struct overview *overview)
{
    bool has_host = false, has_device = false;
    for (size_t i = 0; i < overview->folder_count; i++) {
        const struct folder_info folder = overview->folders[i];
        judge_folder(overview, &folder);
        *(folder.device == ABSENT ? &has_host : &has_device) |= folder.data_bytes != 0;
    }
    if (has_device && !has_host && overview->health.tasks && !overview->health.ops)
        add_flaw(overview, "incomplete", "no_host_data", 1,
                 TEXT("the host's data is missing, so no task has a name"));
    return overview->folder_count && !has_device;
}

static void judge_join(struct overview *overview, const struct evidence *evidence)
{
    const struct join *const join = &evidence->join;
    add_count(overview, "note", "starts_without_end", join->starts_without_end,
              "task(s) started and never ended");
    add_count(overview, "note", "ends_without_start", join->ends_without_start,
              "task(s) ended and never started");
    add_count(overview, "note", "launches_never_run", join->launches_never_run,
              "launch(es) never ran");
    add_count(overview, "note", "tasks_without_name", join->tasks_without_launch,
              "task(s) have no name, because the host has no record of them");
    add_count(overview, "note", "counters_without_task", join->counters_without_task,
              "counter record(s) do not match any task");
    add_count(overview, "incomplete", "ops_without_name", evidence->nameless_ops,
              "op(s) have no name; the host's dictionary does not contain their names");
    if (evidence->unlaunched_kernels > overview->health.ops && overview->health.calls)
        add_count(overview, "incomplete", "kernels_without_launch", evidence->unlaunched_kernels,
                  "kernel(s), more than half, are missing from the host's records");
    if (!overview->health.tasks && join->launches_never_run > 0)
        add_flaw(overview, "incomplete", "no_task_log", 1,
                 TEXT("the host launched tasks, but the device's log has none"));
}

static bool has_weight(const struct overview *overview, const char *weight)
{
    for (size_t i = 0; i < overview->flaw_count; i++) {
        if (text_is(overview->flaws[i].weight, weight))
            return true;
    }
    return false;
}

void completeness_check(struct overview *overview, const struct evidence *evidence)
{
    struct health *const health = &overview->health;
    const bool is_refused = find_flaw(overview, "refused");
    const bool lacks_device = judge_folders(overview);
    judge_join(overview, evidence);
    if (lacks_device)
        health->state = TEXT("no_device_data");
    else if (is_refused)
        health->state = TEXT("unreadable");
    else if (has_weight(overview, "damage"))
        health->state = TEXT("damaged");
    else if (has_weight(overview, "incomplete"))
        health->state = TEXT("incomplete");
    if (is_refused)
        health->ops = health->tasks = health->calls = ABSENT;
    health->whole = !health->state;
    if (health->whole)
        health->state =
            health->ops || find_flaw(overview, "gpu_kernels") ? TEXT("whole") : TEXT("no_kernels");
}

void rank_set_add(struct rank_set *call, const struct overview *capture)
{
    int64_t rank = capture->capture.rank;
    for (size_t i = 0; i < capture->folder_count; i++)
        rank = or_else(rank, capture->folders[i].rank);
    if (rank >= 0 && rank < INT32_MAX)
        *APPEND(call->ranks, call->count) = rank;
}

static int compare_ranks(const void *a, const void *b)
{
    return (int)(*(const int64_t *)a - *(const int64_t *)b);
}

struct rank_list {
    struct buffer text;
    int64_t count;
};

static void list_ranks(struct rank_list *list, int64_t first, int64_t last)
{
    if (first > last)
        return;
    list->count += last - first + 1;
    if (list->text.size > LIST_MAX)
        return;
    buffer_format(&list->text, "%s%" PRId64, list->text.size ? "," : "", first);
    if (last > first)
        buffer_format(&list->text, "-%" PRId64, last);
    if (list->text.size > LIST_MAX)
        buffer_add_string(&list->text, ",...");
}

void rank_set_finish(struct rank_set *call, struct overview *job)
{
    struct rank_list missing = {0}, repeated = {0};
    /* One rank alone is what the user asked about, not a job that lost the others. */
    if (call->count > 1) {
        qsort(call->ranks, call->count, sizeof *call->ranks, compare_ranks);
        for (size_t i = 0; i < call->count; i++) {
            const int64_t rank = call->ranks[i], before = i ? call->ranks[i - 1] : -1;
            list_ranks(&missing, before + 1, rank - 1);
            if (rank == before && (i < 2 || call->ranks[i - 2] != rank))
                list_ranks(&repeated, rank, rank);
        }
        list_ranks(&missing, call->ranks[call->count - 1] + 1,
                   MIN(call->largest_group, INT32_MAX) - 1);
    }
    if (missing.count)
        add_flaw(job, "damage", "missing_rank", missing.count,
                 text_format("no capture has rank %s", buffer_string(&missing.text)));
    if (repeated.count)
        add_flaw(job, "note", "repeated_rank", repeated.count,
                 text_format("several captures have rank %s; they may come from different jobs",
                             buffer_string(&repeated.text)));
    buffer_free(&missing.text);
    buffer_free(&repeated.text);
    free(call->ranks);
}
