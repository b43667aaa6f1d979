/* A JOB folder of 2020 to 2022, in place of the PROF folder. */
#include <inttypes.h>
#include <stdio.h>

#include "base/io/output.h"
#include "job.h"
#include "parts.h"

enum { MODEL_STREAM = 519, LOGICAL_STREAM = 3, HCCL_STREAM = 520, FIRST_WIDE_TASK = 30000 };
enum { JOB_NUMBER = 9999011, OPS_PER_LAYER = 2 * JOB_OP_TYPES, REDUCES = 2, TDT_BATCH = 2 };

static int64_t year;
static bool lacks_start_log, is_bare, is_sampled;

static const struct flag flags[] = {
    {0, "job", "YEAR", "write a JOB folder in the style of 2020, 2021 or 2022", .integer = &year},
    {0, "no-start-log", NULL, "the job has no dev_start.log", .on = &lacks_start_log},
    {0, "trace-only", NULL, "the job has a training trace and nothing else", .on = &is_bare},
    {0, "sampled-cores", NULL, "the job's AI Core counters are sample-based", .on = &is_sampled},
    {0},
};

static const struct {
    const char *first, *later;
} file_names[JOB_FILES] = {
    [JOB_TRACE] = {"training_trace.46.dev.profiler_default_tag", "training_trace.data"},
    [JOB_HWTS] = {"hwts.log.data.45.dev.profiler_default_tag", "hwts.data"},
    [JOB_CORES] = {"aicore.data.43.dev.profiler_default_tag", "aicore.data"},
    [JOB_L2] = {"l2_cache.data.47.dev.profiler_default_tag", "l2_cache.data"},
    [JOB_TASKS] = {"Framework.host.vm.task_desc_info", "Framework.task_desc_info"},
    [JOB_TENSORS] = {"Framework.host.vm.graph_desc_info", "Framework.tensor_data_info"},
    [JOB_HASHES] = {"Framework.hash_dic", "Framework.hash_dic"},
    [JOB_RUNTIME] = {"runtime.host.runtime", "runtime.task_track"},
    [JOB_HCCL] = {"HCCL.hcom_allReduce_1_1_0", "HCCL.hcom_allReduce_1_1_0"},
    [JOB_AICPU] = {"DATA_PREPROCESS.dev.AICPU", "DATA_PREPROCESS.AICPU"},
    [JOB_DP] = {"DATA_PREPROCESS.dev.DP", "DATA_PREPROCESS.DP"},
    [JOB_TDT] = {"DATA_PREPROCESS.dev.TDT", "DATA_PREPROCESS.TDT"},
};

static uint64_t ticks(const struct job *job)
{
    return counter_ticks(&job->counter, job->now_ns);
}

static void spend(struct job *job, int64_t ns)
{
    job->now_ns += rng_around(&job->rng, ns / 10, 20) * 10;
}

static void mark(struct job *job, uint64_t tag, uint16_t stream)
{
    spend(job, 500);
    char *const record = family_add(&job->files[JOB_TRACE], 20);
    store_u64(record, tag);
    store_u16(record + 10, stream);
    store_u64(record + 12, ticks(job));
}

static char *hwts_record(struct job *job, enum job_file file, size_t size, int64_t task)
{
    const int64_t count = job->files[file].records;
    char *const record = family_add(&job->files[file], size);
    store_u8(record, (uint8_t)(count << 4));
    store_u16(record + 2, 0x6BD3);
    store_u16(record + 6, (uint16_t)task);
    return record;
}

static void log_task(struct job *job, int64_t stream, int64_t task, bool is_end)
{
    char *const record = hwts_record(job, JOB_HWTS, 64, task);
    store_u8(record, (uint8_t)(load_u8(record) | is_end));
    store_u64(record + 8, ticks(job));
    store_u32(record + 16, (uint32_t)stream);
}

/* Counter i is (i + 1) / 16 of the cycles. */
static void count_events(char *counters, int64_t cycles)
{
    for (int64_t i = 0; i < 8; i++)
        store_i64(counters + 8 * i, cycles / 16 * (i + 1));
}

