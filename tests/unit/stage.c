/* The stage loop, and the helpers that keep records in order. */
#include "support/streams.h"
#include "support/unit.h"

#include <inttypes.h>

#include "base/memory.h"
#include "stream/merge.h"
#include "stream/reorder.h"

#define BEGIN "{\"kind\":\"begin\"}\n"
#define ENDING "{\"kind\":\"end\"}\n"
#define CAPTURE(origin) "{\"kind\":\"capture\",\"origin\":\"" #origin "\"}\n"
#define DEVICE "{\"kind\":\"device\",\"device\":0}\n"
#define TASK(start) "{\"kind\":\"task\",\"start_ns\":" #start "}\n"
#define WATERMARK(time) "{\"kind\":\"watermark\",\"time_ns\":" #time "}\n"

static void log_open(void *log, const struct capture_context *context)
{
    buffer_format(log, "(origin=%" PRId64 " devices=%zu", context->origin_ns,
                  context->device_count);
}

static void log_batch(void *log, struct batch *batch)
{
    buffer_format(log, " %s*%" PRIu32, batch->kind->name->bytes, batch->count);
}

static void log_watermark(void *log, int64_t time_ns)
{
    buffer_format(log, " <%" PRId64, time_ns);
}

static void log_close(void *log)
{
    buffer_add_char(log, ')');
}

static const char *calls_for(struct buffer stream, struct writer *writer, const char *once)
{
    static struct buffer log;
    log.size = 0;
    const struct stage stage = {.state = &log,
                                .writer = writer,
                                .once = once,
                                .open = log_open,
                                .batch = log_batch,
                                .watermark = log_watermark,
                                .close = log_close};
    run_stage(&stage, stream, SIZE_MAX);
    return buffer_string(&log);
}

TEST(each_capture_is_opened_with_its_whole_capture_context)
{
    const char *const stream =
        BEGIN CAPTURE(7) DEVICE TASK(1) TASK(2) WATERMARK(3) CAPTURE(8) ENDING;
    assert_string_equal(calls_for(view_of(stream), NULL, NULL),
                        "(origin=7 devices=1 task*2 <3)(origin=8 devices=0)");
}

TEST(records_without_a_capture_never_join_the_previous_one)
{
    const struct buffer stream = view_of(BEGIN CAPTURE(7) TASK(9) ENDING TASK(1));
    const char *const expected = "(origin=7 devices=0 task*1)(origin=0 devices=0 task*1)";
    assert_string_equal(calls_for(stream, NULL, NULL), expected);
    assert_string_equal(calls_for(recode(stream, AS_FRAMES), NULL, NULL), expected);
}

TEST(a_stage_passes_on_what_it_has_worked_on)
{
#define JOINED "{\"kind\":\"capture\",\"hwts_done\":true}\n"
    const struct buffer stream = recode(view_of(JOINED TASK(1) WATERMARK(2)), AS_FRAMES);
    struct writer *const writer = start_writing(AS_FRAMES);
    assert_string_equal(calls_for(stream, writer, "prof-hwts"), "");
    assert_true(buffers_equal(finish_writing(writer), stream));
}

TEST(damage_and_stages_reach_the_last_stage)
{
#define DAMAGED BEGIN "{\"kind\":\"end\",\"stages\":\"a,b\",\"damage\":2}\n"
    struct buffer text = recode(view_of(DAMAGED DAMAGED), AS_NDJSON);
    assert_contains(buffer_string(&text), "\"stages\":\"a,b,test\",\"damage\":4}");
    forget_messages();
    calls_for(text, NULL, NULL);
    assert_int_equal(diag_status(), EXIT_DAMAGED);
    assert_contains(messages(), "4 parts of the capture are missing");
}

static void check_order(void *order, struct batch *batch)
{
    rows_in_order(order, batch);
}

static void raise_watermark(void *order, int64_t time_ns)
{
    ((struct order *)order)->watermark = time_ns;
}

static bool is_in_order(struct buffer stream)
{
    static struct order order;
    order_reset(&order);
    forget_messages();
    const struct stage stage = {
        .state = &order, .batch = check_order, .watermark = raise_watermark};
    return run_stage(&stage, stream, SIZE_MAX);
}

TEST(disorder_is_an_error_that_names_prof_sort)
{
    assert_true(is_in_order(view_of(TASK(1) TASK(null) TASK(1) WATERMARK(5) TASK(5))));
    assert_false(is_in_order(view_of(TASK(1) WATERMARK(5) TASK(4))));
    assert_false(is_in_order(view_of(TASK(2) TASK(1))));
    assert_contains(messages(), "prof-sort");
}

static void count_records(void *count, struct batch *batch)
{
    *(size_t *)count += batch->count;
}

