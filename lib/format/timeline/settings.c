#include "format/timeline/settings.h"

#include "base/io/encoding.h"
#include "base/json_check.h"

enum { SIZE_MAX_BYTES = 1 << 20, DEPTH_MAX = 32 };

static yajl_val parse(const char *path, struct buffer *text)
{
    struct json_fault fault;
    if (!text->size)
        fail("%s: is empty", path);
    else if (!json_check(text->bytes, text->size, DEPTH_MAX, false, &fault))
        fail("%s: offset %zu: is not JSON (%s)", path, fault.offset, fault.why);
    if (failed())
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
