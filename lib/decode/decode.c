#include "decode/decode.h"

#include <unistd.h>

#include "base/memory.h"
#include "decode/files/archive.h"
#include "decode/files/gunzip.h"
#include "decode/finds.h"
#include "decode/import/timeline/timeline.h"
#include "decode/layout/copies.h"
#include "decode/layout/folder_info.h"
#include "decode/layout/job_names.h"
#include "decode/layout/repeats.h"
#include "decode/layout/unread.h"
#include "stream/codec/unzstd.h"
#include "stream/stage.h"

struct job {
    const struct decode_options *options;
    struct writer *writer;
    bool has_several_finds;   /* among the operands */
    const struct input *file; /* the current one, as it is on disk */
    size_t finds_in_file;
    struct copies *copies;
    struct capture_place place; /* of the next capture */
    size_t decoded, refused;
};

/* The capture is still announced, so that later stages can report which one is missing. */
static void report_refusal(struct job *job, struct decoder *decoder)
{
    job->refused++;
    const bool has_others = job->has_several_finds || job->finds_in_file > 1;
    if (!has_others && !job->options->keep_going) {
        fail("%s", decoder->refusal->bytes);
        return;
    }
    if (has_others) {
        diag_note("%s; continuing without this capture", decoder->refusal->bytes);
        writer_count_damage(job->writer);
    }
    struct note note = note_blank;
    note.code = TEXT("refused");
    note.text = decoder->refusal;
    note.damage = has_others;
    labels_put_capture(&job->options->labels, job->writer, &decoder->capture);
    for (size_t i = 0; i < decoder->side_count; i++)
        folder_info_write(decoder->sides[i], job->writer);
    writer_put(job->writer, &note.head);
}

static bool holds(const struct node *folder, const struct node *node)
{
    while (node && node != folder)
        node = node->parent;
    return node != NULL;
}

#define CUT_ARCHIVE "the archive is cut short here; the rest is lost"

static void decode_find(struct job *job, struct find find, const struct node *cut_at)
{
    struct decoder *const decoder = decoder_new(job->options, job->writer);
    decoder->capture.name = text_of(find.node->name);
    decoder->capture.path = text_of(find.node->path);
    job_name_from_path(&decoder->capture, find.node->path);
    if (holds(find.node, cut_at))
        decoder_damage(decoder, "cut_archive", IN_FILE(cut_at->path), CUT_ARCHIVE);
    find.layout->decode(decoder, find.node);
    if (decoder->refusal) {
        report_refusal(job, decoder);
    } else {
        job->decoded++;
        copies_add(job->copies, decoder, job->place);
        job->place.number++;
    }
    decoder_free(decoder);
    node_forget(find.node);
}

/* Decodes what came out of an archive or a pipe, and frees it. */
static void decode_tree(struct job *job, struct node *root)
{
    if (!root)
        return;
    struct search search = {.options = job->options};
    search_tree(&search, root);
    drop_repeats(&search);
    if (!search.find_count)
        fail("%s", no_capture_message(&search, root)->bytes);
    job->finds_in_file = search.find_count;
    bool is_cut_reported = !root->cut_at;
    for (size_t i = 0; i < search.find_count && !failed(); i++) {
        is_cut_reported |= holds(search.finds[i].node, root->cut_at);
        decode_find(job, search.finds[i], root->cut_at);
    }
    if (!is_cut_reported) {
        diag_note("%s: " CUT_ARCHIVE, root->cut_at->path);
        writer_count_damage(job->writer);
    }
    job->finds_in_file = 0;
    free(search.finds);
    node_free(root);
}

static void pass_batch(void *job, struct batch *batch)
{
    writer_pass(((struct job *)job)->writer, batch);
}

static void pass_context(void *state, const struct record *record)
{
    const struct job *const job = state;
    if (record->kind == KIND_CAPTURE)
        labels_put_capture(&job->options->labels, job->writer, as_capture(record));
    else
        writer_put(job->writer, record);
}

