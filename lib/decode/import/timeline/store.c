#include "decode/import/timeline/store.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/tables/side_tables.h"
#include "decode/import/timeline/readings/kineto.h"

enum { THREADS_MAX = 1 << 16, LISTS_MAX = 1 << 16, SORT_BUDGET = 6 << 20 };

/* A time that was lost is 0, or what a small offset has made of it. */
#define NEAR_ZERO_NS NS_PER_S
#define DAY_NS (86400 * NS_PER_S)

/* Of two spans that start together, the one around the other comes first. */
static int longer_first(const void *a, const void *b, void *context)
{
    (void)context;
    const struct packed_event *const first = a, *const second = b;
    return (first->duration_ns < second->duration_ns) - (first->duration_ns > second->duration_ns);
}

struct timeline_import *timeline_import_new(struct decoder *decoder)
{
    struct timeline_import import = {.decoder = decoder,
                                     .stated_rank = ABSENT,
                                     .world_size = ABSENT,
                                     .events = {.compare = longer_first, .budget = SORT_BUDGET}};
    timeline_begin_list(&import, 0);
    return xmemdup(&import, sizeof import);
}

void timeline_set_base(struct timeline_import *import, int64_t base_ns)
{
    import->lists[import->list_count - 1].base_ns = base_ns;
}

void timeline_state_rank(struct timeline_import *import, int64_t rank)
{
    import->states_several_ranks |= or_else(import->stated_rank, rank) != rank;
    import->stated_rank = rank;
}

void timeline_begin_list(struct timeline_import *import, int64_t base_ns)
{
    if (!import->list_count || import->lists[import->list_count - 1].times.first_ns != ABSENT)
        *APPEND(import->lists, import->list_count) =
            (struct event_list){.times = NO_TIMES, .other_times = NO_TIMES};
    if (import->list_count > LISTS_MAX)
        fail("%s: is over the limit of %d lists of events",
             text_or(import->decoder->capture.name, "input"), LISTS_MAX);
    timeline_set_base(import, base_ns);
}

static uint64_t key_of(struct owner owner)
{
    return owner.name ? owner.name->hash : hash_word((uint64_t)owner.number);
}

static struct timeline_thread *thread_of(struct timeline_import *import,
                                         const struct parsed_event *event)
{
    const uint64_t process_key = key_of(event->process);
    const uint64_t key = hash_word(process_key) + key_of(event->thread);
    struct timeline_thread *thread = map_get(&import->threads, key);
    if (thread)
        return thread;
    thread = map_obtain(&import->threads, key, sizeof *thread);
    if (import->threads.count > THREADS_MAX)
        fail("%s: is over the limit of %d threads", text_or(import->decoder->capture.name, "input"),
             THREADS_MAX);
    struct timeline_process *process = map_get(&import->processes, process_key);
    if (!process) {
        process = map_obtain(&import->processes, process_key, sizeof *process);
        *process = (struct timeline_process){event->process.number,
                                             ABSENT,
                                             ABSENT,
                                             ABSENT,
                                             .name = event->process.name,
                                             .gpu = ABSENT,
                                             .rank = ABSENT,
                                             .first_mention = import->position,
                                             .first_position = ABSENT,
                                             .last_position = ABSENT};
    }
    *thread = (struct timeline_thread){.process = process,
                                       .tid = event->thread.number,
                                       .order = ABSENT,
                                       .stream = ABSENT,
                                       .name = event->thread.name};
    thread->times = thread->earlier_times = NO_TIMES;
    return thread;
}

#define ARGUMENT(event, key) find_field(event, EVENT_ARGUMENT_SLOT(key))

/* The first value that has that slot, or the slot of a namesake. */
static inline struct value find_field(const struct parsed_event *event, uint32_t first_slot)
{
    const struct field *const fields = event_kind()->fields;
    for (uint32_t i = 0; first_slot != NO_SLOT && i < event->count; i++) {
        for (uint32_t slot = first_slot; slot != NO_SLOT; slot = fields[slot].namesake) {
            if (event->slots[i] == slot)
                return (struct value){fields[slot].type, event->values[i]};
        }
    }
    return (struct value){0};
}

