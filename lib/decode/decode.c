#include "decode/decode.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "decode/archive.h"
#include "decode/folder_info.h"
#include "decode/gunzip.h"
#include "decode/job_names.h"
#include "decode/search.h"
#include "decode/timeline/timeline.h"
#include "stream/stage.h"
#include "stream/unzstd.h"

struct job {
    const struct decode_options *options;
    struct writer *writer;
    bool has_several_paths;
    const struct input *file; /* the one at hand, as it lies on the disk */
    struct search found;      /* in the path at hand */
    size_t decoded, refused;
};

/* The capture is still announced, so that later stages can tell which one is missing. */
static void report_refusal(struct job *job, struct decoder *decoder)
{
    job->refused++;
    const bool has_others =
        job->found.find_count + job->found.archive_count > 1 || job->has_several_paths;
    if (!has_others && !job->options->keep_going) {
        fail("%s", decoder->refusal->bytes);
        return;
    }
    if (has_others) {
        diag_note("%s; going on without this capture", decoder->refusal->bytes);
        writer_count_damage(job->writer);
    }
    struct note note = note_blank;
    note.code = TEXT("refused");
    note.text = decoder->refusal;
    note.damage = has_others;
    writer_put(job->writer, &decoder->capture.head);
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

#define CUT_ARCHIVE "the archive is cut short here; what came later is lost"

/* Decodes what was found below the root, and frees it. */
static void decode_finds(struct job *job, struct node *root)
{
    bool is_cut_told = !root->cut_at;
    if (!job->found.find_count && (!job->found.archive_count || root->spool_fd >= 0))
        fail("%s: holds no capture; expected a PROF_* folder with host/ and device_N/ in it, or a "
             "JOB* or *_ascend_pt folder, or an op_summary, kernel_details or msprof database",
             root->path);
    for (size_t i = 0; i < job->found.find_count && !failed(); i++) {
        const struct find find = job->found.finds[i];
        struct decoder *const decoder = decoder_new(job->options, job->writer);
        decoder->capture.name = text_of(find.node->name);
        job_name_from_path(&decoder->capture, find.node->path);
        if (holds(find.node, root->cut_at)) {
            decoder_damage(decoder, "cut_archive", IN_FILE(root->cut_at->path), CUT_ARCHIVE);
            is_cut_told = true;
        }
        find.layout->decode(decoder, find.node);
        if (decoder->refusal)
            report_refusal(job, decoder);
        else
            job->decoded++;
        decoder_free(decoder);
        node_forget(find.node);
    }
    if (!is_cut_told)
        diag_note("%s: " CUT_ARCHIVE, root->cut_at->path);
    for (size_t i = 0; i < root->unreadable.count + !is_cut_told; i++)
        writer_count_damage(job->writer);
    job->found.find_count = 0;
    node_free(root);
}

static void decode_tree(struct job *job, struct node *root)
{
    if (!root)
        return;
    search_tree(&job->found, root);
    decode_finds(job, root);
}

static void pass_batch(void *writer, struct batch *batch)
{
    writer_pass(writer, batch);
}

/* Unlike other files it is read once, from start to end, so a pipe needs no copy. */
static void decode_timeline(struct job *job, struct input *input)
{
    struct decoder *const decoder = decoder_new(job->options, job->writer);
    const char *const slash = strrchr(input->name, '/');
    decoder->capture.name = text_of(slash ? slash + 1 : input->name);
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
            .state = job->writer, .writer = job->writer, .batch = pass_batch};
        job->decoded += stage_run_input(&copy, input);
    } else if (looks_like_export(input) || looks_like_insight(input)) {
        decode_tree(job, file_spool(input, job->file));
    } else if (!input_available(input)) {
        fail("%s: is empty", input->name);
    } else {
        fail(
            "%s: is no capture, export, archive or stream; for a raw file, say which with --family",
            input->name);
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

static void decode_archives(struct job *job)
{
    for (size_t i = 0; i < job->found.archive_count; i++) {
        if (!failed())
            decode_file(job, job->found.archives[i]);
        free(job->found.archives[i]);
    }
    job->found.archive_count = 0;
}

static void decode_path(struct job *job, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) {
        decode_file(job, path);
        return;
    }
    struct node *const root = node_at(path);
    if (!root || root->is_folder) {
        decode_tree(job, root);
        decode_archives(job);
    } else if (search_node(&job->found, root)) {
        decode_finds(job, root);
    } else {
        node_free(root);
        decode_file(job, path);
    }
}

bool decode_paths(struct words paths, const struct decode_options *options, struct writer *writer)
{
    if (!paths.count && isatty(STDIN_FILENO))
        return fail("stdin: is a terminal; name a capture's folder, or pipe an archive in");
    struct job job = {.options = options,
                      .writer = writer,
                      .has_several_paths = paths.count > 1,
                      .found.options = options};
    for (size_t i = 0; i < MAX(paths.count, 1) && !failed(); i++)
        decode_path(&job, paths.count ? paths.items[i] : "-");
    free(job.found.finds);
    free(job.found.archives);
    if (!job.decoded && !options->keep_going)
        fail("none of the %zu captures could be decoded", job.refused);
    return !failed();
}
