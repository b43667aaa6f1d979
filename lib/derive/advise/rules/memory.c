/* memory_leak, memory_fragmentation: from the records of prof-mem. They cost memory, not time. */
#include <inttypes.h>

#include "base/memory.h"
#include "derive/advise/rule.h"

enum {
    LEAK_MIN_STEPS = 2,
    LEAK_MIN_BYTES_PER_STEP = 1 << 20,
    UNUSED_MIN_BYTES = 256 << 20,
    OPS_MAX = 4096,
};
static const double leak_min_share_of_steps = 0.8, unused_min_share = 0.3;

struct kept_blocks {
    const struct text *op, *source;
    int64_t count, bytes;
};

struct memory_use {
    int64_t steps, first_growth_bytes;
    int64_t growing_steps, growth_bytes; /* after the first step, which may create lasting state */
    int64_t end_bytes, peak_bytes, reserved_bytes, cache_misses;
    struct map kept; /* by op and source: the blocks at the peak that are never released */
};

static void add_peak(struct memory_use *use, const struct memory_peak *peak)
{
    if (text_is(peak->component, "GE")) /* its pool is planned, and it has no such settings */
        return;
    use->peak_bytes = MAX(use->peak_bytes, peak->allocated_bytes);
    use->reserved_bytes = MAX(use->reserved_bytes, peak->max_reserved_bytes);
    use->cache_misses = add_clamped(use->cache_misses, MAX(peak->cache_misses, 0));
    if (peak->growth_bytes == ABSENT)
        return;
    use->end_bytes = peak->end_bytes;
    if (!use->steps++) {
        use->first_growth_bytes = peak->growth_bytes;
        return;
    }
    use->growing_steps += peak->growth_bytes >= LEAK_MIN_BYTES_PER_STEP;
    use->growth_bytes = add_clamped(use->growth_bytes, peak->growth_bytes);
}

static void add_block(struct memory_use *use, const struct live_block *block)
{
    if (!block->op || block->is_remainder == true || block->lifetime_ns != ABSENT)
        return;
    const uint64_t key = hash_word(block->op->hash) + (block->source ? block->source->hash : 0);
    if (use->kept.count >= OPS_MAX && !map_get(&use->kept, key))
        return;
    struct kept_blocks *const kept = map_obtain(&use->kept, key, sizeof *kept);
    *kept = (struct kept_blocks){block->op, block->source, kept->count + 1,
                                 add_clamped(kept->bytes, MAX(block->size_bytes, 0))};
}

static void on_record(struct rule_run *run, const struct record *record)
{
    if (record->kind == KIND_MEMORY_PEAK)
        add_peak(rule_device_state(run, as_memory_peak(record)->device), as_memory_peak(record));
    else
        add_block(rule_device_state(run, as_live_block(record)->device), as_live_block(record));
}

/* An op that leaks in every step has a block from each step before the last. */
static const struct kept_blocks *find_suspect(const struct memory_use *use)
{
    const struct kept_blocks *kept, *most = NULL;
    MAP_EACH (kept, &use->kept) {
        if (kept->count >= MAX(use->growing_steps, 2) && (!most || kept->bytes > most->bytes))
            most = kept;
    }
    return most;
}

static void check_leak(struct rule_run *run, const struct job_rank *job_rank, struct memory_use use)
{
    int64_t steps = use.steps - 1;
    if (steps == 1 && use.first_growth_bytes == use.growth_bytes) { /* too equal for chance */
        steps = 2;
        use.growing_steps *= 2;
        use.growth_bytes = add_clamped(use.growth_bytes, use.growth_bytes);
    }
    if (use.growing_steps < LEAK_MIN_STEPS ||
        (double)use.growing_steps < leak_min_share_of_steps * (double)steps ||
        use.growth_bytes / steps < LEAK_MIN_BYTES_PER_STEP)
        return;
    struct advice advice = advice_about(job_rank, "memory_leak");
    advice.size_bytes = use.growth_bytes / steps;
    advice.count = use.growing_steps;
    advice.text = text_format("The memory allocated on %s grows in %" PRId64 " of its last %" PRId64
                              " steps, by %s a step on average. It ends at %s.",
                              job_rank_name(job_rank), use.growing_steps, steps,
                              SIZE((double)advice.size_bytes), SIZE((double)use.end_bytes));
    const struct kept_blocks *const suspect = find_suspect(&use);
    if (suspect) {
        advice.name = suspect->op;
        advice.text = text_format(
            "%s At the peak, %.200s%s%.200s holds %" PRId64 " blocks (%s) that are never released.",
            advice.text->bytes, suspect->op->bytes, suspect->source ? " in " : "",
            text_or(suspect->source, ""), suspect->count, SIZE((double)suspect->bytes));
    }
    advice.remedy = TEXT("Look for tensors that each step keeps, such as losses in a list; keep "
                         ".item() or .detach() of them instead. prof-mem lists the blocks. A KV "
                         "cache that grows by design looks the same.");
    findings_add_of_device(run->findings, &advice);
}

static void check_fragmentation(struct rule_run *run, const struct job_rank *job_rank,
                                const struct memory_use *use)
{
    const int64_t unused = use->reserved_bytes - use->peak_bytes;
    const double share = share_of((double)unused, (double)use->reserved_bytes);
    if (unused < UNUSED_MIN_BYTES || share < unused_min_share)
        return;
    struct advice advice = advice_about(job_rank, "memory_fragmentation");
    advice.size_bytes = unused;
    advice.count = use->cache_misses;
    const struct text *const inference =
        use->cache_misses
            ? text_format("It reserved more %" PRId64 " time%s although it had enough free bytes, "
                          "so its free memory is in pieces that do not fit.",
                          use->cache_misses, plural_suffix(use->cache_misses))
            : TEXT("Either its free memory is in pieces that do not fit, or it is left from a "
                   "higher peak before profiling.");
    advice.text = text_format("PyTorch's allocator on %s reserves %s, but tensors use at most %s. "
                              "So %s (%s) is unused. %s",
                              job_rank_name(job_rank), SIZE((double)use->reserved_bytes),
                              SIZE((double)use->peak_bytes), SIZE((double)unused), SHARE(share),
                              inference->bytes);
    advice.remedy = TEXT("If memory is short, set PYTORCH_NPU_ALLOC_CONF=expandable_segments:True, "
                         "or pad tensors to a few fixed sizes. After a one-time peak, call "
                         "torch_npu.npu.empty_cache().");
    findings_add_of_device(run->findings, &advice);
}

static void check_device(struct rule_run *run, const struct job_rank *job_rank, void *state)
{
    struct memory_use *const use = state;
    check_leak(run, job_rank, *use);
    check_fragmentation(run, job_rank, use);
    if (use->peak_bytes && use->steps < LEAK_MIN_STEPS)
        rule_cannot_run(run, "check memory_leak", "profile three steps or more");
    map_free(&use->kept, free);
}

static void check_capture(struct rule_run *run)
{
    if (run->has_kind[KIND_TORCH_MEMORY] && !run->has_kind[KIND_MEMORY_PEAK])
        rule_cannot_run(run, "check memory_leak and memory_fragmentation", "add prof-mem");
}

const struct rule memory_rule = {
    .kinds = {KIND_MEMORY_PEAK, KIND_LIVE_BLOCK},
    .device_state_size = sizeof(struct memory_use),
    .record = on_record,
    .check_device = check_device,
    .check_capture = check_capture,
};
