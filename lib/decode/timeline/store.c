#include "decode/timeline/store.h"

#include <inttypes.h>

#include "base/memory.h"
#include "decode/timeline/readings.h"
#include "stream/scene.h"

enum { THREADS_MAX = 1 << 16, SORT_BUDGET = 6 << 20, RELEASE_EVENTS = 8192 };

#define YEAR_2001_NS (INT64_C(1000000000) * NS_PER_S)

struct process {
    int64_t pid, order, device;
    const struct text *name, *label;
    const struct reading *reading;
};

struct thread {
    struct process *process;
    int64_t tid, order, stream;
    const struct text *name;
};

/* `count` values follow, and then their slots. */
struct packed_event {
    const struct thread *thread;
    int64_t duration_ns;
    const struct text *name, *phase;
    size_t count;
    union slot values[];
};

/* Of two slices that start together, the one around the other comes first. */
static int longer_first(const void *a, const void *b, void *context)
{
    (void)context;
    const struct packed_event *const first = a, *const second = b;
    return (first->duration_ns < second->duration_ns) - (first->duration_ns > second->duration_ns);
}

struct timeline_import *timeline_import_new(struct decoder *decoder)
{
    const struct timeline_import import = {
        .decoder = decoder,
        .events = {.compare = longer_first, .budget = SORT_BUDGET},
        .first_ns = ABSENT,
        .last_ns = ABSENT,
        .stated_origin_ns = ABSENT};
    return xmemdup(&import, sizeof import);
}

static uint64_t key_of(struct owner owner)
{
    return owner.name ? owner.name->hash : hash_word((uint64_t)owner.number);
}

static struct thread *thread_of(struct timeline_import *import, const struct parsed_event *event)
{
    const uint64_t process_key = key_of(event->process);
    const uint64_t key = hash_word(process_key) + key_of(event->thread);
    struct thread *const thread = map_obtain(&import->threads, key, sizeof *thread);
    if (thread->process)
        return thread;
    if (import->threads.count > THREADS_MAX)
        fail("%s: is over the limit of %d threads", text_or(import->decoder->capture.name, "input"),
             THREADS_MAX);
    struct process *process = map_get(&import->processes, process_key);
    if (!process) {
        process = map_obtain(&import->processes, process_key, sizeof *process);
        *process =
            (struct process){event->process.number, ABSENT, ABSENT, .name = event->process.name};
    }
    *thread = (struct thread){process, event->thread.number, ABSENT, ABSENT, event->thread.name};
    return thread;
}

static struct value argument(const struct parsed_event *event, const char *field)
{
    const struct field *const fields = kind_get(KIND_EVENT)->fields;
    for (uint32_t i = 0; i < event->count; i++) {
        if (text_is(fields[event->slots[i]].name, field))
            return (struct value){fields[event->slots[i]].type, event->values[i]};
    }
    return (struct value){0};
}

static void learn_metadata(struct timeline_import *import, struct thread *thread,
                           const struct parsed_event *event)
{
    const struct text *const name = string_in(argument(event, "args.name"));
    const int64_t order = integer_in(argument(event, "args.sort_index"));
    struct process *const process = thread->process;
    if (text_is(event->name, "process_name") && name)
        process->name = name;
    else if (text_is(event->name, "process_labels"))
        process->label = string_in(argument(event, "args.labels"));
    else if (text_is(event->name, "process_sort_index"))
        process->order = order;
    else if (text_is(event->name, "thread_name") && name)
        thread->name = name;
    else if (text_is(event->name, "thread_sort_index"))
        thread->order = order;
    if (import->stated_origin_ns == ABSENT) /* as prof-tojson states it */
        import->stated_origin_ns = integer_in(argument(event, "args.origin_ns"));
}