/* Unlike other files it is read once, from start to end, so a pipe needs no copy. */
static void decode_timeline(struct job *job, struct input *input)
{
    struct decoder *const decoder = decoder_new(job->options, job->writer);
    const char *const slash = strrchr(input->name, '/');
    decoder->capture.name = text_of(slash ? slash + 1 : input->name);
    decoder->capture.path = text_of(input->name);
    struct timeline_import *const import = timeline_import_new(decoder);
    timeline_import_read(import, input);
    timeline_import_finish(import, input->name);
    if (decoder->refusal)
        report_refusal(job, decoder);
    else
        job->decoded++;
    decoder_free(decoder);
}

static void decode_plain(struct job *job, struct input *input)
{
    if (job->options->raw.family) {
        decode_tree(job, file_spool(input, job->file));
    } else if (looks_like_archive(input)) {
        decode_tree(job, archive_spool(input, job->file));
    } else if (looks_like_timeline(input)) {
        decode_timeline(job, input);
    } else if (looks_like_stream(input)) {
        const struct stage copy = {
            .state = job, .writer = job->writer, .batch = pass_batch, .context = pass_context};
        job->decoded += stage_run_input(&copy, input);
    } else if (looks_like_export(input) || looks_like_insight(input)) {
        decode_tree(job, file_spool(input, job->file));
    } else if (!input_available(input)) {
        fail("%s: is empty", input->name);
    } else {
        fail_unread_file(input);
    }
}

static void decode_bytes(struct job *job, struct input *input)
{
    if (job->options->raw.family || !gunzip_comes_next(input)) {
        decode_plain(job, input);
        return;
    }
    struct input inner;
    gunzip_open(&inner, input);
    decode_plain(job, &inner);
    if (!gunzip_close(&inner))
        writer_count_damage(job->writer);
}

static void decode_file(struct job *job, const char *path)
{
    struct input input, inner;
    if (!input_open(&input, path))
        return;
    job->file = &input;
    if (unzstd_comes_next(&input)) {
        unzstd_open(&inner, &input);
        if (!job->options->raw.family &&
            (looks_like_timeline(&inner) || looks_like_archive(&inner)))
            unzstd_allow_cut(&inner);
        decode_bytes(job, &inner);
        unzstd_close(&inner);
    }
    if (!input.offset || (!failed() && input_fill(&input, 1)))
        decode_bytes(job, &input);
    input_close(&input);
    job->file = NULL;
}

struct operands decode_search(struct words paths, const struct decode_options *options)
{
    struct operands operands = {.search.options = options, .copies = copies_new()};
    if (!paths.count && isatty(STDIN_FILENO))
        fail("stdin: is a terminal; name a capture's folder, or pipe an archive in");
    operands_search(&operands, paths.count ? paths : (struct words){&(const char *){"-"}, 1});
    return operands;
}

struct decode_tally decode_finds(const struct operands *operands, size_t first, size_t count,
                                 struct writer *writer)
{
    const struct search *const search = &operands->search;
    const size_t counted = first ? operands_count_unreadable(operands) : 0;
    struct job job = {.options = search->options,
                      .writer = writer,
                      .has_several_finds = search->find_count > 1,
                      .copies = operands->copies};
    for (size_t i = first; i < first + count && !failed(); i++) {
        job.place = (struct capture_place){.find = (uint32_t)i};
        if (search->finds[i].layout)
            decode_find(&job, search->finds[i], NULL);
        else
            decode_file(&job, search->finds[i].path);
    }
    for (size_t i = operands_count_unreadable(operands); i > counted; i--)
        writer_count_damage(writer);
    return (struct decode_tally){job.decoded, job.refused};
}

void decode_check_tally(struct decode_tally tally, const struct decode_options *options)
{
    if (!tally.decoded && !options->keep_going)
        fail("none of the %zu captures could be decoded", tally.refused);
}

bool decode_paths(struct words paths, const struct decode_options *options, struct writer *writer)
{
    struct operands operands = decode_search(paths, options);
    decode_check_tally(decode_finds(&operands, 0, operands.search.find_count, writer), options);
    operands_free(&operands);
    return !failed();
}
