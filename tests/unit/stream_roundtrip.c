/* Every encoding carries the same records, however its bytes are delivered. */
#include "support/streams.h"
#include "support/unit.h"

#include <float.h>

#include "base/memory.h"

static int64_t random_integer(unsigned bits)
{
    static const int64_t edges[] = {0, -1, 254, 255, 65535, UINT32_MAX, INT64_MAX, -INT64_MAX};
    if (bits == 64 && !random_below(4))
        return edges[random_below(COUNT_OF(edges))];
    return bits ? (int64_t)(random_word() >> (64 - bits)) : 7;
}

static double random_real(void)
{
    static const double edges[] = {0, 2, -1e15, 9e18, 1e19, 1e-7, 5e-324, DBL_MAX, -DBL_MAX};
    const union slot bits = {.integer = (int64_t)random_word()};
    return random_below(2) ? bits.real : edges[random_below(COUNT_OF(edges))];
}

static const struct text *random_text(void)
{
    static const char alphabet[] = "ab \"\\,\n\0\x7F\xC2\x85\xA9\xE4\xB8\xAD\xFF";
    char bytes[6];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = alphabet[random_below(sizeof alphabet - 1)];
    return text_intern(bytes, random_below(sizeof bytes + 1));
}

static union slot random_slot(enum type type, unsigned bits)
{
    static const char *const json[] = {"[]", "{\"a\":[1.50,null,\"\\\"\"],\"kind\":{}}", "1e999",
                                       "18446744073709551616", "-9223372036854775808"};
    switch (type) {
    case TYPE_INT:
        return (union slot){.integer = random_integer(bits)};
    case TYPE_REAL:
        return (union slot){.real = random_real()};
    case TYPE_BOOL:
        return (union slot){.integer = (int64_t)random_below(2)};
    case TYPE_STRING:
        return (union slot){.text = random_text()};
    default:
        return (union slot){.text = text_of(json[random_below(COUNT_OF(json))])};
    }
}

static void add_undeclared_fields(struct kind *kind)
{
    for (int type = TYPE_INT; type <= TYPE_JSON; type++)
        kind_slot(kind, text_format("extra \"%d\"", type), (enum type)type);
}

/* Each run of records has its own range of integers, so that every size of code comes up. */
static void make_records(struct kind *kind, size_t count, struct rows *rows)
{
    static struct wide_record record;
    static const unsigned ranges[] = {0, 1, 8, 9, 16, 17, 32, 33, 64};
    const unsigned bits = ranges[random_below(COUNT_OF(ranges))];
    const size_t absent_in_four = random_below(4);
    add_undeclared_fields(kind);
    for (size_t i = 0; i < count; i++) {
        record_start_blank(&record, kind);
        for (uint32_t slot = 0; slot < kind->field_count; slot++) {
            if (random_below(4) >= absent_in_four)
                *record_at(&record, slot) = random_slot(kind->fields[slot].type, bits);
        }
        rows_add(rows, &record.head);
    }
}

static struct kind *random_kind(void)
{
    kind_named(TEXT("from the \"future\""));
    for (;;) {
        struct kind *const kind = kind_get((uint32_t)random_below(kind_count()));
        if (!(kind->traits & (KIND_IS_CONTROL | KIND_IS_CONTEXT)))
            return kind;
    }
}

static void put_all(struct writer *writer, const struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++)
        writer_put(writer, rows_at(rows, i));
}

static struct buffer random_stream(size_t runs, struct writer_options options)
{
    struct writer *const writer = start_writing(options);
    struct rows rows = {0};
    for (size_t run = 0; run < runs; run++, rows_clear(&rows)) {
        make_records(random_kind(), 1 + random_below(40), &rows);
        put_all(writer, &rows);
        if (random_below(2))
            writer_watermark(writer, (int64_t)run);
    }
    buffer_free(&rows.buffer);
    return finish_writing(writer);
}

struct expectation {
    const struct rows *rows;
    uint32_t seen;
};

static void expect_batch(void *state, struct batch *batch)
{
    struct expectation *const expected = state;
    const struct rows *const rows = batch_rows(batch);
    assert_ptr_equal(batch->kind, expected->rows->kind);
    assert_true(expected->seen + rows->count <= expected->rows->count);
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct record *const record = rows_at(rows, i);
        const struct record *const original = rows_at(expected->rows, expected->seen++);
        assert_true(batch->bounds.first_ns <= record_start(batch->kind, record));
        assert_true(batch->bounds.last_ns >= record_end(batch->kind, record));
        for (uint32_t slot = 0; slot < batch->kind->field_count; slot++) {
            const struct value got = record_value(batch->kind, record, slot);
            const struct value wanted = record_value(batch->kind, original, slot);
            assert_int_equal(got.type, wanted.type);
            assert_true(type_is_text(got.type) ? text_equal(got.as.text, wanted.as.text)
                                               : got.as.integer == wanted.as.integer);
        }
    }
}

