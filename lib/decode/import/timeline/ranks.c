/*
 * Which processes of a timeline belong to one rank. Devices, streams and connections are numbered
 * within a rank, so each rank becomes a capture. Processes are grouped by the rank in their names,
 * or else by the host pid inside their pids, or else by their order in the file.
 */
#include <ctype.h>
#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/timeline/readings/kineto.h"
#include "decode/import/timeline/store.h"

#define HARDWARE "Ascend Hardware"
#define HOST_CALLS "CANN"

enum { RANKS_MAX = 4096, DIGITS_MAX = 9 };

/* A process, and what it shares with the others of its rank. */
struct member {
    struct timeline_process *process;
    int64_t stated, found;
    int64_t pid; /* as it was before a merge */
};

static bool is_packed(const struct member *member)
{
    return member->pid > 1 << 10 && (member->pid >> 5 & 31) == member->process->order;
}

/* Older labels do not have the device, but a pid that packs the process's order also packs that. */
static int64_t device_of(const struct member *member)
{
    const struct timeline_process *const process = member->process;
    const bool is_npu = process->label ? strstr(process->label->bytes, "NPU") != NULL
                                       : text_is(process->name, "Ascend Hardware");
    if (!is_npu)
        return ABSENT;
    return or_else(number_after_word(process->label, "NPU "),
                   is_packed(member) ? member->pid & 31 : 0);
}

/* Every rank has these, and has them once for each device. */
static bool is_main_name(const struct text *name)
{
    return text_is(name, HARDWARE) || text_is(name, HOST_CALLS);
}

/* Each DPU has a process that is named like the host's. */
static bool is_of_dpu(const struct timeline_process *process)
{
    return process->label && strstr(process->label->bytes, "DPU");
}

/* A number in a text, and the text without it. */
struct tag {
    int64_t number;
    const struct text *rest;
};

static struct tag cut_tag(const struct text *text, const char *start, const char *digits)
{
    static const char punctuation[] = " _-:|/[]()";
    struct tag tag = {ABSENT, NULL};
    const size_t size = strspn(digits, "0123456789");
    if (!size || size > DIGITS_MAX)
        return tag;
    parse_decimal(digits, size, 0, &tag.number, NULL);
    const char *const after = digits + size + strspn(digits + size, punctuation);
    while (start > text->bytes && strchr(punctuation, start[-1]))
        start--;
    if (start > text->bytes || *after)
        tag.rest = text_format("%.*s%s%s", (int)(start - text->bytes), text->bytes,
                               start > text->bytes && *after ? " " : "", after);
    return tag;
}

/* As in "rank 3 NPU 0", "[Rank3] CANN" and "CANN (rank_3)". */
static struct tag find_tag(const struct text *text, const char *word)
{
    const char *const at = text ? strcasestr(text->bytes, word) : NULL;
    if (!at || (at > text->bytes && isalpha((unsigned char)at[-1])))
        return (struct tag){ABSENT, NULL};
    return cut_tag(text, at, at + strlen(word) + strspn(at + strlen(word), " _-=:"));
}

/* The vendor's merge tool writes "CANN_3". */
static struct tag find_suffix(const struct text *name)
{
    const char *const at = name ? strrchr(name->bytes, '_') : NULL;
    if (!at || at[1 + strspn(at + 1, "0123456789")])
        return (struct tag){ABSENT, NULL};
    return cut_tag(name, at, at + 1);
}

static struct tag tag_in_name(const struct timeline_process *process)
{
    const struct tag tag = find_tag(process->name, "rank");
    return tag.number != ABSENT ? tag : find_suffix(process->name);
}

/* That tool also appends the digits of the rank to the pid. */
static int64_t pid_without(int64_t pid, int64_t rank)
{
    int64_t unit = 10;
    while (unit <= rank)
        unit *= 10;
    return pid > 0 && pid % unit == rank ? pid / unit : pid;
}

