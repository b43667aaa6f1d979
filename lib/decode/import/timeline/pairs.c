/*
 * A B event and its E event become one span. They are paired within their thread. File order is
 * used if it is consistent, because only it can order edges with equal times. Otherwise time order
 * is used.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/timeline/store.h"

enum { OPEN_MAX = 1 << 16, NAMES_SEARCHED = 64 };

struct pairing {
    struct timeline_import *import;
    int64_t open_count, ends_without_begin;
};

void pairs_watch(struct timeline_thread *thread, bool is_begin, int64_t time_ns)
{
    thread->has_unordered_edges |= thread->depth > 0 ? time_ns < thread->last_edge_ns : !is_begin;
    thread->depth += is_begin ? 1 : -1;
    thread->last_edge_ns = time_ns;
}

static void keep(struct pairing *pairing, const struct packed_event *event)
{
    sorter_push(&pairing->import->events, event->time_ns, event, packed_size(event));
}

/* The members of two JSON objects in one. */
static const struct text *join_objects(const struct text *a, const struct text *b)
{
    return text_format("%.*s,%s", (int)a->size - 1, a->bytes, b->bytes + 1);
}

/* If both events have an argument, the end's value wins. For any other member, the begin's wins. */
static void put_span(struct pairing *pairing, const struct packed_event *begin,
                     const struct packed_event *end)
{
    const struct field *const fields = kind_get(KIND_EVENT)->fields;
    union slot values[FIELDS_MAX];
    uint16_t slots[FIELDS_MAX];
    uint32_t count = begin->count;
    memcpy(values, begin->values, count * sizeof *values);
    memcpy(slots, packed_slots(begin), count * sizeof *slots);
    for (uint32_t i = 0; i < end->count && count < FIELDS_MAX; i++) {
        const struct field *const field = &fields[packed_slots(end)[i]];
        uint32_t at = 0;
        while (at < count && !text_equal(fields[slots[at]].name, field->name))
            at++;
        if (at == count || text_starts_with(field->name, EVENT_ARGUMENTS ".")) {
            slots[at] = packed_slots(end)[i];
            values[at] = end->values[i];
            count += at == count;
        } else if (text_is(field->name, EVENT_ARGUMENTS)) {
            values[at].text =
                join_objects(text_reload(values[at].text), text_reload(end->values[i].text));
        }
    }
    union packed_room room;
    room.event = *begin;
    room.event.duration_ns = subtract_clamped(end->time_ns, begin->time_ns);
    room.event.name = begin->name ? begin->name : end->name;
    room.event.phase = TEXT("X");
    room.event.count = count;
    packed_fill(&room, values, slots);
    keep(pairing, &room.event);
}

/*
 * The innermost span with the end's name, so that a lost end affects no other; else the innermost.
 */
static size_t find_begin(const struct packed_event *end)
{
    const struct timeline_thread *const thread = end->thread;
    const size_t innermost = thread->open_count - 1;
    for (size_t up = 0; end->name && up <= MIN(innermost, NAMES_SEARCHED); up++) {
        if (text_equal(text_reload(thread->open[innermost - up]->name), text_reload(end->name)))
            return innermost - up;
    }
    return innermost;
}

static void take_edge(struct pairing *pairing, const struct packed_event *edge)
{
    struct timeline_thread *const thread = edge->thread;
    if (text_is(edge->phase, "B")) {
        *APPEND(thread->open, thread->open_count) = xmemdup(edge, packed_size(edge));
        if (++pairing->open_count > OPEN_MAX)
            fail("%s: is over the limit of %d B events that wait for their E events",
                 text_or(pairing->import->decoder->capture.name, "input"), OPEN_MAX);
    } else if (!thread->open_count) {
        pairing->ends_without_begin++;
        keep(pairing, edge);
    } else {
        const size_t at = find_begin(edge);
        put_span(pairing, thread->open[at], edge);
        free(thread->open[at]);
        memmove(&thread->open[at], &thread->open[at + 1],
                (--thread->open_count - at) * sizeof(struct packed_event *));
        pairing->open_count--;
    }
}

static void report_unpaired(struct decoder *decoder, int64_t count, char has, char lacks)
{
    if (count)
        decoder_note(decoder, "unpaired_event",
                     (struct place){text_or(decoder->capture.name, "input"), ABSENT, count},
                     "%" PRId64 " %c event(s) have no %c event; they are kept, without a duration",
                     count, has, lacks);
}

void pairs_join(struct timeline_import *import)
{
    struct pairing pairing = {.import = import};
    struct sorter by_time = {0};
    const struct packed_event *edge;
    for (; !failed() && (edge = spool_peek(&import->edges)); spool_pop(&import->edges)) {
        if (edge->thread->has_unordered_edges)
            sorter_push(&by_time, edge->time_ns, edge, packed_size(edge));
        else
            take_edge(&pairing, edge);
    }
    for (; !failed() && (edge = sorter_peek(&by_time, NULL)); sorter_pop(&by_time))
        take_edge(&pairing, edge);
    spool_free(&import->edges);
    sorter_free(&by_time);
    struct timeline_thread *thread;
    MAP_EACH (thread, &import->threads) {
        for (size_t i = 0; i < thread->open_count; i++) {
            keep(&pairing, thread->open[i]);
            free(thread->open[i]);
        }
        free(thread->open);
    }
    report_unpaired(import->decoder, pairing.open_count, 'B', 'E');
    report_unpaired(import->decoder, pairing.ends_without_begin, 'E', 'B');
}