static void assert_survives(const struct rows *rows, struct writer_options options)
{
    struct writer *const writer = start_writing(options);
    put_all(writer, rows);
    struct buffer bytes = finish_writing(writer);
    struct expectation expected = {.rows = rows};
    run_stage(&(struct stage){.state = &expected, .batch = expect_batch}, bytes, SIZE_MAX);
    assert_string_equal(messages(), "");
    assert_int_equal(expected.seen, rows->count);
    buffer_free(&bytes);
}

TEST(every_value_survives_every_encoding)
{
    struct rows rows = {0};
    for (size_t round = 0; round < 150; round++, rows_clear(&rows)) {
        make_records(random_kind(), 1 + random_below(round < 3 ? 2 * ROWS_MAX : 30), &rows);
        assert_survives(&rows, AS_FRAMES);
        assert_survives(&rows, AS_PACKED);
        assert_survives(&rows, AS_NDJSON);
        assert_survives(&rows, AS_PACKED_NDJSON);
    }
}

TEST(texts_too_large_for_one_frame_go_into_several)
{
    struct rows rows = {0};
    char *const bytes = xmalloc(TEXT_MAX);
    for (int i = 0; i < 18; i++) {
        struct task task = task_blank;
        task.name = text_intern(memset(bytes, 'a' + i, TEXT_MAX), TEXT_MAX);
        rows_add(&rows, &task.head);
    }
    free(bytes);
    assert_survives(&rows, AS_FRAMES);
    assert_survives(&rows, AS_PACKED);
}

TEST(ndjson_to_frames_and_back_changes_no_byte)
{
    const struct buffer text = random_stream(100, AS_NDJSON);
    assert_true(buffers_equal(recode(recode(text, AS_FRAMES), AS_NDJSON), text));
    assert_string_equal(messages(), "");
}

TEST(the_output_does_not_depend_on_where_a_pipe_is_split)
{
    const struct buffer frames = random_stream(12, AS_FRAMES);
    const struct buffer inputs[] = {frames, recode(frames, AS_PACKED), recode(frames, AS_NDJSON),
                                    recode(frames, AS_PACKED_NDJSON), zstd_compressed(frames)};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const struct buffer whole = recode(inputs[i], AS_FRAMES);
        for (size_t piece = 1; piece < 10000; piece *= 3)
            assert_true(buffers_equal(recode_in_pieces(inputs[i], AS_FRAMES, piece), whole));
    }
    assert_string_equal(messages(), "");
}

TEST(plain_zstd_unpacks_compressed_output)
{
    const struct buffer frames = random_stream(20, AS_FRAMES);
    assert_true(buffers_equal(zstd_decompressed(recode(frames, AS_PACKED)), frames));
    assert_true(buffers_equal(zstd_decompressed(recode(frames, AS_PACKED_NDJSON)),
                              recode(frames, AS_NDJSON)));
}

TEST(any_two_encodings_can_follow_one_another)
{
#define ONE "{\"kind\":\"capture\",\"stages\":\"test\"}\n{\"kind\":\"task\",\"task\":1}\n"
    const struct buffer one = view_of(ONE);
    const struct buffer parts[] = {
        one,
        recode(one, AS_FRAMES),
        recode(one, AS_PACKED),
        recode(one, AS_NDJSON),
        recode(one, AS_PACKED_NDJSON),
        zstd_compressed(recode(one, AS_FRAMES)),
        zstd_compressed(zstd_compressed(recode(one, AS_PACKED))),
    };
    for (size_t i = 0; i < COUNT_OF(parts) * COUNT_OF(parts); i++) {
        const struct buffer a = parts[i / COUNT_OF(parts)], b = parts[i % COUNT_OF(parts)];
        struct buffer joined = {0};
        buffer_add(&joined, a.bytes, a.size);
        buffer_add(&joined, b.bytes, b.size);
        assert_string_equal(lines_of(joined), ONE ONE);
        assert_string_equal(lines_of(zstd_compressed(joined)), ONE ONE);
        assert_string_equal(messages(), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(every_value_survives_every_encoding),
        UNIT(texts_too_large_for_one_frame_go_into_several),
        UNIT(ndjson_to_frames_and_back_changes_no_byte),
        UNIT(the_output_does_not_depend_on_where_a_pipe_is_split),
        UNIT(plain_zstd_unpacks_compressed_output),
        UNIT(any_two_encodings_can_follow_one_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
