#include "format/msprof/samples/pattern.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/memory.h"

uint32_t optional_slot(enum kind_id kind, const char *field)
{
    const uint32_t slot = kind_find_slot(kind_get(kind), text_of(field));
    return slot < kind_get(kind)->declared_count ? slot : NO_SLOT;
}

uint32_t declared_slot(enum kind_id kind, const char *field)
{
    const uint32_t slot = optional_slot(kind, field);
    if (slot == NO_SLOT)
        fatal("internal error: %s has no field %s", kind_get(kind)->name->bytes, field);
    return slot;
}

struct pattern pattern_compile(enum kind_id kind, const char *source)
{
    struct pattern pattern = {.kind = kind_get(kind), .source = source};
    size_t count = 0;
    for (const char *at = source; (at = strchr(at, '{')); at++) {
        if (count == PATTERN_FIELDS_MAX)
            fatal("internal error: %s has too many fields", source);
        char *const field = xformat("%.*s", (int)strcspn(at + 1, ":}"), at + 1);
        *field = (char)tolower((unsigned char)*field);
        pattern.slots[count++] = declared_slot(kind, field);
        free(field);
    }
    pattern.constant = count ? NULL : text_of(source);
    return pattern;
}

/* `braces` points at the field in the pattern. */
static void put_field(struct buffer *out, const char *braces, struct value value)
{
    enum { SHOWN_MAX = TEXT_MAX / 16 };
    const char *const form = braces + strcspn(braces, ":}");
    const size_t from = out->size;
    if (value.type == TYPE_STRING)
        buffer_add(out, value.as.text->bytes, MIN(value.as.text->size, SHOWN_MAX));
    else if (*form == ':')
        buffer_format(out, "%0*" PRId64, form[1] - '0', value.as.integer);
    else
        put_int(out, value.as.integer);
    for (size_t i = from; strncmp(form, ":lower", 6) == 0 && i < out->size; i++)
        out->bytes[i] = (char)tolower((unsigned char)out->bytes[i]);
    if (isupper((unsigned char)braces[1]) && out->size > from)
        out->bytes[from] = (char)toupper((unsigned char)out->bytes[from]);
}

const struct text *pattern_fill(const struct pattern *pattern, const struct record *record)
{
    static struct buffer filled;
    if (pattern->constant)
        return pattern->constant;
    filled.size = 0;
    const char *rest = pattern->source;
    const uint32_t *slot = pattern->slots;
    for (const char *braces; (braces = strchr(rest, '{')); rest = strchr(braces, '}') + 1) {
        const struct value value = record_value(pattern->kind, record, *slot++);
        if (!value.type)
            return NULL;
        buffer_add(&filled, rest, (size_t)(braces - rest));
        put_field(&filled, braces, value);
    }
    buffer_add_string(&filled, rest);
    return text_of_buffer(&filled);
}
