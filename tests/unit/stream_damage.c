/* A stream that is cut or corrupt is an error, never a short or a different answer. */
#include "support/streams.h"
#include "support/unit.h"

#include "base/memory.h"
#include "stream/codec/frame_layout.h"

static const char SAMPLE[] =
    "{\"kind\":\"capture\",\"origin\":\"17\"}\n"
    "{\"kind\":\"task\",\"start_ns\":5,\"duration_ns\":70000,\"name\":\"Add\",\"is_op\":true}\n"
    "{\"kind\":\"task\",\"start_ns\":900,\"name\":\"Mul\",\"tags\":[1],\"share\":0.5}\n"
    "{\"kind\":\"watermark\",\"time_ns\":1000}\n";

static struct buffer sample_as(struct writer_options options)
{
    return recode(view_of(SAMPLE), options);
}

static void ignore_batch(void *state, struct batch *batch)
{
    (void)state, (void)batch;
}

TEST(a_cut_anywhere_is_an_error_even_for_a_stage_that_skips_frames)
{
    struct buffer text = sample_as(AS_NDJSON);
    text.size--; /* without its newline the last line is still whole */
    const struct buffer streams[] = {sample_as(AS_FRAMES), sample_as(AS_PACKED), text,
                                     sample_as(AS_PACKED_NDJSON),
                                     zstd_compressed(sample_as(AS_FRAMES))};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        const struct stage skipper = {.batch = ignore_batch};
        assert_true(run_stage(&skipper, streams[i], SIZE_MAX));
        for (struct buffer cut = streams[i]; cut.size--; forget_messages()) {
            assert_false(run_stage(&skipper, cut, SIZE_MAX));
            forget_messages();
            struct buffer passed = recode(cut, AS_NDJSON);
            assert_contains(messages(), "memory: ");
            assert_null(strstr(buffer_string(&passed), "\"end\""));
            buffer_free(&passed);
        }
    }
}

/* Returns how many flips went unnoticed; none of them may change the records. */
static size_t flip_every_bit(struct buffer stream)
{
    char *const expected = xstrdup(lines_of(stream));
    size_t unnoticed = 0;
    for (size_t bit = 0; bit < 8 * stream.size; bit++, forget_messages()) {
        uint8_t *const byte = (uint8_t *)stream.bytes + bit / 8;
        *byte ^= (uint8_t)(1U << bit % 8);
        const char *const lines = lines_of(stream);
        if (!failed())
            assert_string_equal(lines, expected);
        unnoticed += !failed();
        *byte ^= (uint8_t)(1U << bit % 8);
    }
    free(expected);
    return unnoticed;
}

TEST(every_flipped_bit_of_frames_is_an_error)
{
    assert_int_equal(flip_every_bit(sample_as(AS_FRAMES)), 0);
}

TEST(no_flipped_bit_of_compressed_output_changes_the_answer)
{
    flip_every_bit(sample_as(AS_PACKED));
    flip_every_bit(sample_as(AS_PACKED_NDJSON));
}

TEST(a_stream_that_died_is_noticed_when_another_follows)
{
    lines_of(view_of("{\"kind\":\"begin\"}\n{\"kind\":\"begin\"}\n{\"kind\":\"end\"}\n"));
    assert_contains(messages(), "has no end");
}

TEST(a_record_torn_between_its_lines_is_noticed_when_frames_follow)
{
    const struct buffer frames = sample_as(AS_FRAMES);
    struct buffer joined = {0};
    buffer_add_string(&joined, "{\n\"kind\": \"task\",\n");
    buffer_add(&joined, frames.bytes, frames.size);
    lines_of(joined);
    assert_contains(messages(), "line 3: not JSON");
}

static struct buffer seal(struct buffer frame)
{
    uint8_t *const bytes = (uint8_t *)frame.bytes;
    const size_t header_size = frame_header_size(bytes);
    store_u32(bytes + AT_PAYLOAD_CRC, crc32c(0, bytes + header_size, frame.size - header_size));
    store_u32(bytes + AT_HEADER_CRC, header_crc(bytes));
    return frame;
}

