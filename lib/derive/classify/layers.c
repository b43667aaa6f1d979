/*
 * An anchor is an op that runs once in each layer. The ops from one anchor to the next are a gap.
 * A pass is a series of anchors that goes once through the model, forward or backward.
 */
#include "derive/classify/layers.h"

#include <ctype.h>
#include <strings.h>

#include "base/map.h"
#include "base/memory.h"

enum { LAYER_OPS_MIN = 3, LAYER_DIGITS_MAX = 6 };

static bool ends_with_layer_word(const char *start, const char *end)
{
    static const char *const words[] = {"layer", "layers", "block", "blocks", ".h"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const size_t size = strlen(words[i]);
        if ((size_t)(end - start) >= size && strncasecmp(end - size, words[i], size) == 0)
            return true;
    }
    return false;
}

int32_t layer_in_module(const struct text *module)
{
    for (const char *at = module ? module->bytes : ""; (at = strpbrk(at, "._")); at++) {
        const size_t digits = strspn(at + 1, "0123456789");
        if (digits && digits <= LAYER_DIGITS_MAX && !isalpha((unsigned char)at[1 + digits]) &&
            ends_with_layer_word(module->bytes, at))
            return (int32_t)strtol(at + 1, NULL, 10);
    }
    return NO_LAYER;
}

/* How the calls of one type divide the step. */
struct candidate {
    const struct step_op *op; /* its first call */
    size_t calls, latest, gap;
    uint64_t sum_at_latest, gap_sum; /* sums of the types: equal sums mean equal ops */
    size_t products_at_latest;
    size_t repeats, covered; /* gaps that equal the gap before them, and their ops */
};

static void find_candidates(struct map *candidates, const struct step_op *ops, size_t count)
{
    uint64_t sum = 0;
    size_t products = 0;
    for (size_t i = 0; i < count; i++) {
        struct candidate *const one = map_obtain(candidates, ops[i].type, sizeof *one);
        const uint64_t gap_sum = sum - one->sum_at_latest;
        one->gap = i - one->latest;
        if (one->calls >= 2 && gap_sum == one->gap_sum && one->gap >= LAYER_OPS_MIN &&
            products > one->products_at_latest) {
            one->covered += one->repeats++ ? one->gap : 3 * one->gap;
        }
        if (!one->calls++)
            one->op = &ops[i];
        one->latest = i;
        one->gap_sum = gap_sum;
        one->sum_at_latest = sum;
        one->products_at_latest = products;
        sum += ops[i].type;
        products += ops[i].category == CATEGORY_MATMUL || ops[i].category == CATEGORY_CONV;
    }
}

/* Returns an op of the anchor's type, or null. Attention is the best anchor. */
static const struct step_op *choose_anchor(const struct map *candidates, size_t count,
                                           bool is_backward, bool is_step)
{
    const struct step_op *best = NULL;
    size_t best_score = 0;
    const struct candidate *one = NULL;
    MAP_EACH (one, candidates) {
        size_t score = is_step && one->covered >= count / 4 ? MIN(one->covered, count) : 0;
        if (one->op->category == CATEGORY_ATTENTION && one->calls >= 2)
            score = count + one->calls;
        if (one->op->is_backward != is_backward || !score)
            continue;
        if (score > best_score || (score == best_score && one->op < best)) {
            best = one->op;
            best_score = score;
        }
    }
    return best;
}

static bool has_product(const struct step_op *op, const struct step_op *end)
{
    while (op < end && op->category != CATEGORY_MATMUL && op->category != CATEGORY_CONV)
        op++;
    return op < end;
}

/* A layer begins as long before its anchor as the first two layers have the same ops there. */
static void number_pass(struct step_op *ops, size_t count, const size_t *anchors, size_t layers)
{
    if (layers < 2 || !has_product(ops + anchors[0], ops + anchors[1]))
        return;
    size_t shortest = SIZE_MAX, lead = 0, tail = 1;
    for (size_t i = 1; i < layers; i++)
        shortest = MIN(shortest, anchors[i] - anchors[i - 1]);
    while (lead + 1 < shortest && lead < anchors[0] &&
           ops[anchors[0] - lead - 1].layer == NO_LAYER &&
           ops[anchors[0] - lead - 1].type == ops[anchors[1] - lead - 1].type)
        lead++;
    const size_t last = anchors[layers - 1], before = anchors[layers - 2];
    while (lead + tail < last - before && last + tail < count &&
           ops[last + tail].type == ops[before + tail].type)
        tail++;
    for (size_t i = 0; i < layers; i++) {
        const size_t end = i + 1 < layers ? anchors[i + 1] - lead : last + tail;
        for (size_t at = anchors[i] - lead; at < end; at++)
            ops[at].layer = (int32_t)(ops[last].is_backward ? layers - 1 - i : i);
    }
}

static size_t gap_at(const size_t *anchors, size_t count, size_t index)
{
    return index && index < count ? anchors[index] - anchors[index - 1] : 0;
}

/*
 * Between two passes, such as microbatches, the gap is longer than those beside it. That is also
 * true where two types of layer alternate, but then the gap comes again after one layer.
 */
static bool starts_pass(const struct step_op *ops, const size_t *anchors, size_t count, size_t i)
{
    const size_t gap = gap_at(anchors, count, i);
    if (ops[anchors[i]].is_backward != ops[anchors[i - 1]].is_backward)
        return true;
    const size_t before = gap_at(anchors, count, i - 1), after = gap_at(anchors, count, i + 1);
    if (!before || gap <= before || (after && gap <= after))
        return false;
    if (!after || ops[anchors[i + 1]].is_backward != ops[anchors[i]].is_backward)
        return ops[anchors[i - 1]].is_backward != ops[anchors[count - 1]].is_backward;
    return gap != gap_at(anchors, count, i - 2) && gap != gap_at(anchors, count, i + 2);
}

/* A forward anchor alone between two backward ones is a layer that is computed again. */
static size_t list_anchors(size_t *anchors, const struct step_op *ops, size_t count,
                           const struct step_op *forward, const struct step_op *backward)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_backward = backward && ops[i].type == backward->type;
        if (is_backward && found >= 2 && !ops[anchors[found - 1]].is_backward &&
            ops[anchors[found - 2]].is_backward)
            found--;
        if (is_backward || (forward && ops[i].type == forward->type))
            anchors[found++] = i;
    }
    return found;
}

void layers_find(struct step_op *ops, size_t count, bool is_step)
{
    struct map candidates = {0};
    find_candidates(&candidates, ops, count);
    const struct step_op *const forward = choose_anchor(&candidates, count, false, is_step);
    const struct step_op *const backward = choose_anchor(&candidates, count, true, is_step);
    map_free(&candidates, free);
    if (!forward && !backward)
        return;
    size_t *const anchors = xcalloc(count, sizeof *anchors);
    const size_t found = list_anchors(anchors, ops, count, forward, backward);
    for (size_t first = 0, i = 1; i <= found; i++) {
        if (i == found || starts_pass(ops, anchors, found, i)) {
            number_pass(ops, count, anchors + first, i - first);
            first = i;
        }
    }
    free(anchors);
}