static void log_counters(struct job *job, const struct job_op *op)
{
    const int64_t cycles = 16000 * op->blocks;
    if (is_sampled) {
        char *const sample = family_add(&job->files[JOB_CORES], 96);
        store_u8(sample, 1);
        count_events(sample + 8, cycles);
        store_i64(sample + 72, cycles);
        store_u64(sample + 80, ticks(job));
        store_u8(sample + 88, 8);
        store_u8(sample + 89, (uint8_t)(op->task % 2));
    } else {
        char *const record = hwts_record(job, JOB_CORES, 128, op->task);
        store_i64(record + 16, cycles);
        count_events(record + 32, cycles);
        store_u32(record + 96, MODEL_STREAM);
    }
    char *const cache = family_add(&job->files[JOB_L2], 72);
    store_u16(cache + 2, MODEL_STREAM);
    store_u16(cache + 4, (uint16_t)op->task);
    store_u64(cache + 8, 750);
    store_u64(cache + 16, 1000);
    store_u64(cache + 24, 125);
}

static void run_task(struct job *job, int64_t stream, int64_t task, const char *name)
{
    spend(job, 300);
    const int64_t start_ns = job->now_ns;
    if (!is_bare)
        log_task(job, stream, task, false);
    spend(job, 20000);
    if (is_bare)
        return;
    log_task(job, stream, task, true);
    if (truth_begin("task")) {
        truth_int("device", job->device);
        truth_int("stream", stream);
        truth_int("task", task);
        truth_string("name", name);
        truth_span(&job->counter, start_ns, job->now_ns);
        truth_end();
    }
}

static void run_ops(struct job *job, size_t from, size_t to)
{
    for (const struct job_op *op = job->ops + from; op < job->ops + to; op++) {
        const uint64_t start = ticks(job);
        run_task(job, MODEL_STREAM, op->task, op->name);
        if (!is_bare && op->blocks)
            log_counters(job, op);
        else if (!is_bare)
            job_log_aicpu(job, op, start + 100, ticks(job));
    }
}

/* The second reduce lies inside the first, on a stream of its own. */
static void run_reduces(struct job *job)
{
    mark(job, 3, HCCL_STREAM);
    mark(job, 5, HCCL_STREAM + 1);
    for (int64_t i = 0; year == 2022 && i < JOB_HCCL_TASKS; i++)
        run_task(job, HCCL_STREAM, i + 1, job_hccl_tasks[i]);
    mark(job, 6, HCCL_STREAM + 1);
    mark(job, 4, HCCL_STREAM);
}

static void run_step(struct job *job, int64_t step, int64_t *last_end_ns)
{
    spend(job, 40000);
    mark(job, JOB_NUMBER, MODEL_STREAM);
    for (int64_t i = 1; !is_bare && i <= TDT_BATCH; i++)
        job_log_queue(job, JOB_TDT, ticks(job), (step - 1) * TDT_BATCH + i);
    if (!is_bare)
        job_log_queue(job, JOB_DP, ticks(job), step);
    run_ops(job, 0, 1);
    mark(job, 1, MODEL_STREAM);
    const int64_t forward_ns = job->now_ns;
    run_ops(job, 1, job->op_count - 1);
    mark(job, 2, MODEL_STREAM);
    const int64_t backward_ns = job->now_ns;
    run_reduces(job);
    run_ops(job, job->op_count - 1, job->op_count);
    run_task(job, MODEL_STREAM, job->ops[job->op_count - 1].task + 1, "EVENT_RECORD");
    mark(job, year == 2020 ? 255 : 65535, MODEL_STREAM);
    if (truth_begin("iteration")) {
        truth_int("device", job->device);
        truth_int("iteration", step);
        truth_int("time_ns", job->now_ns - or_else(*last_end_ns, forward_ns));
        truth_int("fp_bp_ns", backward_ns - forward_ns);
        truth_int("refresh_ns", job->now_ns - backward_ns);
        truth_int("data_aug_ns", step == 1 ? ABSENT : forward_ns - *last_end_ns);
        truth_int("reduces", REDUCES);
        truth_end();
    }
    *last_end_ns = job->now_ns;
}