/* Takes the ranks out of names and labels, unless they may be just a part of someone's names. */
static void take_stated_ranks(struct member *members, size_t count)
{
    bool in_names = false, in_labels = false;
    for (size_t i = 0; i < count; i++) {
        const struct timeline_process *const process = members[i].process;
        in_names |= is_main_name(tag_in_name(process).rest);
        in_labels |=
            process->origin_ns != ABSENT ||
            (is_main_name(process->name) && find_tag(process->label, "rank").number != ABSENT);
    }
    for (struct member *member = members; member != members + count; member++) {
        struct timeline_process *const process = member->process;
        const struct tag name = tag_in_name(process), label = find_tag(process->label, "rank"),
                         capture = find_tag(process->label, "capture");
        if (in_names && name.number != ABSENT) {
            member->stated = process->rank = name.number;
            if (find_suffix(process->name).number != ABSENT && !is_packed(member))
                member->pid = pid_without(process->pid, name.number);
            process->name = name.rest;
        } else if (in_labels && label.number != ABSENT) {
            member->stated = process->rank = label.number;
            process->label = label.rest;
        } else if (in_labels && capture.number != ABSENT) { /* prof-tojson's, without a rank */
            member->stated = INT32_MAX + capture.number;
            process->label = capture.rest;
        }
    }
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_rank(const void *a, const void *b)
{
    const struct member *const x = a, *const y = b;
    if (x->process->rank != y->process->rank)
        return compare(x->process->rank, y->process->rank);
    if (x->stated != y->stated)
        return compare(x->stated, y->stated);
    return x->found != y->found ? compare(x->found, y->found)
                                : compare(x->process->first_mention, y->process->first_mention);
}

static bool holds_several_ranks(const struct member *members, size_t count)
{
    struct map seen = {0};
    const struct member *packed = NULL;
    bool several = false;
    for (const struct member *member = members; member != members + count; member++) {
        const struct timeline_process *const process = member->process;
        if (!is_main_name(process->name) || is_of_dpu(process))
            continue;
        several |= map_put(&seen, process->name->hash + (uint64_t)process->device, process) != NULL;
        if (is_packed(member) && packed)
            several |= member->pid >> 10 != packed->pid >> 10;
        else if (is_packed(member))
            packed = member;
    }
    map_free(&seen, NULL);
    return several;
}

/* Counts the members, from the first on, that have the same rank. */
static size_t rank_size(const struct member *members, size_t count)
{
    size_t size = 1;
    while (size < count && members[size].stated == members->stated &&
           members[size].found == members->found)
        size++;
    return size;
}

/* Whether each group that was found is a single rank, with the same processes as the others. */
static bool is_valid_split(struct member *members, size_t count)
{
    unsigned first_sorts = 0;
    qsort(members, count, sizeof *members, by_rank);
    for (size_t at = 0, size; at < count; at += size) {
        size = rank_size(members + at, count - at);
        unsigned sorts = 0;
        for (size_t i = at; i < at + size; i++)
            sorts |= (text_is(members[i].process->name, HARDWARE) ? 1U : 0) |
                     (text_is(members[i].process->name, HOST_CALLS) ? 2U : 0);
        first_sorts = at ? first_sorts : sorts;
        if (sorts != first_sorts || holds_several_ranks(members + at, size))
            return false;
    }
    return true;
}

/* CANN's processes have the host's pid in their high bits, and PyTorch's has it as it is. */
static bool split_by_pid(struct member *members, size_t count)
{
    struct map hosts = {0};
    bool is_known = true;
    for (size_t i = 0; i < count; i++) {
        if (is_main_name(members[i].process->name) && is_packed(&members[i]))
            map_put(&hosts, (uint64_t)(members[i].pid >> 10), members);
    }
    for (struct member *member = members; member != members + count; member++) {
        member->found = map_get(&hosts, (uint64_t)member->pid) ? member->pid : member->pid >> 10;
        is_known &= map_get(&hosts, (uint64_t)member->found) != NULL;
    }
    map_free(&hosts, NULL);
    return is_known && is_valid_split(members, count);
}

/* Files that were joined follow one another, and the next starts where a name comes again. */
static bool split_by_order(struct member *members, size_t count)
{
    struct map names = {0};
    int64_t found = 0, last_position = ABSENT, earlier_position = ABSENT;
    bool is_in_order = true;
    for (size_t i = 0; i < count; i++)
        members[i].found = 0;
    qsort(members, count, sizeof *members, by_rank);
    for (struct member *member = members; member != members + count; member++) {
        const struct timeline_process *const process = member->process;
        const bool is_named = process->name && !is_of_dpu(process);
        if (is_named && map_get(&names, process->name->hash)) {
            map_free(&names, NULL);
            earlier_position = last_position;
            found++;
        }
        if (is_named)
            map_put(&names, process->name->hash, process);
        member->found = found;
        is_in_order &=
            process->first_position == ABSENT || process->first_position > earlier_position;
        last_position = MAX(last_position, process->last_position);
    }
    map_free(&names, NULL);
    return is_in_order && is_valid_split(members, count);
}

static void split(struct timeline_import *import, struct member *members, size_t count)
{
    qsort(members, count, sizeof *members, by_rank);
    for (size_t at = 0, size; at < count; at += size) {
        size = rank_size(members + at, count - at);
        if (holds_several_ranks(members + at, size) && !split_by_pid(members + at, size) &&
            !split_by_order(members + at, size))
            import->problem =
                TEXT("holds several ranks, and does not show which processes belong together; read "
                     "the timeline of each rank by itself, or put \"rank N\" in the process names");
    }
    for (size_t i = 0; i < count; i++) {
        const struct timeline_process *const process = members[i].process;
        if (is_main_name(process->name) && process->repeated_spans > process->spans / 4)
            import->problem =
                text_format("has the process '%s' more than once, with the same pid and in the "
                            "same time range, so its ranks cannot be separated; read the timeline "
                            "of each rank by itself, or give each its own pids",
                            process->name->bytes);
    }
}

static void make_ranks(struct timeline_import *import, const struct member *members, size_t count)
{
    for (size_t at = 0, size; at < count; at += size) {
        size = rank_size(members + at, count - at);
        bool has_npu = false;
        struct timeline_rank rank = {members[at].process->rank, ABSENT, NO_TIMES, false, false};
        for (size_t i = at; i < at + size; i++) {
            struct timeline_process *const process = members[i].process;
            process->rank_index = import->rank_count;
            rank.origin_ns = or_else(rank.origin_ns, process->origin_ns);
            rank.has_steps |= process->has_steps;
            rank.has_gpu |= process->gpu != ABSENT;
            has_npu |= process->has_npu_tasks;
        }
        /* The streams and correlations of ranks that share a file cannot be told apart. */
        rank.has_gpu &= !has_npu && !import->states_several_ranks;
        for (size_t i = at; i < at + size && rank.has_gpu; i++)
            members[i].process->reading = &kineto_reading;
        *APPEND(import->ranks, import->rank_count) = rank;
    }
    if (import->rank_count > RANKS_MAX)
        import->problem = text_format("is over the limit of %d ranks", RANKS_MAX);
}

/* Where ranks are stated, a process without one that ran nothing on an NPU goes with the first. */
static void assign_unranked(struct member *members, size_t count)
{
    qsort(members, count, sizeof *members, by_rank);
    const struct member *first = NULL;
    for (const struct member *member = members; member != members + count; member++) {
        if (member->stated == ABSENT &&
            (is_main_name(member->process->name) || member->process->origin_ns != ABSENT))
            return;
        first = first || member->stated == ABSENT ? first : member;
    }
    for (size_t i = 0; first && i < count; i++) {
        if (members[i].stated == ABSENT) {
            members[i].stated = first->stated;
            members[i].process->rank = first->process->rank;
        }
    }
}

void ranks_find(struct timeline_import *import)
{
    struct member *const members = xcalloc(import->processes.count + 1, sizeof *members);
    size_t count = 0;
    struct timeline_process *process;
    MAP_EACH (process, &import->processes)
        members[count++] = (struct member){process, ABSENT, 0, process->pid};
    take_stated_ranks(members, count);
    for (size_t i = 0; i < count; i++) {
        members[i].process->device = device_of(&members[i]);
        members[i].process->reading = reading_for(members[i].process->name);
    }
    struct timeline_thread *thread;
    MAP_EACH (thread, &import->threads) {
        if (thread->process->device != ABSENT && text_starts_with(thread->name, "Stream "))
            thread->stream = number_after_word(thread->name, "Stream ");
    }
    assign_unranked(members, count);
    split(import, members, count);
    make_ranks(import, members, count);
    free(members);
}