TEST(reorder_keeps_the_promises_of_its_watermarks)
{
    enum { COUNT = 120000, LAG = 50000 };
    static struct reorder reorder;
    struct writer *const writer = start_writing(AS_FRAMES);
    for (int64_t i = 1; i <= COUNT; i++) {
        struct mark mark = mark_blank;
        struct interval interval = interval_blank;
        mark.start_ns = interval.start_ns = i + (int64_t)random_below(LAG);
        reorder_put(&reorder, random_below(3) ? &mark.head : &interval.head);
        if (i % LAG == 0)
            reorder_release(&reorder, writer, i);
    }
    reorder_release(&reorder, writer, INT64_MAX);
    reorder_free(&reorder);
    const struct buffer stream = finish_writing(writer);
    size_t count = 0;
    assert_true(is_in_order(stream));
    run_stage(&(struct stage){.state = &count, .batch = count_records}, stream, SIZE_MAX);
    assert_int_equal(count, COUNT);
}

struct last_mark {
    int64_t start_ns, index, count;
};

static void expect_later_marks(void *state, struct batch *batch)
{
    struct last_mark *const last = state;
    const uint32_t twin = kind_find_slot(batch->kind, TEXT("twin"));
    for (uint32_t i = 0; i < batch->count; i++) {
        const struct mark *const mark = as_mark(rows_at(batch_rows(batch), i));
        assert_true(mark->start_ns > last->start_ns ||
                    (mark->start_ns == last->start_ns && mark->index > last->index));
        assert_true(record_int(&mark->head, twin) == (mark->index % 997 ? ABSENT : mark->index));
        *last = (struct last_mark){mark->start_ns, mark->index, last->count + 1};
    }
}

TEST(reorder_is_stable_whatever_the_lag_and_the_widths)
{
    enum { COUNT = 60000, RELEASE = 9000 };
    static struct reorder reorder;
    static struct wide_record wide;
    const uint32_t twin = kind_slot(kind_get(KIND_MARK), TEXT("twin"), TYPE_INT);
    for (size_t lag = 1; lag < RELEASE / 4; lag *= 3) {
        struct writer *const writer = start_writing(AS_FRAMES);
        for (int64_t i = 1; i <= COUNT; i++) {
            struct mark mark = mark_blank;
            mark.start_ns = i / 4 + (int64_t)random_below(lag);
            mark.index = i;
            record_copy(&wide, &mark.head);
            record_at(&wide, twin)->integer = i;
            if (i % 997)
                reorder_put(&reorder, &mark.head);
            else
                reorder_put(&reorder, &wide.head);
            if (i % RELEASE == 0)
                reorder_release(&reorder, writer, i / 4);
        }
        reorder_release(&reorder, writer, INT64_MAX);
        reorder_free(&reorder);
        struct last_mark last = {0};
        run_stage(&(struct stage){.state = &last, .batch = expect_later_marks},
                  finish_writing(writer), SIZE_MAX);
        assert_int_equal(last.count, COUNT);
    }
}

static void push_to_merge(void *merge, struct batch *batch)
{
    merge_push(merge, batch_rows(batch));
}

TEST(merge_orders_by_time_and_then_by_the_place_of_the_kind)
{
#define MARK(start) "{\"kind\":\"mark\",\"start_ns\":" #start "}\n"
    struct merge merge = {0};
    struct buffer log = {0};
    merge_add_kind(&merge, KIND_MARK);
    run_stage(&(struct stage){.state = &merge, .batch = push_to_merge},
              view_of(TASK(1) TASK(2) TASK(9) MARK(2) MARK(3)), SIZE_MAX);
    for (const struct record *record; (record = merge_peek(&merge, 9)); merge_pop(&merge)) {
        const struct kind *const kind = kind_get(record->kind);
        buffer_format(&log, "%s%" PRId64 " ", kind->name->bytes, record_start(kind, record));
    }
    assert_string_equal(buffer_string(&log), "task1 mark2 task2 mark3 ");
    assert_int_equal(merge_next_time(&merge), 9);
    merge_free(&merge);
    buffer_free(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(each_capture_is_opened_with_its_whole_capture_context),
        UNIT(records_without_a_capture_never_join_the_previous_one),
        UNIT(a_stage_passes_on_what_it_has_worked_on),
        UNIT(damage_and_stages_reach_the_last_stage),
        UNIT(disorder_is_an_error_that_names_prof_sort),
        UNIT(reorder_keeps_the_promises_of_its_watermarks),
        UNIT(reorder_is_stable_whatever_the_lag_and_the_widths),
        UNIT(merge_orders_by_time_and_then_by_the_place_of_the_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
