#include "format/settings.h"

#include <yajl/yajl_parse.h>

#include "base/encoding.h"

enum { SIZE_MAX_BYTES = 1 << 20, DEPTH_MAX = 32 };

static int enter(void *depth)
{
    return ++*(int *)depth <= DEPTH_MAX;
}

static int leave(void *depth)
{
    return --*(int *)depth >= 0;
}

/* yajl's tree parser does not tell where it stopped. */
static bool check_syntax(const char *path, const uint8_t *bytes, size_t size)
{
    static const yajl_callbacks callbacks = {.yajl_start_map = enter,
                                             .yajl_end_map = leave,
                                             .yajl_start_array = enter,
                                             .yajl_end_array = leave};
    int depth = 0;
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &depth);
    yajl_status status = yajl_parse(parser, bytes, size);
    const size_t offset = status == yajl_status_ok ? size : yajl_get_bytes_consumed(parser);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(parser);
    if (status != yajl_status_ok) {
        unsigned char *const why = yajl_get_error(parser, 0, bytes, size);
        const char *const text = depth > DEPTH_MAX ? "nested too deep" : (const char *)why;
        fail("%s: offset %zu: is not JSON (%.*s)", path, offset, (int)strcspn(text, "\n"), text);
        yajl_free_error(parser, why);
    }
    yajl_free(parser);
    return status == yajl_status_ok;
}

static yajl_val parse(const char *path, struct buffer *text)
{
    if (!text->size)
        fail("%s: is empty", path);
    if (failed() || !check_syntax(path, (const uint8_t *)text->bytes, text->size))
        return NULL;
    yajl_val root = yajl_tree_parse(buffer_string(text), NULL, 0);
    if (YAJL_IS_OBJECT(root))
        return root;
    yajl_tree_free(root);
    fail("%s: is not a JSON object", path);
    return NULL;
}

yajl_val settings_read(const char *path)
{
    struct input input;
    if (!input_open(&input, path))
        return NULL;
    struct buffer text = {0};
    peek_text(&input, SIZE_MAX_BYTES + 1, &text);
    if (input_available(&input) > SIZE_MAX_BYTES)
        fail("%s: is too large; the limit is %d bytes", path, SIZE_MAX_BYTES);
    yajl_val root = parse(path, &text);
    buffer_free(&text);
    input_close(&input);
    return root;
}
