#include "decode/files/metadata.h"

#include <ctype.h>
#include <stdio.h>

#include "base/json_check.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "base/utf8.h"

enum { METADATA_MAX = 4 << 20, NESTING_MAX = 64 };

/* The tree parser rejects the text for one byte that is not UTF-8, so those are escaped first. */
static yajl_val parse(const char *json, char *why, size_t why_size)
{
    struct buffer fixed = {0};
    const uint8_t *at = (const uint8_t *)json;
    for (size_t left = strlen(json), length; left; at += length, left -= length) {
        length = utf8_sequence_length(at, left);
        if (length)
            buffer_add(&fixed, at, length);
        else
            buffer_format(&fixed, "\\\\x%02X", *at);
        length = MAX(length, 1);
    }
    yajl_val tree = NULL;
    struct json_fault fault;
    if (!json_check(buffer_string(&fixed), fixed.size, NESTING_MAX, true, &fault))
        snprintf(why, why_size, "%s", fault.why);
    else
        tree = yajl_tree_parse(fixed.bytes, why, why_size);
    buffer_free(&fixed);
    return tree;
}

yajl_val metadata_parse(const char *json)
{
    return parse(json, NULL, 0);
}

yajl_val metadata_read(const struct node *node, const struct text **problem)
{
    struct buffer raw = {0};
    yajl_val tree = NULL;
    if (node && node_read_all(node, METADATA_MAX, &raw)) {
        char why[256] = "";
        tree = parse(buffer_string(&raw), why, sizeof why);
        if (!YAJL_IS_OBJECT(tree)) {
            *problem = text_format("%s: is not a JSON object%s%.*s", node->path, *why ? ": " : "",
                                   (int)strcspn(why, "\n"), why);
            yajl_tree_free(tree);
            tree = NULL;
        }
    }
    buffer_free(&raw);
    return tree;
}

static bool keys_match(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "_");
        b += strspn(b, "_");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

yajl_val metadata_member(yajl_val object, const char *key)
{
    for (size_t i = 0; YAJL_IS_OBJECT(object) && i < object->u.object.len; i++) {
        if (keys_match(object->u.object.keys[i], key))
            return object->u.object.values[i];
    }
    return NULL;
}

yajl_val metadata_first(yajl_val object, const char *key)
{
    yajl_val array = metadata_member(object, key);
    return YAJL_IS_ARRAY(array) && array->u.array.len ? array->u.array.values[0] : NULL;
}

const char *metadata_string(yajl_val object, const char *key)
{
    yajl_val value = metadata_member(object, key);
    if (YAJL_IS_NUMBER(value))
        return value->u.number.r;
    return YAJL_IS_STRING(value) && *value->u.string ? value->u.string : NULL;
}

int64_t metadata_int(yajl_val object, const char *key)
{
    const char *const digits = metadata_string(object, key);
    int64_t value = 0;
    return digits && parse_int(digits, &value) ? value : ABSENT;
}

static int64_t log_value(const char *log, const char *key)
{
    for (const char *at = log; (at = strstr(at, key)); at++) {
        const char *digits = at + strlen(key);
        if ((at != log && !isspace((unsigned char)at[-1])) || *digits != ':')
            continue;
        digits += 1 + strspn(digits + 1, " \t");
        int64_t value = 0;
        return parse_decimal(digits, strspn(digits, "0123456789"), 0, &value, NULL) ? value
                                                                                    : ABSENT;
    }
    return ABSENT;
}

struct clock_reading clock_reading_from(const struct node *node)
{
    struct buffer contents = {0};
    if (node)
        node_read_all(node, METADATA_MAX, &contents);
    const char *const log = buffer_string(&contents);
    const struct clock_reading reading = {log_value(log, "clock_realtime"),
                                          log_value(log, "clock_monotonic_raw"),
                                          log_value(log, "cntvct"), log_value(log, "cntvct_diff")};
    buffer_free(&contents);
    return reading;
}
