/* Amended frames against the same records, changed as rows and written again. */
#include "support/unit.h"

#include "stream/amender.h"
#include "support/streams.h"

enum { TASKS = 6000, LONG_TEXT_SIZE = 300 << 10 };

static struct task changed[TASKS];

struct late_stage {
    struct amender amender;
    size_t held, answered;
};

static const struct text *random_text(size_t long_in)
{
    if (!random_below(long_in))
        return text_format("%0*zu", LONG_TEXT_SIZE, random_below(1000));
    return random_below(4) ? text_format("text%zu", random_below(300)) : NULL;
}

static void set_fields(struct task *task, size_t long_in)
{
    task->base_type = random_text(long_in);
    task->category = random_below(2) ? TEXT("same") : NULL;
    task->layer = random_below(3) ? (int64_t)random_word() >> random_below(64) | 1 : ABSENT;
}

static void answer(struct late_stage *self, size_t count)
{
    for (; count; count--) {
        assert_true(amender_earliest(&self->amender) <= changed[self->answered].start_ns);
        amender_put(&self->amender, &changed[self->answered++].base_type);
    }
}

static void on_batch(void *state, struct batch *batch)
{
    struct late_stage *const self = state;
    amender_hold(&self->amender, batch);
    self->held += batch->count;
    answer(self, random_below(1 + (self->held - self->answered) / 2));
}

static void on_close(void *state)
{
    struct late_stage *const self = state;
    answer(self, self->held - self->answered);
    assert_true(amender_earliest(&self->amender) == INT64_MAX);
    amender_free(&self->amender);
}

static void check(struct writer_options input, struct writer_options output, size_t long_in)
{
    struct writer *writer = start_writing(input);
    for (size_t i = 0; i < TASKS; i++) {
        changed[i] = task_blank;
        changed[i].start_ns = (int64_t)i;
        changed[i].name = random_text(SIZE_MAX);
        changed[i].phase = TEXT("is removed");
        set_fields(&changed[i], SIZE_MAX);
        writer_put(writer, &changed[i].head);
        changed[i].phase = NULL;
        set_fields(&changed[i], i < 100 ? long_in : SIZE_MAX);
    }
    struct buffer before = finish_writing(writer), expected = {0};

    writer = start_writing(AS_FRAMES);
    for (size_t i = 0; i < TASKS; i++)
        writer_put(writer, &changed[i].head);
    struct buffer rewritten = finish_writing(writer);
    buffer_format(&expected, "%s", lines_of(rewritten));

    writer = start_writing(output);
    struct late_stage self = {.amender = AMENDER(writer, struct task, base_type, phase)};
    const struct stage stage = {
        .state = &self, .writer = writer, .batch = on_batch, .close = on_close};
    assert_true(run_stage(&stage, before, 1 << 20));
    struct buffer after = finish_writing(writer);
    assert_true(strcmp(lines_of(after), buffer_string(&expected)) == 0);
    buffer_free(&before);
    buffer_free(&rewritten);
    buffer_free(&expected);
    buffer_free(&after);
}

TEST(fields_are_set_replaced_and_removed_in_every_encoding)
{
    spool_set_budget(0);
    check(AS_FRAMES, AS_FRAMES, SIZE_MAX);
    check(AS_PACKED, AS_NDJSON, SIZE_MAX);
    check(AS_NDJSON, AS_PACKED, SIZE_MAX);
}

TEST(values_that_do_not_fit_the_frame_get_more_frames)
{
    check(AS_FRAMES, AS_FRAMES, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(fields_are_set_replaced_and_removed_in_every_encoding),
        UNIT(values_that_do_not_fit_the_frame_get_more_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
