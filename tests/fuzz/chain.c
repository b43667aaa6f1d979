/* The programs of a pipeline, one after another in this process, with files for pipes. */
#include <fcntl.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"
#include "derive/advise/advise.h"
#include "derive/classify/classify.h"
#include "derive/comm/comm.h"
#include "derive/hwts/join.h"
#include "derive/iter/iter.h"
#include "derive/mem/mem.h"
#include "derive/overlap/overlap.h"
#include "derive/pmu/metrics.h"
#include "derive/range/range_assignment.h"
#include "derive/roofline/roofline.h"
#include "derive/sort/sorting.h"
#include "derive/stat/statistics.h"
#include "harness.h"

enum { SINKS_PER_RUN = 2 };

static uint64_t dice;

size_t roll(size_t sides)
{
    dice = hash_word(dice);
    return dice % sides;
}

static int pipe_fd = -1;

struct writer *pipe_open(const char *program, bool is_read, struct writer_options encoding)
{
    if (pipe_fd >= 0)
        close(pipe_fd);
    if (is_read)
        unlink(program);
    pipe_fd = open(is_read ? program : "/dev/null", O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return writer_new(program, pipe_fd, encoding);
}

static void run_stage(struct stage stage, struct words in)
{
    stage_run(&stage, in);
    free(stage.state);
}

static void join(struct words in, struct writer *out)
{
    run_stage(join_stage(out), in);
}

static void metrics(struct words in, struct writer *out)
{
    run_stage(metrics_stage(out, roll(2)), in);
}

static void iterations(struct words in, struct writer *out)
{
    const size_t way = roll(8);
    const struct iter_options options = {.model = ABSENT,
                                         .finds_period = way == 0,
                                         .anchor = way == 1 ? "MatMul" : NULL,
                                         .falls_back = way > 4};
    run_stage(iter_stage(out, &options), in);
}

static void classes(struct words in, struct writer *out)
{
    run_stage(classify_stage(out), in);
}

static void memory(struct words in, struct writer *out)
{
    mem_run(&(struct mem_options){.writer = out}, in);
}

static void roofline(struct words in, struct writer *out)
{
    run_stage(roofline_stage(out, (struct roofline_options){.peak_gbps = roll(2) ? 1000 : 0}), in);
}

static void overlap(struct words in, struct writer *out)
{
    const struct overlap_options options = {.shortest_gap_ns = 1000, .adds_latency = roll(2)};
    run_stage(overlap_stage(out, options), in);
}

static void communication(struct words in, struct writer *out)
{
    const size_t way = roll(4);
    comm_analyse(
        &(struct comm_options){
            .writer = out, .summary = way == 1, .merge = way == 2, .align = way == 3},
        in);
}

static void advice(struct words in, struct writer *out)
{
    advise(&(struct advise_options){.writer = out,
                                    .limits = ADVISE_DEFAULT_LIMITS,
                                    .summary = !roll(4)},
           in);
}

static void ranges(struct words in, struct writer *out)
{
    static const char *const kinds[] = {"user_range", "torch_op", "call"};
    range_assignment_run(&(struct range_assignment_options){.kind = kinds[roll(COUNT_OF(kinds))]},
                         in, out);
}

static void statistics(struct words in, struct writer *out)
{
    const char *by[] = {"name", "rank", "base_type"};
    const struct statistics_options options = {.by = {by, 1 + roll(COUNT_OF(by))},
                                               .fields = roll(2) ? "duration_ns,flops" : NULL,
                                               .warmup = !roll(4),
                                               .calls = roll(4) ? 0 : 2};
    statistics_run(&options, in, out);
}

static void sort(struct words in, struct writer *out)
{
    struct sorting_options options = {.limit = INT64_MAX};
    if (!roll(4))
        options.keys.items[options.keys.count++] = (struct sort_key){TEXT("duration_ns"), true};
    sorting_run(&options, in, out);
}

static const struct filter {
    const char *program;
    void (*run)(struct words in, struct writer *out);
    size_t one_in; /* so many runs have it */
} filters[] = {
    {"prof-sort", sort, 8},          {"prof-hwts", join, 1},        {"prof-pmu", metrics, 1},
    {"prof-iter", iterations, 1},    {"prof-classify", classes, 2}, {"prof-roofline", roofline, 2},
    {"prof-overlap", overlap, 1},    {"prof-mem", memory, 2},       {"prof-range", ranges, 8},
    {"prof-comm", communication, 3}, {"prof-advise", advice, 4},    {"prof-stat", statistics, 12},
};

/* Returns the path of its output; or of its input, if it refused that. */
static const char *run_filter(const struct filter *filter, const char *path,
                              struct writer_options encoding)
{
    next_program();
    struct writer *const writer = pipe_open(filter->program, true, encoding);
    filter->run((struct words){&path, 1}, writer);
    writer_finish(writer);
    return failed() ? path : filter->program;
}

void chain_from_stream(const char *path, uint32_t checksum)
{
    dice = checksum;
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        if (!roll(filters[i].one_in))
            path = run_filter(&filters[i], path, (struct writer_options){.ndjson = !roll(16)});
    }
    for (size_t i = 0; i < SINKS_PER_RUN; i++)
        run_any_sink(path);
}

void chain_from_capture(const char *path, struct raw_options raw, uint32_t checksum)
{
    const char *const setting = getenv("FUZZ_ONE_IN");
    int64_t one_in = 1;
    if (setting && !parse_int(setting, &one_in))
        finding("FUZZ_ONE_IN is not a number");
    const bool goes_on = one_in && checksum % one_in == 0;
    struct writer *const writer = pipe_open("prof-decode", goes_on, (struct writer_options){0});
    decode_paths((struct words){&path, 1}, &(struct decode_options){.raw = raw}, writer);
    writer_finish(writer);
    if (goes_on && !failed())
        chain_from_stream("prof-decode", checksum);
}