static void name_process(const struct timeline_import *import, struct timeline_process *process,
                         const struct text *name)
{
    process->name = name;
    process->renamings += process->named_in_file == import->file_count;
    process->named_in_file = import->file_count;
}

static void learn_metadata(struct timeline_import *import, struct timeline_thread *thread,
                           const struct parsed_event *event)
{
    const struct text *const name = string_in(ARGUMENT(event, "name"));
    /* prof-tojson --rank-names writes this beside the longer name. */
    const struct text *const plain_name = string_in(ARGUMENT(event, "plain_name"));
    const int64_t order = integer_in(ARGUMENT(event, "sort_index"));
    struct timeline_process *const process = thread->process;
    if (text_is(event->name, "process_name") && name)
        name_process(import, process, plain_name ? plain_name : name);
    else if (text_is(event->name, "process_labels"))
        process->label = string_in(ARGUMENT(event, "labels"));
    else if (text_is(event->name, "process_sort_index"))
        process->order = order;
    else if (text_is(event->name, "thread_name") && name)
        thread->name = name;
    else if (text_is(event->name, "thread_sort_index"))
        thread->order = order;
    if (process->origin_ns == ABSENT) /* as prof-tojson states it */
        process->origin_ns = integer_in(ARGUMENT(event, "origin_ns"));
}

/* A process that is named again, and then covers the same time again, is two with one pid. */
static void count_span(struct timeline_thread *thread, int64_t time_ns)
{
    struct timeline_process *const process = thread->process;
    if (thread->renamings != process->renamings)
        thread->earlier_times = thread->times;
    thread->renamings = process->renamings;
    event_times_add(&thread->times, time_ns);
    process->spans++;
    process->repeated_spans +=
        time_ns >= thread->earlier_times.first_ns && time_ns <= thread->earlier_times.last_ns;
}

static const struct text *category_of(const struct parsed_event *event)
{
    for (uint32_t i = 0; i < event->count; i++) {
        if (event->slots[i] == EVENT_SLOT(category))
            return event->values[i].text;
    }
    return NULL;
}

/* What the event says that a table beside the timeline may say too. */
static uint32_t side_facts_of(const struct parsed_event *event)
{
    if (text_is(event->phase, "C") && text_starts_with(event->name, "Module/"))
        return SIDE_MODULE_MEMORY;
    if (text_is(event->phase, "C"))
        return text_starts_with(event->name, "APP/") || text_starts_with(event->name, "Device/")
                   ? SIDE_MEMORY
                   : 0;
    if (!text_is(event->phase, "X") && !text_is(event->phase, "B"))
        return 0;
    if (text_starts_with(event->name, "Iteration "))
        return SIDE_STEPS;
    return ARGUMENT(event, "event_type").type ? SIDE_RANGES : 0;
}

static void count_time(struct event_list *list, int64_t time_ns)
{
    event_times_add(&list->times, time_ns);
    if (time_ns < NEAR_ZERO_NS) {
        list->near_zero_count++;
    } else {
        list->other_count++;
        event_times_add(&list->other_times, time_ns);
    }
}

