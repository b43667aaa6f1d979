/*
 * The files of a JOB folder that changed their form: MindSpore's text in 2020, GE's JSON in 2021,
 * and records in 2022. Every op has six inputs and one output, all of shape 8,BLOCKS+1.
 */
#include <inttypes.h>

#include "job.h"

enum { INPUTS = 6, MODEL = 1, TICKS_PER_US = 100 };

const char *const job_hccl_tasks[JOB_HCCL_TASKS] = {"Notify_Wait", "Memcpy", "Reduce_Inline"};

static void write_text(struct job *job, enum job_file file, struct buffer *text)
{
    family_write(&job->files[file], text->bytes, text->size);
    buffer_free(text);
}

static char *host_record_of(struct job *job, enum job_file file, size_t size, uint16_t kind)
{
    char *const record = family_add(&job->files[file], size);
    store_u16(record, 0x5A5A);
    store_u16(record + 2, kind);
    return record;
}

static void store_text(char *field, const char *text)
{
    memcpy(field, text, strlen(text) + 1);
}

static void describe_in_text(struct job *job, const struct job_op *op)
{
    struct buffer line = {0};
    buffer_format(&line, "%s %" PRId64 " %" PRId64 " %" PRId64 "\n", op->name, op->blocks, op->task,
                  op->stream);
    write_text(job, JOB_TASKS, &line);
    buffer_format(&line, "op_name:%s op_type:%s", op->name, op->type);
    for (int32_t i = 0; i <= INPUTS; i++) {
        const char *const side = i < INPUTS ? "input" : "output";
        buffer_format(&line, " %s_id:%d %s_format:ND %s_data_type:39 %s_shape:\"8,%" PRId64 "\"",
                      side, i % INPUTS, side, side, side, op->blocks + 1);
    }
    buffer_add_char(&line, '\n');
    write_text(job, JOB_TENSORS, &line);
}

static void describe_in_json(struct job *job, const struct job_op *op)
{
    struct buffer json = {0};
    buffer_format(&json, "{\n  \"block_dims\": %" PRId64 ",\n  \"input\": [", op->blocks);
    for (int32_t i = 0; i <= INPUTS; i++)
        buffer_format(&json,
                      "%s\n    {\n      \"data_type\": \"FLOAT16\",\n      \"format\": \"ND\",\n"
                      "      \"idx\": %d,\n      \"shape\": [8, %" PRId64 "]\n    }%s",
                      i % INPUTS ? "," : "", i % INPUTS, op->blocks + 1,
                      i == INPUTS - 1 ? "\n  ],\n  \"output\": [" : "");
    buffer_format(
        &json,
        "\n  ],\n  \"model_id\": %d,\n  \"model_name\": \"net\",\n  \"op_name\": \"%s\",\n"
        "  \"op_type\": \"%s\",\n  \"shape_type\": \"static\",\n  \"stream_id\": %" PRId64
        ",\n  \"task_id\": %" PRId64 ",\n  \"task_type\": \"%s\"\n},\n",
        MODEL, op->name, op->type, op->stream, op->task, op->blocks ? "AI_CORE" : "AI_CPU");
    write_text(job, JOB_TASKS, &json);
}

static void add_tensor_records(struct job *job, const struct job_op *op)
{
    enum { PER_RECORD = 5, ND = 2, FLOAT16 = 1 };
    char *record = NULL;
    for (size_t i = 0; i <= INPUTS; i++) {
        if (i % PER_RECORD == 0)
            record = host_record_of(job, JOB_TENSORS, 256, 24);
        store_u32(record + 4, MODEL);
        store_u32(record + 16, (uint32_t)op->stream);
        store_u32(record + 20, (uint32_t)op->task);
        store_u32(record + 24, (uint32_t)(i % PER_RECORD + 1));
        const uint32_t entry[] = {i == INPUTS, ND, FLOAT16, 8, (uint32_t)op->blocks + 1};
        memcpy(record + 28 + 44 * (i % PER_RECORD), entry, sizeof entry);
    }
}

/* Every other name goes through the dictionary. */
static void describe_in_records(struct job *job, const struct job_op *op)
{
    char *const record = host_record_of(job, JOB_TASKS, 256, 23);
    store_u32(record + 4, !op->blocks);
    if (op->task % 2) {
        store_u8(record + 8, 1);
        store_text(record + 16, op->name);
    } else {
        const uint64_t key = UINT64_C(0xF000000000000000) + (uint64_t)op->task;
        struct buffer line = {0};
        store_u64(record + 16, key);
        buffer_format(&line, "%" PRIu64 ":%s\n", key, op->name);
        write_text(job, JOB_HASHES, &line);
    }
    store_u8(record + 136, 1);
    store_text(record + 144, op->type);
    const uint32_t ids[] = {(uint32_t)op->blocks, MODEL, (uint32_t)op->stream, (uint32_t)op->task};
    memcpy(record + 220, ids, sizeof ids);
    add_tensor_records(job, op);
}