/* A frame of one record with one field, whatever the kind's table says of that field. */
static struct buffer frame_with(const char *kind, const char *field, enum type type, union slot as)
{
    static struct wide_record record;
    struct rows rows = {0};
    struct buffer frame = {0};
    record_start_blank(&record, kind_named(text_of(kind)));
    *record_at(&record, kind_slot(kind_find(kind), text_of(field), type)) = as;
    rows_add(&rows, &record.head);
    frame_encode(&rows, 0, &frame);
    buffer_free(&rows.buffer);
    return frame;
}

static void assert_refused(struct buffer bytes, const char *message)
{
    lines_of(bytes);
    assert_true(failed());
    assert_contains(messages(), message);
    forget_messages();
}

TEST(a_newer_version_or_flag_asks_for_an_upgrade)
{
    static const size_t places[] = {AT_VERSION, AT_FLAGS, AT_FLAGS + 1};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const struct buffer frame = frame_with("task", "task", TYPE_INT, (union slot){1});
        frame.bytes[places[i]]++;
        assert_refused(seal(frame), "upgrade profpipe");
    }
    assert_refused(view_of("{\"kind\":\"begin\",\"version\":2}\n"), "upgrade profpipe");
}

static void keep_mhz(void *mhz, struct batch *batch)
{
    *(double *)mhz = as_frequency(rows_at(batch_rows(batch), 0))->mhz;
}

TEST(declared_fields_of_frames_get_their_declared_type)
{
    double mhz = 0;
    assert_true(run_stage(&(struct stage){.state = &mhz, .batch = keep_mhz},
                          frame_with("frequency", "mhz", TYPE_INT, (union slot){1800}), SIZE_MAX));
    assert_true(mhz == 1800);
    assert_refused(frame_with("task", "name", TYPE_INT, (union slot){1}), "wrong type");
    assert_refused(frame_with("task", "task", TYPE_REAL, (union slot){.real = 0.5}), "wrong type");
}

TEST(values_that_their_type_forbids_are_refused)
{
    assert_refused(frame_with("x", "y", TYPE_JSON, (union slot){.text = TEXT("1},{")}),
                   "inconsistent");
    assert_refused(frame_with("x", "y", TYPE_JSON, (union slot){.text = TEXT("[\n]")}),
                   "inconsistent");
    const struct buffer frame = frame_with("x", "z", TYPE_BOOL, (union slot){1});
    frame.bytes[frame.size - 8] = 2;
    assert_refused(seal(frame), "inconsistent");
}

TEST(a_garbled_payload_with_good_checksums_is_refused_or_gives_valid_ndjson)
{
    struct buffer frame = sample_as(AS_FRAMES);
    for (int skipped = 0; skipped < 3; skipped++) { /* begin and capture, then the tasks */
        frame.bytes += skipped ? frame.size : 0;
        frame.size =
            frame_header_size((uint8_t *)frame.bytes) + load_u32(frame.bytes + AT_PAYLOAD_SIZE);
    }
    size_t refused = 0;
    for (size_t at = frame_header_size((uint8_t *)frame.bytes); at < frame.size; at++) {
        const char original = frame.bytes[at];
        for (int round = 0; round < 6; round++, forget_messages()) {
            frame.bytes[at] = (char)(round < 4 ? (size_t)round : random_below(256));
            const struct buffer text = recode(seal(frame), AS_NDJSON);
            refused += failed();
            if (!failed()) {
                lines_of(text);
                assert_string_equal(messages(), "");
            }
        }
        frame.bytes[at] = original;
    }
    assert_true(refused > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(a_cut_anywhere_is_an_error_even_for_a_stage_that_skips_frames),
        UNIT(every_flipped_bit_of_frames_is_an_error),
        UNIT(no_flipped_bit_of_compressed_output_changes_the_answer),
        UNIT(a_stream_that_died_is_noticed_when_another_follows),
        UNIT(a_record_torn_between_its_lines_is_noticed_when_frames_follow),
        UNIT(a_newer_version_or_flag_asks_for_an_upgrade),
        UNIT(declared_fields_of_frames_get_their_declared_type),
        UNIT(values_that_their_type_forbids_are_refused),
        UNIT(a_garbled_payload_with_good_checksums_is_refused_or_gives_valid_ndjson),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