void timeline_store(struct timeline_import *import, const struct parsed_event *event)
{
    struct timeline_thread *const thread = thread_of(import, event);
    struct timeline_process *const process = thread->process;
    const uint32_t list = (uint32_t)import->list_count - 1;
    const int letter = event->phase->size == 1 ? (unsigned char)event->phase->bytes[0] : 0;
    const int64_t time_ns = letter == 'M' ? ABSENT : event->time_ns;
    import->position++;
    if (letter == 'M')
        learn_metadata(import, thread, event);
    if (time_ns != ABSENT) {
        count_time(&import->lists[list], time_ns);
        process->first_position = or_else(process->first_position, import->position);
        process->last_position = import->position;
    }
    if (time_ns != ABSENT && (letter == 'X' || letter == 'B')) {
        count_span(thread, time_ns);
        if (is_gpu_work(category_of(event))) {
            import->gpu_spans++;
            process->gpu = gpu_number(ARGUMENT(event, "device"), process->pid);
        } else if (!process->has_npu_tasks) {
            process->has_npu_tasks = ARGUMENT(event, "Task Type").type != 0;
        }
    }
    import->side_facts |= side_facts_of(event);
    process->has_steps |= text_starts_with(event->name, TORCH_STEP_PREFIX);
    union packed_room room;
    room.event = (struct packed_event){
        thread, time_ns, event->duration_ns, event->name, event->phase, event->count, list};
    packed_fill(&room, event->values, event->slots);
    const size_t size = packed_size(&room.event);
    if (time_ns != ABSENT && (letter == 'B' || letter == 'E')) {
        pairs_watch(thread, letter == 'B', time_ns);
        memcpy(spool_push(&import->edges, size), &room, size);
    } else {
        sorter_push(&import->events, time_ns, &room, size);
    }
}

/* Some writers state a base, and yet write times since 1970. */
static int64_t base_of(const struct event_list *list)
{
    return list->times.last_ns >= YEAR_2001_NS ? 0 : list->base_ns;
}

/* Whether the times near zero are a few among times of the wall clock. */
static bool has_lost_times(const struct event_list *list)
{
    const int64_t first_ns = list->other_times.first_ns;
    return list->near_zero_count && list->near_zero_count <= list->other_count &&
           first_ns > DAY_NS && add_clamped(first_ns, base_of(list)) >= YEAR_2001_NS;
}

static int by_time(const void *a, const void *b, void *context)
{
    const struct packed_event *const first = a, *const second = b;
    if (first->time_ns != second->time_ns)
        return first->time_ns < second->time_ns ? -1 : 1;
    return longer_first(a, b, context);
}

/* Sorts the events again: by rank, with their bases added, and without those of lost times. */
static void regroup(struct timeline_import *import)
{
    struct sorter grouped = {.compare = by_time, .budget = SORT_BUDGET};
    for (struct packed_event *event; !failed() && (event = sorter_peek(&import->events, NULL));
         sorter_pop(&import->events)) {
        const struct event_list *const list = &import->lists[event->list];
        const size_t rank = event->thread->process->rank_index;
        union packed_room room;
        memcpy(&room, event, packed_size(event));
        if (event->time_ns != ABSENT && event->time_ns < NEAR_ZERO_NS && has_lost_times(list)) {
            decoder_damage(import->decoder, "bad_time",
                           IN_FILE(text_or(import->decoder->capture.name, "input")),
                           "the event '%.200s' has a time near 0, while the others have wall-clock "
                           "times; it was skipped",
                           text_or(text_reload(event->name), ""));
            continue;
        }
        if (event->time_ns != ABSENT)
            room.event.time_ns = add_clamped(event->time_ns, base_of(list));
        event_times_add(&import->ranks[rank].times, room.event.time_ns);
        sorter_push(&grouped, (int64_t)rank, &room, packed_size(event));
    }
    sorter_free(&import->events);
    import->events = grouped;
}

void timeline_settle(struct timeline_import *import)
{
    if (import->is_settled)
        return;
    import->is_settled = true;
    pairs_join(import);
    ranks_find(import);
    if (import->problem)
        return;
    const int64_t base_ns = base_of(&import->lists[0]);
    struct event_times times = NO_TIMES;
    bool is_plain = import->rank_count == 1;
    for (const struct event_list *list = import->lists; list != import->lists + import->list_count;
         list++) {
        if (list->times.first_ns == ABSENT)
            continue;
        is_plain &= base_of(list) == base_ns && !has_lost_times(list);
        event_times_add(&times, add_clamped(list->times.first_ns, base_ns));
        event_times_add(&times, add_clamped(list->times.last_ns, base_ns));
    }
    if (is_plain) {
        import->base_ns = base_ns;
        import->ranks[0].times = times;
    } else {
        regroup(import);
    }
}