void timeline_store(struct timeline_import *import, const struct parsed_event *event)
{
    struct thread *const thread = thread_of(import, event);
    int64_t time_ns = event->time_ns;
    if (text_is(event->phase, "M")) {
        learn_metadata(import, thread, event);
        time_ns = ABSENT;
    }
    if (time_ns != ABSENT)
        import->first_ns = MIN(or_else(import->first_ns, time_ns), time_ns);
    import->last_ns = MAX(import->last_ns, time_ns);
    import->has_steps |= text_starts_with(event->name, TORCH_STEP_PREFIX);
    union {
        struct packed_event event;
        char bytes[sizeof(struct packed_event) + sizeof event->values + sizeof event->slots];
    } room;
    room.event =
        (struct packed_event){thread, event->duration_ns, event->name, event->phase, event->count};
    char *at = room.bytes + sizeof room.event;
    at = mempcpy(at, event->values, event->count * sizeof *event->values);
    at = mempcpy(at, event->slots, event->count * sizeof *event->slots);
    sorter_push(&import->events, time_ns, &room, (size_t)(at - room.bytes));
}

/* The number after the word, or ABSENT. */
static int64_t number_after(const struct text *text, const char *word)
{
    const char *at = text ? strstr(text->bytes, word) : NULL;
    int64_t number = ABSENT;
    if (at) {
        at += strlen(word);
        parse_decimal(at, strspn(at, "0123456789"), 0, &number, NULL);
    }
    return number;
}

/* Older labels do not have the device, but a pid that packs the process's order also packs that. */
static int64_t device_of(const struct process *process)
{
    const bool is_npu = process->label ? strstr(process->label->bytes, "NPU") != NULL
                                       : text_is(process->name, "Ascend Hardware");
    if (!is_npu)
        return ABSENT;
    const bool is_packed = process->pid > 1 << 10 && (process->pid >> 5 & 31) == process->order;
    return or_else(number_after(process->label, "NPU "), is_packed ? process->pid & 31 : 0);
}

