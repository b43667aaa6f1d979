#include "front/msprof/reply.h"

#include "base/io/output.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"

void reply_key(struct buffer *json, const char *key)
{
    if (json->size && !strchr("[{", json->bytes[json->size - 1]))
        buffer_add_string(json, ", ");
    if (key) {
        json_put_text(json, text_of(key));
        buffer_add_string(json, ": ");
    }
}

void reply_text(struct buffer *json, const char *key, const struct text *text)
{
    reply_key(json, key);
    json_put_text(json, text ? text : TEXT("N/A"));
}

void reply_int(struct buffer *json, const char *key, int64_t value)
{
    if (value == ABSENT) {
        reply_text(json, key, NULL);
        return;
    }
    reply_key(json, key);
    put_int(json, value);
}

void reply_open(struct buffer *json, const char *key, char bracket)
{
    reply_key(json, key);
    buffer_add_char(json, bracket);
}

void reply_print(const struct buffer *data)
{
    struct output output;
    output_open(&output, NULL);
    struct buffer *const json = &output.buffer;
    reply_open(json, NULL, '{');
    reply_int(json, "status", failed());
    reply_text(json, "info", failed() ? text_of(diag_failure()) : TEXT(""));
    reply_key(json, "data");
    if (failed())
        buffer_add_string(json, "\"\"");
    else
        buffer_add(json, data->bytes, data->size);
    buffer_add_string(json, "}\n");
    output_close(&output);
}

void reply_in_file(const char *folder, const char *name, const struct buffer *json)
{
    char *const path = xformat("%s/query/%s", folder, name);
    struct output output;
    if (!failed() && output_open(&output, path)) {
        buffer_add(&output.buffer, json->bytes, json->size);
        output_close(&output);
    }
    struct buffer data = {0};
    reply_text(&data, NULL, text_of(path));
    reply_print(&data);
    buffer_free(&data);
    free(path);
}
