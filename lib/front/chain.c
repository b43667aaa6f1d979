#include "front/chain.h"

#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/pipeline.h"
#include "cli/workers.h"
#include "decode/finds.h"
#include "stream/parts.h"

/* To start a chain costs about as much as to pass 1 MB through it. */
enum { SMALL_PART_BYTES = 4 << 20, SMALL_PARTS_MIN = 32 };

/* The finds that pass through one chain. */
struct part {
    size_t first, count;
    /* These are set by the part's processes: */
    struct decode_tally tally;
    int64_t damage;
};

struct run {
    const struct chain *chain;
    struct words paths;
    struct operands operands;
    struct part *parts;
    size_t part_count;
    struct writer_options joined_encoding;
    struct end end;         /* of the joined stream */
    const char *last_stage; /* of those that each part passes */
    struct part *part;      /* in the processes of a worker */
};

/*
 * A pipe can be read only once, and a stream need not start with a capture. Sinks give a number to
 * a capture whose name they have seen, so they must see all such captures. The names in an archive
 * are not known yet.
 */
static bool can_divide(const struct search *search, bool has_sinks)
{
    struct map names = {0};
    bool can = true;
    for (size_t i = 0; i < search->find_count && can; i++) {
        const struct find *const find = &search->finds[i];
        if (has_sinks)
            can = find->layout && !map_put(&names, text_of(find->node->name)->hash, find);
        else
            can = find->layout || (find->node && archive_stem(find->node->name));
    }
    map_free(&names, NULL);
    return can;
}

/* It stops counting when the capture is not small. */
static int64_t size_of(const char *path)
{
    int64_t size = 0;
    char *const copy = xstrdup(path);
    FTS *const walk = fts_open((char *[]){copy, NULL}, FTS_LOGICAL, NULL);
    for (FTSENT *entry; walk && size < SMALL_PART_BYTES && (entry = fts_read(walk));)
        size += entry->fts_info == FTS_F ? entry->fts_statp->st_size : 0;
    if (walk)
        fts_close(walk);
    free(copy);
    return size;
}

/* Each capture is a part. But among very many, small ones share a part. */
static void divide(struct run *run)
{
    const struct search *const search = &run->operands.search;
    const size_t count = search->find_count, shared_max = count / SMALL_PARTS_MIN;
    run->parts = xshared((count + 1) * sizeof *run->parts);
    if (!count || !can_divide(search, run->chain->into.count)) {
        run->parts[run->part_count++].count = count;
        return;
    }
    for (size_t next = 0; next < count;) {
        const size_t first = next++;
        int64_t size = 0;
        while (next < MIN(count, first + shared_max) &&
               (size += size_of(search->finds[next - 1].path)) < SMALL_PART_BYTES)
            next++;
        run->parts[run->part_count++] = (struct part){.first = first, .count = next - first};
    }
}

static void name_input(struct pipeline *pipeline, const struct run *run)
{
    struct words paths = {0};
    for (size_t i = 0; i < run->part->count; i++)
        *APPEND(paths.items, paths.count) = run->operands.search.finds[run->part->first + i].path;
    pipeline_name_input(pipeline, run->part_count == 1 ? run->paths : paths);
    free(paths.items);
}

static enum exit_status decode_part(void *state)
{
    const struct run *const run = state;
    struct part *const part = run->part;
    struct writer *const writer =
        writer_new("prof-decode", STDOUT_FILENO, (struct writer_options){0});
    part->tally = decode_finds(&run->operands, part->first, part->count, writer);
    if (run->part_count == 1)
        decode_check_tally(part->tally, run->operands.search.options);
    writer_finish(writer);
    return diag_status();
}

/* Each part is encoded in its own worker, so that joining the parts is only a copy. */
static enum exit_status encode_part(void *state)
{
    const struct run *const run = state;
    struct writer *const writer = writer_new(run->last_stage, STDOUT_FILENO, run->joined_encoding);
    if (run->part->first)
        writer_resume(writer);
    struct input input;
    input_open(&input, "-");
    struct reader *const reader = reader_new(&input);
    bool has_ended = false;
    for (struct batch *batch; (batch = reader_next(reader));) {
        has_ended = batch->kind->id == KIND_END && batch_rows(batch)->count;
        if (has_ended)
            run->part->damage = as_end(rows_at(batch_rows(batch), 0))->damage;
        else if (batch->kind->id != KIND_BEGIN)
            writer_pass(writer, batch);
    }
    if (!has_ended)
        fail("%s: the stream has no end; a stage died", input.name);
    reader_free(reader);
    input_close(&input);
    writer_suspend(writer);
    return diag_status();
}

/* Adds the filters for the whole stream, and gives the last filter the encoding. */
static void add_ending(struct pipeline *pipeline, const struct chain *chain)
{
    pipeline_add_words(pipeline, chain->then, false);
    struct command *const last = pipeline->commands[pipeline->count - 1];
    if (chain->encoding.ndjson)
        command_add(last, "--json");
    if (chain->encoding.zstd)
        command_add(last, "--zstd");
}

