/* The fast path for plain events must read what yajl reads, and leave all else to it. */
#include "support/unit.h"

#include <stdio.h>
#include <unistd.h>

#include "decode/import/timeline/json/plain_events.h"
#include "support/streams.h"

#define PICK(array) ((array)[random_below(COUNT_OF(array))])

/* Both are white space to yajl. The fast path does not know the second, and so never starts. */
#define FAST "\r"
#define SLOW "\f"

static const struct decode_options options = {.raw = {.chip = ABSENT, .device = ABSENT}};

static size_t plain_size(const char *json, size_t size)
{
    struct writer *const writer = start_writing(AS_FRAMES);
    struct decoder *const decoder = decoder_new(&options, writer);
    struct timeline_import *const import = timeline_import_new(decoder);
    static struct event_builder builder;
    uint8_t *const exact = xmemdup(json, size); /* so that a sanitizer sees a read past it */
    const size_t done = store_plain_events(import, &builder, exact, size);
    free(exact);
    event_builder_free(&builder);
    memset(&builder, 0, sizeof builder);
    timeline_import_finish(import, "test");
    decoder_free(decoder);
    free(finish_writing(writer).bytes);
    return done;
}

TEST(the_events_of_the_vendor_are_plain_wherever_the_bytes_end)
{
    const char *const first =
        ",\n{\"name\":\"a\",\"ph\":\"X\",\"ts\":\"1.250\",\"dur\":0.5,\"args\":{\"Task Id\":-1}}";
    const char *const second =
        ", {\"name\": \"\xE7\xAE\x97\", \"ph\": \"C\", \"args\": {}, \"ts\": 20}";
    char *const json = xformat("%s%s,{\"ph\":\"i\",\"name\":\"a\\n\"}%100s", first, second, "");
    const size_t both = strlen(first) + strlen(second);
    assert_int_equal(plain_size(json, strlen(json)), both);
    for (size_t size = 1; size < strlen(json); size++) {
        const size_t done = plain_size(json, size);
        assert_true(done <= size && (!done || done == strlen(first) || done == both));
    }
    free(json);
}

static void add_value(struct buffer *out)
{
    // clang-format off
    static const char *const plain[] = {
        "0", "-0", "7", "-12", "1.5", "-0.250", "12345678", "1234567890123456", "\"\"", "\"X\"",
        "99999999999999999999", "\"1780496172764260.400\"", "\"a name, with {brackets}\"",
        "\"\xE7\xAE\x97\xE5\xAD\x90 !#[]\x7F\"", "\"\xFF\xA2\xDC\"", "\"HostToDevice7\""};
    static const char *const others[] = {
        "1e3", "2.5E-1", "01", "-", "1.", ".5", "+1", "1.2.3", "true", "null", "NaN", "[1,[2]]",
        "{}", "{\"a\":1}", "\"a\\\"b\"", "\"\\u0041\"", "\"a\\qb\"", "\"a\tb\"", "\"\x1F\""};
    // clang-format on
    buffer_add_string(out, random_below(40) ? PICK(plain) : PICK(others));
}

static void add_members(struct buffer *out, const char *const *keys, size_t count)
{
    static const char *const spaces[] = {"", "", "", "", " ", " ", "\n\t "};
    static const char *const rare_keys[] = {"traceEvents", "a\\\"b", "a\"b", "",
                                            "args",        "ts",     "ph"};
    for (size_t i = 0; i < count; i++) {
        const char *const space = PICK(spaces);
        if (i && !random_below(4))
            continue;
        buffer_format(out, "%s%s\"%s\"%s:%s", i ? "," : "", space,
                      random_below(60) ? keys[i] : PICK(rare_keys), PICK(spaces), space);
        add_value(out);
    }
}

static void add_event(struct buffer *out)
{
    static const char *const members[] = {"name", "pid", "tid", "cat", "id", "bp"};
    static const char *const arguments[] = {"id", "connection_id", "Physic Stream Id", "name"};
    buffer_add_char(out, '{');
    add_members(out, members, COUNT_OF(members));
    if (random_below(2)) {
        buffer_add_string(out, ",\"args\":{");
        add_members(out, arguments, random_below(COUNT_OF(arguments) + 1));
        buffer_add_char(out, '}');
    }
    buffer_format(out, ",\"ph\":\"%c\",\"ts\":%zu.5}", "XXXBEsfC"[random_below(8)],
                  random_below(1000));
}

static struct buffer random_timeline(void)
{
    const bool is_wrapped = random_below(2);
    struct buffer out = {0};
    buffer_add_string(&out, is_wrapped ? "{\"traceEvents\":[{}" : "[{}");
    const size_t start = out.size;
    for (size_t count = 1 + random_below(30); count > 0; count--) {
        buffer_add_string(&out, "," FAST);
        add_event(&out);
    }
    buffer_add_string(&out, is_wrapped ? "],\"baseTimeNanoseconds\":1000}" : "]");
    for (size_t count = random_below(3); count > 0; count--)
        out.bytes[start + random_below(out.size - start)] = PICK("{}[]\",:\\ 0.-e");
    out.size -= random_below(4) ? 0 : random_below(out.size - start);
    return out;
}

/* The records and the messages. A broken string may hold the white space, so that is made equal. */
static char *decoded(const char *path, struct buffer json)
{
    FILE *const file = fopen(path, "w");
    assert_int_equal(fwrite(json.bytes, 1, json.size, file), json.size);
    fclose(file);
    forget_messages();
    struct writer *const writer = start_writing(AS_NDJSON);
    decode_paths((struct words){.items = &path, .count = 1}, &options, writer);
    struct buffer lines = finish_writing(writer);
    char *const all = xformat("%s%s", buffer_string(&lines), messages());
    buffer_free(&lines);
    for (char *at = all; (at = strstr(at, "u000c"));)
        at[4] = 'd';
    return all;
}

TEST(whole_and_damaged_timelines_read_as_with_yajl_alone)
{
    char *const folder = new_folder(), *const path = xformat("%s/trace.json", folder);
    for (int round = 0; round < 1000; round++) {
        struct buffer json = random_timeline();
        char *const fast = decoded(path, json);
        for (char *at; (at = memchr(json.bytes, FAST[0], json.size));)
            *at = SLOW[0];
        char *const slow = decoded(path, json);
        assert_string_equal(fast, slow);
        free(fast);
        free(slow);
        buffer_free(&json);
    }
    unlink(path);
    rmdir(folder);
    free(path);
    free(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(the_events_of_the_vendor_are_plain_wherever_the_bytes_end),
        UNIT(whole_and_damaged_timelines_read_as_with_yajl_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
