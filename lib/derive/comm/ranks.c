#include "derive/comm/ranks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "derive/comm/collectives.h"
#include "model/rank_list.h"

enum { CAPTURES_MAX = 1 << 17 };

struct held_record {
    const struct held_capture *capture;
    struct wide_record record;
};

static int compare_captures(const struct held_capture *a, const struct held_capture *b)
{
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->origin_ns != b->origin_ns)
        return a->origin_ns < b->origin_ns ? -1 : 1;
    const int by_name = text_compare(a->record->name, b->record->name);
    return by_name ? by_name : text_compare(a->record->host, b->record->host);
}

static int by_capture(const void *a, const void *b, void *context)
{
    (void)context;
    const struct held_capture *const left = *(const struct held_capture *const *)a;
    const struct held_capture *const right = *(const struct held_capture *const *)b;
    return left == right ? 0 : compare_captures(left, right);
}

static int by_rank(const void *a, const void *b)
{
    return by_capture(a, b, NULL);
}

static void count_step(void *capture, const struct iteration *step)
{
    (void)step;
    ((struct held_capture *)capture)->iterations++;
}

void ranks_enter(struct ranks *ranks, const struct capture_context *context)
{
    const struct capture *const record = context->capture;
    counted_steps_finish(&ranks->steps);
    ranks->current = NULL;
    if (capture_is_cluster(context) && capture_has_stage(context, "prof-comm"))
        return;
    if (record->name && map_put(&ranks->seen, capture_identity(context), ranks)) {
        diag_note("%s: was given more than once, and is counted once", record->name->bytes);
        return;
    }
    if (ranks->count == CAPTURES_MAX)
        fatal("the input is over the limit of %d captures", CAPTURES_MAX);
    ranks->current = *APPEND(ranks->captures, ranks->count) = xmalloc(sizeof *ranks->current);
    *ranks->current = (struct held_capture){.record = xmemdup(record, record_size(&record->head)),
                                            .origin_ns = context->origin_ns,
                                            .rank = capture_rank(context)};
    ranks->steps = (struct counted_steps){.take = count_step, .context = ranks->current};
    ranks->records.compare = by_capture;
    ranks_add(ranks, &record->head);
    for (size_t i = 0; i < context->device_count; i++)
        ranks_add(ranks, &context->devices[i]->head);
    for (size_t i = 0; i < context->metric_count; i++)
        ranks_add(ranks, &context->metrics[i]->head);
    for (size_t i = 0; i < context->group_count; i++)
        ranks_add(ranks, &context->groups[i]->head);
}

void ranks_add(struct ranks *ranks, const struct record *record)
{
    static struct held_record held;
    struct held_capture *const capture = ranks->current;
    if (!capture)
        return;
    held.capture = capture;
    record_copy(&held.record, record);
    sorter_push(&ranks->records, capture->rank, &held,
                offsetof(struct held_record, record) + record_size(record));
    if (record->kind == KIND_ITERATION)
        counted_steps_add(&ranks->steps, as_iteration(record));
    if (record->kind == KIND_COMM_TIME && text_is(as_comm_time(record)->scope, "op")) {
        capture->group_size = MAX(capture->group_size, as_comm_time(record)->ranks);
        collectives_add(&ranks->occurrences, capture, as_comm_time(record));
    }
}

/* Returns the names of the hosts, to free(). */
static const struct text **put_in_order(struct ranks *ranks, size_t *host_count)
{
    const struct text **hosts = NULL;
    struct map firsts = {0};
    qsort((void *)ranks->captures, ranks->count, sizeof(void *), by_rank);
    for (size_t i = 0; i < ranks->count; i++) {
        struct held_capture *const capture = ranks->captures[i];
        const struct text *const host = capture->record->host;
        const struct held_capture *const first = map_get(&firsts, host ? host->hash : 0);
        capture->is_repeat = i && capture->record->rank != ABSENT &&
                             capture->record->rank == ranks->captures[i - 1]->record->rank;
        capture->host = first ? first->host : *host_count;
        if (!first) {
            map_put(&firsts, host ? host->hash : 0, capture);
            *APPEND(hosts, *host_count) = host;
        }
    }
    map_free(&firsts, NULL);
    return hosts;
}

static void report(const struct comm_output *comm_output, const char *code,
                   struct rank_list *listing, const char *what)
{
    if (listing->count)
        comm_output_note(comm_output, code, listing->count, "rank%s %s: %s",
                         listing->count > 1 ? "s" : "", buffer_string(&listing->text), what);
    buffer_free(&listing->text);
}