static enum exit_status run_part(void *state, size_t index)
{
    struct run *const run = state;
    const struct chain *const chain = run->chain;
    run->part = &run->parts[index];
    struct pipeline pipeline = {0};
    name_input(&pipeline, run);
    pipeline_function(&pipeline, "prof-decode", decode_part, run);
    pipeline_add_words(&pipeline, chain->through, false);
    if (chain->into.count)
        pipeline_add_words(&pipeline, chain->into, true);
    else if (run->part_count == 1)
        add_ending(&pipeline, chain);
    else
        pipeline_function(&pipeline, "prof-decode", encode_part, run);
    return pipeline_status(&pipeline);
}

static enum exit_status run_parts(void *state)
{
    struct run *const run = state;
    const bool joins = !run->chain->into.count;
    /* The workers cannot see the terminal. */
    run->joined_encoding.ndjson |= isatty(STDOUT_FILENO);
    struct writer *const writer =
        joins ? writer_new(run->last_stage, STDOUT_FILENO, run->joined_encoding) : NULL;
    const enum exit_status status = workers_run(&(struct workers){.count = run->part_count,
                                                                  .limit = run->chain->limit,
                                                                  .run = run_part,
                                                                  .state = run,
                                                                  .writes_stdout = joins});
    if (status == EXIT_FAILED || status == EXIT_USAGE)
        diag_mark_failed();
    struct decode_tally tally = {0};
    for (const struct part *part = run->parts; part < run->parts + run->part_count; part++) {
        tally.decoded += part->tally.decoded;
        tally.refused += part->tally.refused;
        run->end.damage = add_clamped(run->end.damage, MAX(part->damage, 0));
    }
    decode_check_tally(tally, run->operands.search.options);
    if (writer) {
        writer_resume(writer);
        writer_inherit(writer, &run->end);
        writer_finish(writer);
    }
    return failed() && status != EXIT_USAGE ? EXIT_FAILED : status;
}

static void name_stages(struct run *run)
{
    const struct words through = run->chain->through;
    run->end = end_blank;
    run->end.damage = 0;
    run->end.stages = TEXT("prof-decode");
    for (size_t i = 0; i < through.count; i++) {
        if (through.items[i][0] == '-')
            continue;
        run->last_stage = basename(through.items[i]);
        run->end.stages = text_format("%s,%s", run->end.stages->bytes, run->last_stage);
    }
}

/* Returns what follows the prefix in the option that has it, or null. */
static const char *option_after(struct words sink, const char *prefix)
{
    for (size_t i = 1; i < sink.count; i++) {
        if (strncmp(sink.items[i], prefix, strlen(prefix)) == 0)
            return sink.items[i] + strlen(prefix);
    }
    return NULL;
}

/* Only profpipe's own sinks are known. */
static bool writes_same_files(struct words sink)
{
    const struct text *const program = text_of(basename(sink.items[0]));
    const char *const path =
        option_after(sink, "-o") ? option_after(sink, "-o") : option_after(sink, "--output=");
    if (!text_starts_with(program, "prof-") || !path || strcmp(path, "-") == 0 ||
        text_starts_with(text_of(path), "/dev/std"))
        return false;
    return text_is(program, "prof-comm") ? option_after(sink, "--torch") != NULL
                                         : !option_after(sink, "--vendor-layout");
}

static bool check_sinks(struct words into)
{
    for (size_t first = 0, next = 1; first < into.count; first = next++) {
        while (next < into.count && into.items[next][0] == '-')
            next++;
        if (writes_same_files((struct words){into.items + first, next - first}))
            return fail("--into %s: each capture would overwrite the files of the one before; use "
                        "a pipe, or a sink with --vendor-layout",
                        into.items[first]);
    }
    return true;
}

static enum exit_status run_found(struct run *run)
{
    const struct chain *const chain = run->chain;
    divide(run);
    if (run->part_count == 1)
        return run_part(run, 0);
    if (!check_sinks(chain->into))
        return EXIT_FAILED;
    name_stages(run);
    if (!chain->then.count) {
        run->joined_encoding = chain->encoding;
        return run_parts(run);
    }
    struct pipeline pipeline = {0};
    pipeline_name_input(&pipeline, run->paths);
    pipeline_function(&pipeline, "prof-decode", run_parts, run);
    add_ending(&pipeline, chain);
    return pipeline_status(&pipeline);
}

enum exit_status chain_run(const struct chain *chain, const struct decode_options *options,
                           struct words paths)
{
    struct run run = {.chain = chain, .paths = paths, .operands = decode_search(paths, options)};
    const enum exit_status status = failed() ? EXIT_FAILED : run_found(&run);
    operands_free(&run.operands);
    return status;
}
