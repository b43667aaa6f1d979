/* What was planted, as NDJSON. */
#include "base/io/output.h"
#include "base/json.h"
#include "basics.h"

static struct output output;
static bool is_wanted;

bool truth_open(const char *path)
{
    is_wanted = output_open(&output, path);
    return is_wanted;
}

bool truth_begin(const char *kind)
{
    if (is_wanted)
        buffer_format(&output.buffer, "{\"kind\":\"%s\"", kind);
    return is_wanted;
}

static struct buffer *put_key(const char *field)
{
    buffer_add_string(&output.buffer, ",\"");
    buffer_add_string(&output.buffer, field);
    buffer_add_string(&output.buffer, "\":");
    return &output.buffer;
}

void truth_int(const char *field, int64_t value)
{
    if (value != ABSENT)
        put_int(put_key(field), value);
}

void truth_real(const char *field, double value)
{
    if (isfinite(value))
        put_real(put_key(field), value);
}

void truth_bool(const char *field, bool value)
{
    buffer_add_string(put_key(field), value ? "true" : "false");
}

void truth_string(const char *field, const char *value)
{
    if (value)
        json_put_text(put_key(field), text_of(value));
}

void truth_span(const struct counter *counter, int64_t start_ns, int64_t end_ns)
{
    const int64_t start = counter_reading(counter, start_ns);
    truth_int("start_ns", start);
    truth_int("duration_ns", counter_reading(counter, end_ns) - start);
}

void truth_end(void)
{
    buffer_add_string(&output.buffer, "}\n");
    output_drain(&output);
}

void truth_close(void)
{
    if (is_wanted)
        output_close(&output);
    is_wanted = false;
}
