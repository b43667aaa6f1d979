#include "model/groups/sketch.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "base/number.h"

/* An index is a double's exponent and the first six bits of its fraction, with its sign. */
enum { DROPPED_BITS = 52 - 6, INDEX_MAX = (0x7FF << 6) - 1 };

static double bin_middle(int64_t index)
{
    const uint64_t bits = (2 * (uint64_t)llabs(index) + 1) << (DROPPED_BITS - 1);
    return index ? copysign(load_f64(&bits), (double)index) : 0;
}

/* The first bin that is not below `index`. The loop has no branch to mispredict. */
static size_t find_bin(const struct sketch *sketch, int64_t index)
{
    size_t at = 0;
    for (size_t span = sketch->bin_count; span > 1; span -= span / 2)
        at += sketch->bins[at + span / 2 - 1].index < index ? span / 2 : 0;
    return at + (sketch->bin_count && sketch->bins[at].index < index);
}

void sketch_add_bin(struct sketch *sketch, struct sketch_bin bin)
{
    const size_t at = find_bin(sketch, bin.index);
    sketch->count = add_clamped(sketch->count, bin.count);
    if (at < sketch->bin_count && sketch->bins[at].index == bin.index) {
        sketch->bins[at].count = add_clamped(sketch->bins[at].count, bin.count);
        return;
    }
    if (sketch->bin_count == sketch->capacity) {
        sketch->capacity = MAX(1, 2 * sketch->capacity);
        sketch->bins = xrealloc(sketch->bins, sketch->capacity * sizeof bin);
    }
    memmove(&sketch->bins[at + 1], &sketch->bins[at], (sketch->bin_count++ - at) * sizeof bin);
    sketch->bins[at] = bin;
}

void sketch_add(struct sketch *sketch, double number)
{
    const double magnitude = fabs(number);
    const int64_t index = (int64_t)(load_u64(&magnitude) >> DROPPED_BITS);
    sketch_add_bin(sketch, (struct sketch_bin){number < 0 ? -index : index, 1});
}

void sketch_free(struct sketch *sketch)
{
    free(sketch->bins);
    *sketch = (struct sketch){0};
}

double sketch_percentile(const struct sketch *sketch, int percent)
{
    int64_t rank = sketch->count / 100 * percent + (sketch->count % 100 * percent + 99) / 100;
    for (size_t i = 0; i < sketch->bin_count; i++) {
        rank -= sketch->bins[i].count;
        if (rank <= 0)
            return bin_middle(sketch->bins[i].index);
    }
    return ABSENT_REAL;
}

void sketch_put(struct buffer *out, const struct sketch *sketch)
{
    for (size_t i = 0; i < sketch->bin_count; i++) {
        if (i)
            buffer_add_char(out, ' ');
        put_int(out, sketch->bins[i].index - (i ? sketch->bins[i - 1].index : 0));
        buffer_add_char(out, ':');
        put_int(out, sketch->bins[i].count);
    }
}

bool sketch_add_text(struct sketch *sketch, const char *text)
{
    for (int64_t index = 0; *text;) {
        char *end = NULL;
        index = add_clamped(index, strtoll(text, &end, 10));
        if (end == text || *end != ':' || llabs(index) > INDEX_MAX)
            return false;
        const int64_t count = strtoll(end + 1, &end, 10);
        if (count <= 0 || (*end && *end != ' '))
            return false;
        sketch_add_bin(sketch, (struct sketch_bin){index, count});
        text = end;
    }
    return true;
}
