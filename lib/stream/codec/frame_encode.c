#include "base/memory.h"
#include "base/spill/text_pool.h"
#include "stream/codec/extremes.h"
#include "stream/codec/frame_layout.h"

/* Each stage holds a frame several times over. Only a single record may make a larger one. */
enum { PAYLOAD_BUDGET = 2 << 20 };

/* One column as integers: a real as its bits, a text as its place in the frame's strings. */
struct column {
    const int64_t *cells;
    size_t step, count;
    struct extremes range;
};

struct strings {
    const struct text **texts;
    size_t count;
    struct string_place {
        const struct text *text;
        uint32_t index, generation;
    } * places;
    size_t capacity;
    uint32_t generation; /* places of an earlier one are free, so nothing is cleared */
};

static struct string_place *probe(const struct strings *strings, const struct text *text)
{
    for (size_t at = hash_word((uintptr_t)text);; at++) {
        struct string_place *const place = &strings->places[at & (strings->capacity - 1)];
        if (place->generation != strings->generation || place->text == text)
            return place;
    }
}

static void grow_strings(struct strings *strings)
{
    free(strings->places);
    strings->capacity = MAX(1024, 2 * strings->capacity);
    strings->places = xcalloc(strings->capacity, sizeof *strings->places);
    strings->texts = xrealloc(strings->texts, strings->capacity * sizeof(const struct text *));
    strings->generation = 1;
    for (uint32_t i = 0; i < strings->count; i++)
        *probe(strings, strings->texts[i]) = (struct string_place){strings->texts[i], i, 1};
}

static uint32_t index_of(struct strings *strings, const struct text *text)
{
    struct string_place *const place = probe(strings, text);
    if (place->generation == strings->generation)
        return place->index;
    const uint32_t index = (uint32_t)strings->count++;
    *place = (struct string_place){text, index, strings->generation};
    strings->texts[index] = text;
    if (4 * strings->count > strings->capacity)
        grow_strings(strings);
    return index;
}

static int64_t cell_of_text(struct strings *strings, const struct text *text,
                            struct extremes *range)
{
    if (!text)
        return ABSENT;
    const int64_t cell = index_of(strings, text);
    range->least = MIN(range->least, cell);
    range->greatest = MAX(range->greatest, cell);
    return cell;
}

/* A column has few texts as a rule, so each is looked up once and then found in a small cache. */
static struct column index_texts(const struct column *slots, struct strings *strings,
                                 int64_t *restrict cells)
{
    enum { CACHE_BITS = 7 };
    struct extremes range = {INT64_MAX, ABSENT, slots->range.least == 0};
    const struct text *cached[1 << CACHE_BITS] = {0};
    int64_t cached_cells[1 << CACHE_BITS];
    cached_cells[0] = ABSENT; /* where null falls */
    const union slot *slot = (const union slot *)slots->cells;
    const size_t count = slots->count, step = slots->step;
    UNROLLED
    for (size_t i = 0; i < count; i++, slot += step) {
        const struct text *const text = slot->text;
        const size_t at = (uint32_t)(uintptr_t)text * 0x9E3779B1U >> (32 - CACHE_BITS);
        if (RARELY(cached[at] != text)) {
            cached[at] = text;
            cached_cells[at] = cell_of_text(strings, text, &range);
        }
        cells[i] = cached_cells[at];
    }
    return (struct column){cells, 1, count, range};
}

static struct column bits_of_reals(const struct column *slots, int64_t *restrict cells)
{
    const int64_t infinity = load_i64(&(double){INFINITY});
    if (slots->range.least >= 0 && slots->range.greatest < infinity && !slots->range.any_absent)
        return *slots;
    struct extremes range = {INT64_MAX, ABSENT, false};
    const int64_t *slot = slots->cells;
    const size_t count = slots->count, step = slots->step;
    for (size_t i = 0; i < count; i++, slot += step) {
        if ((*slot & infinity) == infinity) {
            cells[i] = ABSENT;
            range.any_absent = true;
            continue;
        }
        cells[i] = or_else(*slot, 0); /* the bits of -0 are ABSENT */
        range.least = MIN(range.least, cells[i]);
        range.greatest = MAX(range.greatest, cells[i]);
    }
    return (struct column){cells, 1, count, range};
}

static struct column column_of(const struct rows *rows, uint32_t slot, struct extremes range,
                               struct strings *strings)
{
    static int64_t cells[ROWS_MAX];
    /* Most columns are empty or constant, and then one cell is enough. */
    const bool is_uniform =
        range.greatest == ABSENT || (range.least == range.greatest && !range.any_absent);
    const struct column slots = {&record_slots(rows_at(rows, 0))[slot].integer, rows->width + 1,
                                 is_uniform ? 1 : rows->count, range};
    const enum type type = rows->kind->fields[slot].type;
    if (type_is_text(type))
        return index_texts(&slots, strings, cells);
    return type == TYPE_REAL ? bits_of_reals(&slots, cells) : slots;
}

