#include "derive/advise/fusion/patterns.h"

#include "base/memory.h"
#include "base/recent.h"

static const struct fusion fusions[] = {
#define FUSION(type, name, replacement, sequence) {type, name, replacement, sequence},
#include "derive/advise/fusion/fusions.def"
#undef FUSION
};
_Static_assert(COUNT_OF(fusions) <= FUSIONS_MAX, "type_fits has a bit for each row");

/* The parsed sequence of a row. */
struct elements {
    size_t count;
    struct element {
        const struct text *patterns;
        bool is_optional, repeats, stays;
    } items[ELEMENTS_MAX];
};

static struct element parse_element(const char *word, size_t size)
{
    struct element element = {.is_optional = *word == '[' || *word == '{', .repeats = *word == '{'};
    const char *const end = word + size - element.is_optional;
    word += element.is_optional;
    element.stays = *word == '=';
    struct buffer patterns = {0};
    for (word += element.stays; word < end; word++)
        buffer_add(&patterns, *word == '|' ? " " : word, 1);
    element.patterns = text_of_buffer(&patterns);
    buffer_free(&patterns);
    return element;
}

static const struct elements *elements_of(size_t row)
{
    static struct elements parsed[COUNT_OF(fusions)];
    struct elements *const elements = &parsed[row];
    if (elements->count)
        return elements;
    const char *word = fusions[row].sequence;
    for (size_t size; (size = strcspn(word, " ")); word += size + (word[size] == ' ')) {
        if (elements->count == ELEMENTS_MAX)
            fatal("the sequence of '%s' has over %d elements", fusions[row].name, ELEMENTS_MAX);
        elements->items[elements->count++] = parse_element(word, size);
    }
    return elements;
}

static struct type_fits work_out_fits(const struct text *type)
{
    struct type_fits fits = {0};
    for (size_t row = 0; row < COUNT_OF(fusions); row++) {
        const struct elements *const elements = elements_of(row);
        bool may_start = true;
        for (size_t i = 0; i < elements->count; i++) {
            if (type_matches(type, elements->items[i].patterns->bytes)) {
                fits.elements[row] |= (uint16_t)(1U << i);
                fits.starts |= (uint64_t)may_start << row;
            }
            may_start &= elements->items[i].is_optional;
        }
    }
    return fits;
}

/* Types are without limit, but the ways in which they can fit the table are few. */
const struct type_fits *type_fits_of(const struct text *type)
{
    static struct recent by_type;
    static struct map distinct;
    const struct type_fits *const *const cached = recent_get(&by_type, type->hash);
    if (cached)
        return *cached;
    const struct type_fits fits = work_out_fits(type);
    uint64_t key = 0;
    for (size_t row = 0; row < COUNT_OF(fusions); row++)
        key = hash_word(key + fits.elements[row] + 1);
    struct type_fits *const kept = map_obtain(&distinct, key, sizeof fits);
    *kept = fits;
    recent_put(&by_type, type->hash, (const void *)&kept, sizeof(struct type_fits *));
    return kept;
}

struct attempt {
    const struct sequence_op *ops;
    size_t count, row;
    const struct elements *elements;
};

/* Extends the match by the elements from `index` on. Each takes as many ops as it can. */
// NOLINTNEXTLINE(misc-no-recursion): at most MATCH_OPS_MAX + ELEMENTS_MAX deep
static bool match_from(const struct attempt *attempt, size_t index, struct fusion_match *match)
{
    if (index == attempt->elements->count)
        return true;
    const struct element *const element = &attempt->elements->items[index];
    const struct fusion_match before = *match;
    if (before.count < attempt->count &&
        attempt->ops[before.count].fits->elements[attempt->row] >> index & 1) {
        match->stays |= (uint32_t)element->stays << match->count++;
        if (match_from(attempt, index + !element->repeats, match))
            return true;
        *match = before;
    }
    return element->is_optional && match_from(attempt, index + 1, match);
}

/*
 * Without data types, two casts in a row are more likely to be for two tensors, so only a pair
 * around another op counts.
 */
static bool is_round_trip(const struct sequence_op *first, const struct sequence_op *last)
{
    if (!first->input_dtypes || !last->output_dtypes)
        return last > first + 1 && !text_equal(first[1].type, first->type);
    return text_equal(first->input_dtypes, last->output_dtypes) &&
           text_equal(first->output_dtypes, last->input_dtypes) &&
           (last > first + 1 || text_equal(first->shapes, last->shapes));
}

/* Tries the rows before `end_row`. */
static bool find_first(const struct sequence_op *ops, size_t count, size_t end_row,
                       struct fusion_match *match)
{
    for (uint64_t rows = ops->fits->starts; rows; rows &= rows - 1) {
        const size_t row = (size_t)__builtin_ctzll(rows);
        if (row >= end_row)
            break;
        const struct attempt attempt = {ops, MIN(count, MATCH_OPS_MAX), row, elements_of(row)};
        *match = (struct fusion_match){.fusion = &fusions[row]};
        if (match_from(&attempt, 0, match) &&
            (fusions[row].type != ROUND_TRIP || is_round_trip(ops, &ops[match->count - 1])))
            return true;
    }
    return false;
}

bool fusion_find(const struct sequence_op *ops, size_t count, struct fusion_match *match)
{
    if (!find_first(ops, count, COUNT_OF(fusions), match))
        return false;
    struct fusion_match other;
    for (size_t i = 1; i < match->count; i++) {
        if (!(match->stays >> i & 1) &&
            find_first(ops + i, count - i, (size_t)(match->fusion - fusions), &other))
            return false;
    }
    return true;
}