static void add_runtime_task(struct job *job, uint16_t type, int64_t stream, int64_t task,
                             const char *kernel)
{
    char *const record = family_add(&job->files[JOB_RUNTIME], 96);
    store_u16(record + 2, 96);
    store_u16(record + 18, type);
    store_u16(record + 20, (uint16_t)stream);
    store_u16(record + 22, (uint16_t)task);
    store_text(record + 32, kernel);
}

static char *add_hccl(struct job *job, int64_t stream, const char *name)
{
    char *const record = host_record_of(job, JOB_HCCL, 104, 80);
    store_u32(record + 12, (uint32_t)stream);
    store_text(record + 24, name);
    return record;
}

void job_write_tables(struct job *job, int64_t stream, int64_t hccl_stream)
{
    enum { ON_CORE, ON_CPU, EVENT_RECORD };
    for (const struct job_op *op = job->ops; op < job->ops + job->op_count; op++) {
        if (job->year == 2020)
            describe_in_text(job, op);
        else
            (job->year == 2021 ? describe_in_json : describe_in_records)(job, op);
        add_runtime_task(job, op->blocks ? ON_CORE : ON_CPU, stream, op->task, op->type);
    }
    add_runtime_task(job, EVENT_RECORD, stream, job->ops[job->op_count - 1].task + 1, "");
    for (uint32_t i = 0; job->year == 2022 && i < JOB_HCCL_TASKS; i++) {
        if (i != 1)
            add_hccl(job, hccl_stream, i ? "stage0-step1" : "stage0-step0");
        char *const record = add_hccl(job, hccl_stream, job_hccl_tasks[i]);
        store_u32(record + 40, i + 1);
        store_u64(record + 60, 4096);
    }
}

/* It computes for 5 us, copies for 7, and took 36 to dispatch and 90 in all. */
void job_log_aicpu(struct job *job, const struct job_op *op, uint64_t start, uint64_t end)
{
    const uint64_t us = start / TICKS_PER_US, end_us = end / TICKS_PER_US;
    if (job->year == 2022) {
        char *const record = host_record_of(job, JOB_AICPU, 128, 60);
        const uint64_t stamps[] = {us, start, us + 1, us + 6, us + 13, end_us, end};
        store_u16(record + 4, (uint16_t)op->stream);
        store_u16(record + 6, (uint16_t)op->task);
        memcpy(record + 8, stamps, sizeof stamps);
        store_u32(record + 108, 36);
        store_u32(record + 112, 90);
        return;
    }
    struct buffer text = {0};
    buffer_format(&text,
                  "[%" PRIu64 "] Node:%s, Run start:%" PRIu64 ", compute start:%" PRIu64
                  ", memcpy start:%" PRIu64 ", memcpy end:%" PRIu64 ", Run end:%" PRIu64
                  "%cThread[ 1] process device[0]:aicpu[ 0] task end, tickBeforeRun=%" PRIu64
                  ",tickAfterRun=%" PRIu64 ", dispatchTime=36 us, totalTime=90 us.\n%c",
                  us, op->name, us, us + 1, us + 6, us + 13, end_us, 0, start, end, 0);
    write_text(job, JOB_AICPU, &text);
}

/* The queue holds 100 batches more than the index says. */
void job_log_queue(struct job *job, enum job_file queue, uint64_t ticks, int64_t index)
{
    if (job->year == 2022 && queue == JOB_DP) {
        char *const record = host_record_of(job, queue, 128, 100);
        store_u64(record + 8, ticks / TICKS_PER_US);
        store_text(record + 16, "Last dequeue");
        store_text(record + 32, "iterator_default");
        store_i64(record + 96, index);
        store_i64(record + 104, 100 + index);
        return;
    }
    struct buffer text = {0};
    buffer_format(&text, "[%" PRIu64 "] %s, index:%" PRId64 ", size:%" PRId64 "%c",
                  ticks / TICKS_PER_US,
                  queue == JOB_DP ? "Last queue dequeue, source:iterator_default"
                                  : "Enqueue data to dp, source:train",
                  index, 100 + index, 0);
    write_text(job, queue, &text);
}