static void check_ranks(const struct ranks *ranks, const struct comm_output *comm_output)
{
    struct rank_list missing = {0}, repeated = {0}, uneven = {0}, apart = {0};
    const struct held_capture *first = NULL; /* the lowest rank that is on the wall clock */
    int64_t next = 0, size = 0, iterations = 0;
    for (size_t i = 0; i < ranks->count; i++)
        iterations = MAX(iterations, ranks->captures[i]->iterations);
    for (size_t i = 0; i < ranks->count; i++) {
        const struct held_capture *const capture = ranks->captures[i];
        const int64_t rank = capture->record->rank;
        if (rank < 0)
            continue;
        const bool is_placed = capture_is_dated(capture->record);
        first = first || !is_placed ? first : capture;
        const int64_t distance_ns =
            is_placed ? subtract_clamped(capture->origin_ns, first->origin_ns) : 0;
        if (rank > next)
            rank_list_add(&missing, next, rank - 1);
        if (capture->is_repeat)
            rank_list_add(&repeated, rank, rank);
        else if (distance_ns > OTHER_JOB_NS || distance_ns < -OTHER_JOB_NS)
            rank_list_add(&apart, rank, rank);
        else if (capture->iterations < iterations)
            rank_list_add(&uneven, rank, rank);
        next = add_clamped(rank, 1);
        size = MAX(size, MAX(capture->group_size, capture->record->world_size));
    }
    if (next && size > next)
        rank_list_add(&missing, next, size - 1);
    report(comm_output, "missing_rank", &missing, "no capture");
    report(
        comm_output, "repeated_rank", &repeated,
        "more than one capture, possibly from two jobs; the earliest is compared with the others");
    report(comm_output, "other_job", &apart,
           "captured more than ten minutes apart from the lowest rank, possibly in another job");
    report(comm_output, "uneven_iterations", &uneven, "fewer iterations than other ranks");
}

static void write_captures(struct ranks *ranks, struct writer *writer,
                           const struct clock_offset *offsets)
{
    static struct wide_record aligned;
    for (const struct held_record *held; (held = sorter_peek(&ranks->records, NULL)) && !failed();
         sorter_pop(&ranks->records)) {
        const struct record *const record = &held->record.head;
        if (record->kind == KIND_WATERMARK) {
            writer_watermark(writer, as_watermark(record)->time_ns);
        } else if (record->kind == KIND_CAPTURE && offsets) {
            struct capture *const capture = record_copy(&aligned, record);
            capture->offset_ns = offsets[held->capture->host].offset_ns;
            writer_put(writer, &capture->head);
        } else {
            writer_put(writer, record);
        }
    }
}

static void put_to_writer(void *writer, const struct record *record)
{
    writer_put(writer, record);
}

static void report_offset(const struct comm_output *comm_output, const struct clock_offset *offset)
{
    const char *const host = text_or(offset->host, "a host without a name");
    const char *const reference = text_or(offset->reference, "the first host");
    comm_output_put(comm_output, &offset->head);
    if (offset->offset_ns == ABSENT)
        comm_output_note(comm_output, "not_aligned", 1,
                         "%s shares no collective with %s, so its clock is not aligned", host,
                         reference);
    else if (offset->collectives != ABSENT)
        diag_note("%s: moved by %+.3f us onto the clock of %s, based on %" PRId64 " collective(s)",
                  host, (double)offset->offset_ns / 1e3, reference, offset->collectives);
}

static void write_all(struct ranks *ranks, struct writer *writer, bool align)
{
    counted_steps_finish(&ranks->steps);
    struct capture cluster = capture_blank;
    cluster.name = TEXT("cluster");
    const struct comm_output comm_output = {&(struct capture_context){.capture = &cluster},
                                            put_to_writer, writer};
    struct sorter collectives = {0};
    struct host_clocks clocks = {0};
    size_t host_count = 0;
    const struct text **const hosts = put_in_order(ranks, &host_count);
    collectives_match(&ranks->occurrences, &collectives, align ? &clocks : NULL);
    struct clock_offset *const offsets =
        align ? host_clocks_solve(&clocks, hosts, host_count) : NULL;

    write_captures(ranks, writer, offsets);
    writer_put(writer, &cluster.head);
    check_ranks(ranks, &comm_output);
    for (size_t i = 0; offsets && i < host_count; i++)
        report_offset(&comm_output, &offsets[i]);
    for (const struct record *one; (one = sorter_peek(&collectives, NULL));
         sorter_pop(&collectives))
        writer_put(writer, one);
    sorter_free(&collectives);
    free(offsets);
    free((void *)hosts);
}

void ranks_finish(struct ranks *ranks, struct writer *writer, bool align)
{
    if (ranks->count && !failed())
        write_all(ranks, writer, align);
    for (size_t i = 0; i < ranks->count; i++) {
        free(ranks->captures[i]->record);
        free(ranks->captures[i]);
    }
    free((void *)ranks->captures);
    map_free(&ranks->seen, NULL);
    sorter_free(&ranks->records);
    sorter_free(&ranks->occurrences);
}
