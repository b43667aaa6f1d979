/* Writes the stored events as captures, one for each rank. */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/tables/side_tables.h"
#include "decode/import/timeline/readings/readings.h"
#include "decode/import/timeline/store.h"
#include "model/gpu.h"
#include "stream/capture_context.h"

enum { RELEASE_EVENTS = 8192 };

static int by_number(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void list_devices(struct timeline_import *import, size_t rank, struct event_reader *reader)
{
    struct timeline_process *process;
    MAP_EACH (process, &import->processes) {
        const int64_t device = import->ranks[rank].has_gpu ? process->gpu : process->device;
        bool is_new = process->rank_index == rank && device != ABSENT &&
                      reader->device_count < CAPTURE_CONTEXT_ITEMS_MAX;
        for (size_t i = 0; is_new && i < reader->device_count; i++)
            is_new = reader->devices[i] != device;
        if (is_new)
            *APPEND(reader->devices, reader->device_count) = device;
    }
    if (reader->device_count)
        qsort(reader->devices, reader->device_count, sizeof *reader->devices, by_number);
}

/* Returns the time on the file's clock that becomes 0. */
static int64_t announce(const struct timeline_import *import, const struct timeline_rank *rank,
                        const struct event_reader *reader)
{
    struct capture *const capture = &import->decoder->capture;
    const int64_t first_ns = or_else(rank->times.first_ns, 0);
    const int64_t zero_ns = rank->origin_ns == ABSENT ? first_ns : 0;
    const int64_t origin_ns = or_else(rank->origin_ns, first_ns);
    if (import->rank_count == 1 && !import->states_several_ranks) {
        capture->rank = or_else(import->stated_rank, capture->rank);
        capture->world_size = or_else(import->world_size, capture->world_size);
    }
    if (rank->has_gpu) {
        capture->product = TEXT(GPU_PRODUCT);
        capture->framework = TEXT("torch");
    }
    capture->rank = or_else(rank->rank, capture->rank);
    capture->origin = text_format("%" PRId64, origin_ns);
    capture->clock = origin_ns >= YEAR_2001_NS ? TEXT("wall") : TEXT("device");
    capture->first_ns = subtract_clamped(first_ns, zero_ns);
    decoder_announce(import->decoder);
    for (size_t i = 0; i < reader->device_count; i++) {
        struct device device = device_blank;
        device.device = reader->devices[i];
        decoder_rate_links(import->decoder, &device);
        device.has_marks = rank->has_steps ? true : ABSENT;
        writer_put(import->decoder->writer, &device.head);
    }
    for (size_t i = 0; import->table && i < import->table->metric_count; i++)
        writer_put(import->decoder->writer, &import->table->metrics[i].head);
    return zero_ns;
}

/* All events get the same width, so that the writer need not pad them. */
static struct event *unpack(struct wide_record *wide, const struct packed_event *packed)
{
    const struct kind *const kind = kind_get(KIND_EVENT);
    wide->head = (struct record){KIND_EVENT, kind->field_count};
    memcpy(wide->slots, kind->blank, kind->field_count * sizeof *wide->slots);
    const uint16_t *const slots = packed_slots(packed);
    for (size_t i = 0; i < packed->count; i++) {
        wide->slots[slots[i]] = packed->values[i];
        if (type_is_text(kind->fields[slots[i]].type))
            wide->slots[slots[i]].text = text_reload(packed->values[i].text);
    }
    const struct timeline_thread *const thread = packed->thread;
    const struct timeline_process *const process = thread->process;
    struct event *const event = (struct event *)wide;
    event->duration_ns = packed->duration_ns;
    event->name = text_reload(packed->name);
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

static void write_events(struct timeline_import *import, size_t rank, struct event_reader *reader)
{
    static struct wide_record wide;
    struct decoder *const decoder = import->decoder;
    const int64_t zero_ns = announce(import, &import->ranks[rank], reader),
                  total = (int64_t)import->events.count;
    int64_t done = 0;
    reader->launch_links = (struct launch_links){.reader = reader,
                                                 .table = import->table,
                                                 .zero_ns = zero_ns,
                                                 .is_gpu = import->ranks[rank].has_gpu};
    if (import->table)
        import->table->device = reader->device_count == 1 ? reader->devices[0] : ABSENT;
    for (const struct packed_event *packed;
         !failed() && (packed = sorter_peek(&import->events, NULL)) &&
         packed->thread->process->rank_index == rank;
         sorter_pop(&import->events)) {
        struct event *const event = unpack(&wide, packed);
        const int64_t time_ns =
            packed->time_ns == ABSENT ? ABSENT : add_clamped(packed->time_ns, import->base_ns);
        event->start_ns = time_ns == ABSENT ? ABSENT : subtract_clamped(time_ns, zero_ns);
        if (++done % RELEASE_EVENTS == 0 && time_ns != ABSENT) {
            reorder_release(decoder->reorder, decoder->writer,
                            reader_advance(reader, MIN(event->start_ns, INT64_MAX - 1)));
            if (decoder->options->progress)
                decoder->options->progress(text_or(decoder->capture.name, ""), done, total);
        }
        writer_put(decoder->writer, &event->head);
        if (time_ns != ABSENT)
            reader_add(reader, packed->thread->process->reading, event);
    }
    reader_advance(reader, INT64_MAX);
    if (reader->launch_links.ops_without_row)
        decoder_note(decoder, "ops_without_row",
                     (struct place){text_or(decoder->capture.source, "the table"), ABSENT,
                                    reader->launch_links.ops_without_row},
                     "lacks %" PRId64
                     " op(s) of the timeline beside it; these ops have no type, shapes or metrics",
                     reader->launch_links.ops_without_row);
    if (rank == 0)
        decoder_sum_up_notes(decoder);
    reorder_release(decoder->reorder, decoder->writer, INT64_MAX);
}

static void free_import(struct timeline_import *import)
{
    sorter_free(&import->events);
    map_free(&import->processes, free);
    map_free(&import->threads, free);
    free(import->lists);
    free(import->ranks);
    free(import);
}

bool timeline_import_join(struct timeline_import *import, struct import *table)
{
    const int64_t first_ns = table->earliest_ns;
    timeline_settle(import);
    struct timeline_rank *const rank = import->ranks;
    if (import->problem || import->rank_count != 1 || rank->origin_ns != ABSENT ||
        first_ns > add_clamped(rank->times.last_ns, NS_PER_US) ||
        first_ns < subtract_clamped(rank->times.first_ns, NS_PER_US)) {
        free_import(import);
        return false;
    }
    import->table = table;
    rank->has_steps |= table->has_steps;
    if (!(import->side_facts & SIDE_STEPS))
        table->has_steps = rank->has_steps;
    return true;
}

uint32_t timeline_import_missing_facts(const struct timeline_import *import)
{
    return SIDE_ALL & ~import->side_facts;
}

void timeline_import_take_torch(struct timeline_import *import, struct import *into)
{
    static struct wide_record wide;
    timeline_settle(import);
    for (const struct packed_event *packed;
         !import->problem && (packed = sorter_peek(&import->events, NULL));
         sorter_pop(&import->events)) {
        if (packed->time_ns == ABSENT)
            continue;
        struct event *const event = unpack(&wide, packed);
        union torch_record record;
        event->start_ns = add_clamped(packed->time_ns, import->base_ns);
        if (event_phase(event) == 'X' && torch_record_of(event, &record))
            import_put(into, &record.head);
    }
    free_import(import);
}

static void write_ranks(struct timeline_import *import)
{
    struct decoder *const decoder = import->decoder;
    const struct capture whole = decoder->capture;
    for (size_t i = 0; i < import->rank_count && !failed(); i++) {
        struct event_reader reader = {.decoder = decoder};
        decoder->capture = whole;
        if (import->rank_count > 1) { /* exports make a folder of each name */
            decoder->capture.name = text_format("%s.%zu", text_or(whole.name, "input"), i);
            decoder->capture.rank = ABSENT;
        }
        list_devices(import, i, &reader);
        write_events(import, i, &reader);
        free(reader.devices);
        map_free(&reader.comm_groups, free);
    }
}

static bool reads_gpu_work(const struct timeline_import *import)
{
    for (size_t i = 0; i < import->rank_count; i++) {
        if (import->ranks[i].has_gpu)
            return true;
    }
    return false;
}

void timeline_import_finish(struct timeline_import *import, const char *path)
{
    timeline_settle(import);
    if (import->table)
        event_times_add(&import->ranks->times, import->table->earliest_ns);
    if (import->gpu_spans && !reads_gpu_work(import))
        decoder_note(import->decoder, "gpu_kernels",
                     (struct place){path, ABSENT, import->gpu_spans},
                     "%" PRId64
                     " GPU kernel(s) and copies are read as events, not as tasks, because the file "
                     "joins several traces; give each trace as a file of its own",
                     import->gpu_spans);
    if (import->problem)
        decoder_refuse(import->decoder, "%s: %s", path, import->problem->bytes);
    else if (!import->events.count)
        decoder_refuse(import->decoder, "%s: holds no trace events", path);
    else
        write_ranks(import);
    free_import(import);
}
