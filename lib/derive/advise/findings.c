#include "derive/advise/findings.h"

#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/budget/stake.h"
#include "derive/advise/gpu_wording.h"
#include "derive/common/variant_finder.h"
#include "model/advice.h"

#define MERGE_MARK " That is the worst of "

struct device_finding {
    struct advice advice; /* first, for worst_first() */
    const struct variant *variant;
};

struct advice advice_of(const char *rule)
{
    struct advice advice = advice_blank;
    advice.rule = text_of(rule);
    return advice;
}

bool is_of_device(const struct advice *advice)
{
    return advice->devices != ABSENT;
}

static bool is_unchecked(const struct advice *advice)
{
    return text_is(advice->rule, "info_unchecked");
}

/* A total order, so that the order of the input has no effect. */
static int worst_first(const void *a, const void *b, void *context)
{
    (void)context;
    const struct advice *const left = a, *const right = b;
    const int64_t keys[][2] = {
        {right->stake_ns, left->stake_ns},
        {advice_costs_memory(right), advice_costs_memory(left)},
        {is_unchecked(right), is_unchecked(left)},
        {text_starts_with(left->rule, "info_"), text_starts_with(right->rule, "info_")},
        {text_compare(left->rule, right->rule), 0},
        {is_unchecked(left) ? text_compare(left->cause, right->cause) : 0, 0},
        {right->time_ns, left->time_ns},
        {right->size_bytes, left->size_bytes},
        {left->rank, right->rank}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return text_compare(left->text, right->text);
}

static void push(struct sorter *sorter, int64_t key, struct advice advice)
{
    advice.head = advice_blank.head;
    sorter->compare = worst_first;
    sorter_push(sorter, key, &advice, sizeof advice);
}

void findings_use_budget(struct findings *findings, const struct run_budget *run)
{
    if (run)
        *APPEND(findings->runs, findings->run_count) = run;
}

void findings_forget_budgets(struct findings *findings)
{
    free((void *)findings->runs);
    findings->runs = NULL;
    findings->run_count = 0;
}

/* A finding about a device is limited by that device's budget, and any other by all of them. */
static struct advice limited(const struct findings *findings, struct advice advice)
{
    for (size_t i = 0; i < findings->run_count && is_of_device(&advice); i++) {
        const struct run_budget *const run = findings->runs[i];
        if (run->device == advice.device && or_else(run->rank, advice.rank) == advice.rank)
            stake_limit(&advice, &run, 1);
    }
    stake_limit(&advice, findings->runs, findings->run_count);
    return advice;
}

static struct advice worded(const struct findings *findings, struct advice advice)
{
    if (findings->is_about_gpu)
        advice.remedy = gpu_remedy(&advice);
    return advice;
}

void findings_add(struct findings *findings, const struct advice *advice)
{
    if (is_unchecked(advice) && advice->text &&
        map_put(&findings->unchecked, advice->text->hash, findings))
        return;
    push(&findings->ranked, 0, limited(findings, worded(findings, *advice)));
}

void findings_add_of_device(struct findings *findings, const struct advice *advice)
{
    if (findings->ignores_devices)
        return;
    if (is_unchecked(advice)) {
        findings_add(findings, advice);
        return;
    }
    const struct text *const parts[] = {advice->rule, advice->name, advice->cause};
    uint64_t key = findings->variant ? (uint64_t)(findings->variant - findings->variants.rows) : 0;
    key = hash_word(key);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = hash_word(key + (parts[i] ? parts[i]->hash : 0));
    struct advice counted = worded(findings, *advice);
    counted.devices = MAX(advice->devices, 1);
    struct device_finding finding = {limited(findings, counted), findings->variant};
    finding.advice.head = advice_blank.head;
    findings->of_devices.compare = worst_first;
    sorter_push(&findings->of_devices, (int64_t)(key >> 2), &finding, sizeof finding);
}

static void merge_devices(struct findings *findings, int64_t key, struct device_finding first)
{
    const struct variant *const variant = findings->variants.count > 1 ? first.variant : NULL;
    struct advice worst = first.advice;
    struct sorter *const all = &findings->of_devices;
    worst.devices = 0;
    for (const struct advice *one; (one = sorter_peek_before(all, key + 1)); sorter_pop(all))
        worst.devices = add_clamped(worst.devices, one->devices);
    if (worst.devices > 1 && worst.text) {
        const char *const text = worst.text->bytes, *const mark = strstr(text, MERGE_MARK);
        const size_t size = MIN(mark ? (size_t)(mark - text) : strlen(text), TEXT_MAX / 8);
        worst.text = text_format("%.*s" MERGE_MARK "%" PRId64 " devices that show it.", (int)size,
                                 text, worst.devices);
    }
    if (variant && variant->name && worst.text)
        worst.text =
            text_format("%.2000s: %.*s", variant->name->bytes, TEXT_MAX / 4, worst.text->bytes);
    const int64_t devices = variant ? variant->devices : findings->devices;
    if (worst.devices > MAX(devices / 2, 1)) /* most devices have it: name none */
        worst.rank = worst.device = ABSENT;
    findings_add(findings, &worst);
}

void findings_finish(struct findings *findings, void (*put)(void *, const struct advice *),
                     void *state)
{
    int64_t key = 0;
    const struct advice *advice = NULL;
    variant_paths_shorten(&findings->variants);
    for (const struct device_finding *first; (first = sorter_peek(&findings->of_devices, &key));)
        merge_devices(findings, key, *first);
    for (; !failed() && (advice = sorter_peek(&findings->ranked, NULL));
         sorter_pop(&findings->ranked))
        put(state, advice);
    sorter_free(&findings->of_devices);
    sorter_free(&findings->ranked);
    map_free(&findings->unchecked, NULL);
    findings_forget_budgets(findings);
}

static struct phrase phrase_of(struct buffer *buffer)
{
    struct phrase phrase = {"?"};
    if (buffer->size && buffer->size < sizeof phrase.text)
        memcpy(phrase.text, buffer->bytes, buffer->size);
    buffer_free(buffer);
    return phrase;
}

struct phrase phrase_time(double ns)
{
    struct buffer buffer = {0};
    put_readable_time(&buffer, round_to_int(ns));
    return phrase_of(&buffer);
}

struct phrase phrase_size(double bytes)
{
    struct buffer buffer = {0};
    put_readable_size(&buffer, round_to_int(bytes));
    return phrase_of(&buffer);
}

struct phrase phrase_share(double fraction)
{
    struct buffer buffer = {0};
    put_readable_share(&buffer, fraction);
    return phrase_of(&buffer);
}