static int by_number(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void learn_owners(struct timeline_import *import, struct event_reader *reader)
{
    struct process *process;
    MAP_EACH (process, &import->processes) {
        process->device = device_of(process);
        process->reading = reading_for(process->name);
        bool is_new = process->device != ABSENT && reader->device_count < SCENE_ITEMS_MAX;
        for (size_t i = 0; is_new && i < reader->device_count; i++)
            is_new = reader->devices[i] != process->device;
        if (is_new)
            *APPEND(reader->devices, reader->device_count) = process->device;
    }
    if (reader->device_count)
        qsort(reader->devices, reader->device_count, sizeof *reader->devices, by_number);
    struct thread *thread;
    MAP_EACH (thread, &import->threads) {
        if (thread->process->device != ABSENT && text_starts_with(thread->name, "Stream "))
            thread->stream = number_after(thread->name, "Stream ");
    }
}

/* Returns the time on the file's clock that becomes 0. */
static int64_t announce(const struct timeline_import *import, const struct event_reader *reader)
{
    struct capture *const capture = &import->decoder->capture;
    const int64_t first_ns = or_else(import->first_ns, 0);
    const int64_t zero_ns = import->stated_origin_ns == ABSENT ? first_ns : 0;
    const int64_t origin_ns = or_else(import->stated_origin_ns, first_ns);
    capture->origin = text_format("%" PRId64, origin_ns);
    capture->clock = origin_ns >= YEAR_2001_NS ? TEXT("wall") : TEXT("device");
    capture->first_ns = subtract_clamped(first_ns, zero_ns);
    writer_put(import->decoder->writer, &capture->head);
    for (size_t i = 0; i < reader->device_count; i++) {
        struct device device = device_blank;
        device.device = reader->devices[i];
        device.has_marks = import->has_steps ? true : ABSENT;
        writer_put(import->decoder->writer, &device.head);
    }
    for (size_t i = 0; import->table && i < import->table->metric_count; i++)
        writer_put(import->decoder->writer, &import->table->metrics[i].head);
    return zero_ns;
}

/* All events get one width, which spares the writer from padding them. */
static struct event *unpack(struct wide_record *wide, const struct packed_event *packed)
{
    const struct kind *const kind = kind_get(KIND_EVENT);
    wide->head = (struct record){KIND_EVENT, kind->field_count};
    memcpy(wide->slots, kind->blank, kind->field_count * sizeof *wide->slots);
    const uint16_t *const slots = (const uint16_t *)(packed->values + packed->count);
    for (size_t i = 0; i < packed->count; i++) {
        wide->slots[slots[i]] = packed->values[i];
        if (type_is_text(kind->fields[slots[i]].type))
            wide->slots[slots[i]].text = text_recall(packed->values[i].text);
    }
    const struct thread *const thread = packed->thread;
    const struct process *const process = thread->process;
    struct event *const event = (struct event *)wide;
    event->duration_ns = packed->duration_ns;
    event->name = text_recall(packed->name);
    event->phase = packed->phase;
    event->process = process->name;
    event->label = process->label;
    event->process_order = process->order;
    event->device = process->device;
    event->pid = process->pid;
    event->lane = thread->name;
    event->lane_order = thread->order;
    event->stream = thread->stream;
    event->tid = thread->tid;
    return event;
}

static void write_events(struct timeline_import *import, struct event_reader *reader)
{
    static struct wide_record wide;
    struct decoder *const decoder = import->decoder;
    const int64_t zero_ns = announce(import, reader), total = (int64_t)import->events.count;
    int64_t time_ns = 0, done = 0;
    reader->links = (struct links){.reader = reader, .table = import->table, .zero_ns = zero_ns};
    if (import->table)
        import->table->device = reader->device_count == 1 ? reader->devices[0] : ABSENT;
    for (const struct packed_event *packed;
         !failed() && (packed = sorter_peek(&import->events, &time_ns));
         sorter_pop(&import->events)) {
        struct event *const event = unpack(&wide, packed);
        event->start_ns = time_ns == ABSENT ? ABSENT : subtract_clamped(time_ns, zero_ns);
        if (++done % RELEASE_EVENTS == 0 && time_ns != ABSENT) {
            reorder_release(decoder->reorder, decoder->writer,
                            links_advance(&reader->links, MIN(event->start_ns, INT64_MAX - 1)));
            if (decoder->options->progress)
                decoder->options->progress(text_or(decoder->capture.name, ""), done, total);
        }
        writer_put(decoder->writer, &event->head);
        if (time_ns != ABSENT && event_phase(event) == 'X')
            packed->thread->process->reading->read(reader, event);
        else if (time_ns != ABSENT && event_phase(event) == 's')
            read_flow_start(reader, event);
    }
    links_advance(&reader->links, INT64_MAX);
    if (reader->links.ops_without_row)
        decoder_note(decoder, "ops_without_row",
                     (struct place){text_or(decoder->capture.source, "the table"), ABSENT,
                                    reader->links.ops_without_row},
                     "lacks %" PRId64
                     " op(s) of the timeline beside it, which so have no type, shapes or metrics",
                     reader->links.ops_without_row);
    decoder_sum_up_notes(decoder);
    reorder_release(decoder->reorder, decoder->writer, INT64_MAX);
}

static void free_import(struct timeline_import *import)
{
    sorter_free(&import->events);
    map_free(&import->processes, free);
    map_free(&import->threads, free);
    free(import);
}

bool timeline_import_join(struct timeline_import *import, struct import *table)
{
    const int64_t first_ns = table->earliest_ns;
    if (import->stated_origin_ns != ABSENT || first_ns > add_clamped(import->last_ns, NS_PER_US) ||
        first_ns < subtract_clamped(import->first_ns, NS_PER_US)) {
        free_import(import);
        return false;
    }
    import->table = table;
    import->first_ns = MIN(import->first_ns, first_ns);
    import->has_steps |= table->has_steps;
    return true;
}

void timeline_import_finish(struct timeline_import *import, const char *path)
{
    struct event_reader reader = {.decoder = import->decoder};
    learn_owners(import, &reader);
    if (!import->events.count)
        decoder_refuse(import->decoder, "%s: holds no trace events", path);
    else if (!failed())
        write_events(import, &reader);
    free(reader.devices);
    map_free(&reader.comm_groups, free);
    free_import(import);
}
