#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/spill/text_pool.h"
#include "base/utf8.h"

enum { INDEX_MAX = 1 << 18, FIRST_TEXTS_MAX = 3 << 15, FIRST_TEXTS_WHEN_FULL = 1 << 15 };

/* The index forgets its texts when it is full, and when their generation of the pool ends. */
static struct {
    const struct text **index;
    size_t count, capacity;
    uint32_t generation;
    const struct text **first; /* never forgotten: the texts in common use come early */
    size_t first_count;
    bool was_full;
} known;

/* Most texts are so short that a call of memcmp() would cost more than the comparison. */
ALWAYS_INLINE bool same_bytes(const char *a, const char *b, size_t size)
{
    if (size < 8) {
        while (size && a[size - 1] == b[size - 1])
            size--;
        return !size;
    }
    for (size_t at = 0; at < size - 8; at += 8) {
        if (load_u64(a + at) != load_u64(b + at))
            return false;
    }
    return load_u64(a + size - 8) == load_u64(b + size - 8);
}

ALWAYS_INLINE const struct text **probe(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t at = hash;; at++) {
        const struct text **const entry = &known.index[at & (known.capacity - 1)];
        const struct text *const text = *entry;
        if (!text ||
            (text->hash == hash && text->size == size && same_bytes(text->bytes, bytes, size)))
            return entry;
    }
}

static void index_again(const struct text *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (texts[i])
            *probe(texts[i]->hash, texts[i]->bytes, texts[i]->size) = texts[i];
    }
}

static void grow_index(void)
{
    const struct text **const old = known.index;
    const size_t old_capacity = known.capacity;
    known.capacity = MAX(2 * old_capacity, 1024);
    known.index = xcalloc(known.capacity, sizeof(const struct text *));
    index_again(old, old_capacity);
    free(old);
}

static void forget_texts(void)
{
    if (2 * known.count >= INDEX_MAX) { /* it will be again, so leave more room */
        known.was_full = true;
        known.first_count = MIN(known.first_count, FIRST_TEXTS_WHEN_FULL);
    }
    memset(known.index, 0, known.capacity * sizeof(const struct text *));
    index_again(known.first, known.first_count);
    known.count = known.first_count;
    known.generation = text_pool_generation();
}

/* Returns false if the bytes are not UTF-8. */
static bool find_traits(const uint8_t *bytes, size_t size, uint32_t *traits)
{
    for (size_t at = 0, length; at < size; at += length) {
        length = utf8_sequence_length(bytes + at, size - at);
        if (!length)
            return false;
        const uint8_t c = bytes[at];
        if (c < ' ' || c == 0x7F || (c == 0xC2 && bytes[at + 1] < 0xA0))
            *traits |= TEXT_HAS_CONTROL | TEXT_NEEDS_JSON_ESCAPE | TEXT_NEEDS_CSV_QUOTES;
        if (c == '"' || c == '\\')
            *traits |= TEXT_NEEDS_JSON_ESCAPE;
        if (c == '"' || c == ',')
            *traits |= TEXT_NEEDS_CSV_QUOTES;
    }
    return true;
}

static const struct text *intern_if_valid(const void *bytes, size_t size)
{
    if (size > TEXT_MAX)
        fatal("a text of %zu bytes is over the limit of %d", size, TEXT_MAX);
    if (2 * known.count >= INDEX_MAX || known.generation != text_pool_generation())
        forget_texts();
    if (2 * known.count >= known.capacity)
        grow_index();
    const uint64_t hash = hash_bytes(bytes, size);
    const struct text **const entry = probe(hash, bytes, size);
    uint32_t traits = 0;
    if (*entry || !find_traits(bytes, size, &traits))
        return *entry;
    struct text *const text = text_pool_allocate(size);
    *text = (struct text){.hash = hash, .size = (uint32_t)size, .traits = traits};
    memcpy(text->bytes, bytes, size);
    text->bytes[size] = '\0';
    known.count++;
    if (known.first_count < FIRST_TEXTS_MAX && !known.was_full && !text_pool_generation())
        *APPEND(known.first, known.first_count) = text;
    return *entry = text;
}

__attribute__((noinline)) static const struct text *intern_new(const void *bytes, size_t size)
{
    const struct text *text = intern_if_valid(size ? bytes : "", size);
    if (text)
        return text;
    const uint8_t *const raw = bytes;
    struct buffer fixed = {0};
    for (size_t at = 0; at < size;) {
        const size_t length = utf8_sequence_length(raw + at, size - at);
        if (length)
            buffer_add(&fixed, raw + at, length);
        else
            buffer_format(&fixed, "\\x%02X", raw[at]);
        at += MAX(length, 1);
    }
    text = intern_if_valid(buffer_string(&fixed), fixed.size);
    buffer_free(&fixed);
    return text;
}

const struct text *text_intern(const void *bytes, size_t size)
{
    const struct text *const text =
        known.capacity ? *probe(hash_bytes(bytes, size), bytes, size) : NULL;
    return text ? text : intern_new(bytes, size);
}

const struct text *text_of(const char *string)
{
    return string ? text_intern(string, strlen(string)) : NULL;
}

const struct text *text_of_buffer(const struct buffer *buffer)
{
    return text_intern(buffer->bytes, buffer->size);
}

const struct text *text_format(const char *format, ...)
{
    char *string = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    if (length < 0)
        fatal("out of memory");
    const struct text *const text = text_intern(string, (size_t)length);
    free(string);
    return text;
}

int text_compare(const struct text *a, const struct text *b)
{
    if (!a || !b || a == b)
        return (a != NULL) - (b != NULL);
    const int order = memcmp(a->bytes, b->bytes, MIN(a->size, b->size));
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

bool list_contains(const char *list, const char *item)
{
    const size_t length = strlen(item);
    if (!list || !length || strchr(item, ','))
        return false;
    for (const char *at = list; (at = strstr(at, item)); at++) {
        if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
            return true;
    }
    return false;
}