static void plan_ops(struct job *job, int64_t layers)
{
    static const char *const types[JOB_OP_TYPES] = {"MatMul", "Relu", "Add"};
    job->op_count = 1 + (size_t)layers * OPS_PER_LAYER;
    job->ops = xcalloc(job->op_count, sizeof *job->ops);
    for (size_t i = 0; i < job->op_count; i++) {
        const char *const type = i ? types[i % JOB_OP_TYPES] : "GetNext";
        job->ops[i] = (struct job_op){.name = xformat("Default/%s-op%zu", type, i),
                                      .type = type,
                                      .task = (year == 2020 ? FIRST_WIDE_TASK : 1) + (int64_t)i,
                                      .stream = year == 2020 ? LOGICAL_STREAM : MODEL_STREAM,
                                      .blocks = i ? 1 << i % 6 : 0};
    }
}

static void write_small_file(const char *folder, const char *name, int64_t device, char *contents)
{
    char *const path = device == ABSENT ? xformat("%s/%s", folder, name)
                                        : xformat("%s/%s.%" PRId64, folder, name, device);
    write_closed_file(path, contents);
    free(path);
    free(contents);
}

static void write_metadata(const struct job *job, const char *folder, int64_t origin_us)
{
    write_small_file(folder, "host_start.log", job->device,
                     xformat("[Device0]\nclock_realtime: %" PRId64 "\nclock_monotonic_raw: 5000\n",
                             origin_us * NS_PER_US));
    if (!lacks_start_log)
        write_small_file(folder, "dev_start.log", job->device,
                         xformat("clock_realtime: 1\nclock_monotonic_raw: 1\ncntvct: %" PRId64 "\n",
                                 job->counter.anchor_ticks));
    write_small_file(folder, "info.json", job->device,
                     xstrdup("{\"platform_version\":\"1\",\"DeviceInfo\":[{\"hwts_frequency\":"
                             "\"100\",\"aic_frequency\":\"1000\",\"ai_core_num\":32}]}"));
    write_small_file(
        folder, "sample.json", ABSENT,
        xformat("{\"job_id\":\"%d\",\"ai_core_profiling_mode\":\"%s-based\","
                "\"ai_core_profiling_events\":\"0x49,0x8,0x9,0xb,0xc,0xd,0xf,0x10\","
                "\"l2CacheTaskProfilingEvents\":\"0x5b,0x59,0x5c,0x7d,0x7e,0x71,0x79,0x7c\"}",
                JOB_NUMBER, is_sampled ? "sample" : "task"));
}

static void write_device(const struct settings *settings, const char *folder, int64_t device)
{
    struct job job = {.year = year,
                      .device = device,
                      .rng = {(uint64_t)(settings->seed * 16 + device)},
                      .counter = {100000000, INT64_C(43800000000) + device * 1000000, 0}};
    for (size_t i = 0; i < JOB_FILES; i++)
        job.files[i] = (struct family){
            .path = xformat("%s/%s%s.%" PRId64, folder, year == 2020 ? "" : "data/",
                            year == 2020 ? file_names[i].first : file_names[i].later, device),
            .slice_size = settings->slice_size,
            .straddles = true};
    write_metadata(&job, folder, settings->origin_us);
    plan_ops(&job, settings->layers);
    if (!is_bare)
        job_write_tables(&job, MODEL_STREAM, HCCL_STREAM);
    int64_t last_end_ns = ABSENT;
    for (int64_t step = 1; step <= settings->steps; step++)
        run_step(&job, step, &last_end_ns);
    for (size_t i = 0; i < JOB_FILES; i++)
        family_close(&job.files[i]);
    while (job.op_count)
        free(job.ops[--job.op_count].name);
    free(job.ops);
}

static bool write_job(const struct settings *settings)
{
    if (!year)
        return false;
    require_range("job", year, 2020, 2022);
    char *const folder = xformat("%s/JOB%c", settings->folder, (char)('A' + settings->seed % 26));
    char *const data = xformat("%s/data", folder);
    if (make_folders(data)) {
        for (int64_t device = 0; device < settings->devices; device++)
            write_device(settings, folder, settings->first_device + device);
        puts(folder);
    }
    free(data);
    free(folder);
    return true;
}

const struct part job_part = {.flags = flags, .write = write_job};
