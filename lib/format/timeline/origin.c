#include "format/timeline/origin.h"

#include <unistd.h>

#include "base/memory.h"
#include "base/spill/spill.h"

enum { LOOK_AHEAD_BYTES = 32 << 20 };

/* An input that cannot be read twice, and a copy of what has been. */
struct recording {
    struct input source;
    int fd;
    int64_t size, played;
};

struct survey {
    int64_t origin_ns, capture_count;
    bool expects_more;
};

static size_t pull(struct input *input, void *into, size_t room)
{
    struct recording *const recording = input->context;
    const size_t size = MIN(room, (size_t)(recording->size - recording->played));
    if (!size)
        return recording->source.pull(&recording->source, into, room);
    spill_read(recording->fd, into, size, recording->played);
    recording->played += (int64_t)size;
    return size;
}

static size_t pull_and_record(struct input *input, void *into, size_t room)
{
    struct recording *const recording = input->context;
    const size_t size = recording->source.pull(&recording->source, into, room);
    spill_write(recording->fd, into, size, recording->size);
    recording->size += (int64_t)size;
    return size;
}

static void learn(struct survey *survey, const struct rows *captures)
{
    struct capture_context context = {0};
    capture_context_clear(&context);
    for (uint32_t i = 0; i < captures->count; i++) {
        if (capture_context_add(&context, rows_at(captures, i)) || capture_is_cluster(&context))
            continue;
        survey->origin_ns = MIN(or_else(survey->origin_ns, INT64_MAX), capture_first_ns(&context));
        survey->expects_more |= ++survey->capture_count > 1 || context.capture->rank != ABSENT;
    }
    capture_context_clear(&context);
}

static void look_through(struct survey *survey, struct input *input,
                         const struct recording *recording)
{
    struct reader *const reader = reader_new(input);
    for (struct batch *batch; (batch = reader_next(reader));) {
        if (batch->kind->id == KIND_CAPTURE)
            learn(survey, batch_rows(batch));
        if (recording && recording->size > LOOK_AHEAD_BYTES && !survey->expects_more)
            break;
    }
    reader_free(reader);
    input_close(input);
}

/* Returns null for a file, which is opened again. */
static struct recording *survey_path(struct survey *survey, const char *path)
{
    struct input input;
    if (!input_open(&input, path))
        return NULL;
    if (input.unread >= 0) {
        const off_t start = lseek(input.fd, 0, SEEK_CUR);
        look_through(survey, &input, NULL);
        if (strcmp(path, "-") == 0)
            lseek(STDIN_FILENO, start, SEEK_SET);
        return NULL;
    }
    struct recording *const recording = xmalloc(sizeof *recording);
    *recording = (struct recording){.source = input, .fd = spill_open()};
    input = (struct input){
        .name = input.name, .pull = pull_and_record, .context = recording, .unread = -1};
    look_through(survey, &input, recording);
    return recording;
}

static void play(const struct stage *stage, struct recording *recording)
{
    struct input input = {
        .name = recording->source.name, .pull = pull, .context = recording, .unread = -1};
    if (!failed())
        stage_run_input(stage, &input);
    input_close(&input);
    input_close(&recording->source);
    close(recording->fd);
    free(recording);
}

bool stage_run_with_origin(const struct stage *stage, struct words paths, int64_t *origin_ns)
{
    if (!paths.count && isatty(STDIN_FILENO))
        return stage_run(stage, paths);
    const char *only = "-";
    paths = paths.count ? paths : (struct words){&only, 1};
    struct survey survey = {.origin_ns = ABSENT, .expects_more = paths.count > 1};
    struct recording **const recordings = xcalloc(paths.count, sizeof(struct recording *));
    for (size_t i = 0; i < paths.count && !failed(); i++)
        recordings[i] = survey_path(&survey, paths.items[i]);
    *origin_ns = survey.origin_ns;
    for (size_t i = 0; i < paths.count; i++) {
        if (recordings[i])
            play(stage, recordings[i]);
        else if (!failed())
            stage_run(stage, (struct words){&paths.items[i], 1});
    }
    free((void *)recordings);
    return !failed();
}