static size_t choose_code_size(struct extremes range)
{
    const uint64_t top_code = (uint64_t)range.greatest - (uint64_t)range.least + 1;
    size_t size = top_code > 1 || range.any_absent;
    while (size && size < 8 && top_code >> 8 * size)
        size *= 2;
    return size;
}

static inline void pack(struct column column, size_t code_size, char *restrict codes)
{
    const uint64_t below_base = (uint64_t)column.range.least - 1;
    const int64_t *cell = column.cells;
    if (column.range.any_absent) {
        UNROLLED
        for (size_t i = 0; i < column.count; i++, cell += column.step)
            memcpy(codes + i * code_size,
                   &(uint64_t){*cell == ABSENT ? 0 : (uint64_t)*cell - below_base}, code_size);
    } else {
        UNROLLED
        for (size_t i = 0; i < column.count; i++, cell += column.step)
            memcpy(codes + i * code_size, &(uint64_t){(uint64_t)*cell - below_base}, code_size);
    }
}

static bool put_column(const struct rows *rows, uint32_t slot, struct extremes range,
                       struct strings *strings, struct buffer *out)
{
    const struct column column = column_of(rows, slot, range, strings);
    if (column.range.greatest == ABSENT)
        return false;
    const size_t code_size = choose_code_size(column.range);
    const struct field *const field = &rows->kind->fields[slot];
    buffer_add_char(out, (char)field->name->size);
    buffer_add_text(out, field->name);
    char *const fixed = buffer_extend(out, COLUMN_FIXED_SIZE + code_size * rows->count);
    fixed[AT_TYPE] = (char)field->type;
    fixed[AT_CODE_SIZE] = (char)code_size;
    store_i64(fixed + AT_BASE, column.range.least);
    char *const codes = fixed + COLUMN_FIXED_SIZE;
    /* A constant size in each branch lets the compiler make a tight loop of it. */
    if (code_size == 1)
        pack(column, 1, codes);
    else if (code_size == 2)
        pack(column, 2, codes);
    else if (code_size == 4)
        pack(column, 4, codes);
    else if (code_size == 8)
        pack(column, 8, codes);
    return true;
}

/* Returns false, and writes nothing, if it would be too large. */
static bool put_payload(const struct rows *rows, struct buffer *out)
{
    static struct strings strings;
    static struct buffer columns;
    strings.count = columns.size = 0;
    if (!strings.capacity || ++strings.generation == 0)
        grow_strings(&strings);

    static struct extremes ranges[FIELDS_MAX];
    rows_extremes(rows, ranges);
    uint32_t column_count = 0;
    for (uint32_t slot = 0; slot < rows->width; slot++)
        column_count += put_column(rows, slot, ranges[slot], &strings, &columns);
    const size_t size_max = rows->count > 1 ? PAYLOAD_BUDGET : FRAME_PAYLOAD_MAX;
    size_t size = 8 + columns.size;
    text_pool_limit_resident();
    for (size_t i = 0; i < strings.count && size <= size_max; i++)
        size += 4 + strings.texts[i]->size;
    if (size > size_max)
        return false;

    store_u32(buffer_extend(out, 4), (uint32_t)strings.count);
    store_u32(buffer_extend(out, 4), column_count);
    for (size_t i = 0; i < strings.count; i++) {
        store_u32(buffer_extend(out, 4), strings.texts[i]->size);
        buffer_add_text(out, strings.texts[i]);
    }
    buffer_add(out, columns.bytes, columns.size);
    return true;
}

uint32_t frame_encode(const struct rows *rows, uint32_t first, struct buffer *out)
{
    struct rows part = *rows;
    part.buffer.bytes += first * record_size_for(rows->width);
    part.count -= first;

    const struct text *const name = rows->kind->name;
    const size_t header_at = out->size;
    memset(buffer_extend(out, FRAME_FIXED_SIZE), 0, FRAME_FIXED_SIZE);
    buffer_add_text(out, name);
    const size_t payload_at = out->size;
    for (; !put_payload(&part, out); part.count /= 2) {
        if (part.count == 1)
            fatal("a '%s' record is over the limit of %d bytes", name->bytes, FRAME_PAYLOAD_MAX);
    }

    const struct bounds bounds = rows_bounds(&part);
    uint8_t *const header = (uint8_t *)out->bytes + header_at;
    store_u32(header + AT_MAGIC, FRAME_MAGIC);
    header[AT_VERSION] = STREAM_VERSION;
    header[AT_NAME_SIZE] = (uint8_t)name->size;
    store_u32(header + AT_COUNT, part.count);
    store_i64(header + AT_FIRST, bounds.first_ns);
    store_i64(header + AT_LAST, bounds.last_ns);
    store_i64(header + AT_FIRST_ITERATION, bounds.first_iteration);
    store_i64(header + AT_LAST_ITERATION, bounds.last_iteration);
    frame_seal(header, out->size - payload_at);
    return part.count;
}
