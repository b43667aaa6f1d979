/* What msprof's tables and its timeline have in common: names, and which records they show. */
#ifndef FORMAT_MSPROF_VENDOR_H
#define FORMAT_MSPROF_VENDOR_H

#include "stream/capture_context.h"

#define VENDOR_NONE INT64_C(4294967295) /* msprof's absent model or context */
#define VENDOR_OUTPUT_FOLDER "mindstudio_profiler_output"

/*
 * Gives each capture the folder ROOT/<its name>, and a date for file names. The date is the
 * capture's start, so that a second export replaces the first. To begin, zero the struct and set
 * `root`.
 */
struct vendor_folders {
    const char *root;
    char *folder; /* of the current capture */
    char file_date[16];
    struct map taken;
};

void vendor_folders_enter(struct vendor_folders *folders, const struct capture_context *context);
void vendor_folders_free(struct vendor_folders *folders);

/* Returns <folder>/mindstudio_profiler_output/<stem>_<date>.<extension>. The caller frees it. */
char *vendor_output_path(const struct vendor_folders *folders, const char *stem,
                         const char *extension);

/* Returns <folder>/ASCEND_PROFILER_OUTPUT/<stem>.<extension>. The caller frees it. */
char *torch_output_path(const struct vendor_folders *folders, const char *stem,
                        const char *extension);

/*
 * These remove files that an earlier export wrote to the capture's folder, and that this export did
 * not write. `stems` are alternatives for fnmatch(), such as "hbm|ddr". The first function covers
 * both output folders.
 */
void vendor_remove_earlier(const struct vendor_folders *folders, const char *stems,
                           const char *extension);
void vendor_remove_earlier_database(const struct vendor_folders *folders);

/* Returns whether adding that stage could help. An export has tasks even without prof-hwts. */
static inline bool capture_lacks_stage(const struct capture *capture, const char *program)
{
    return capture_stage_state(capture, program) == ABSENT &&
           !(capture->source && strcmp(program, "prof-hwts") == 0);
}

static inline bool vendor_is_torch(const struct capture_context *context)
{
    return text_is(context->capture->framework, "torch");
}

static inline bool vendor_is_python(const struct capture_context *context)
{
    const struct text *const exporter = context->capture->exporter;
    return text_is(exporter, "python") || text_is(exporter, "mixed");
}

/* Work that ended before its device's collection began is left out. */
static inline bool vendor_shows_task(const struct capture_context *context, const struct task *task)
{
    return task->start_ns != ABSENT && add_clamped(task->start_ns, or_else(task->duration_ns, 0)) >=
                                           capture_device(context, task->device)->begin_ns;
}

/* Such calls are also left out, unless they loaded a model. Zero the filter; give it every call. */
struct call_filter {
    struct map load_ends; /* by thread */
};

bool vendor_shows_call(struct call_filter *filter, const struct capture_context *context,
                       const struct call *call);
void call_filter_free(struct call_filter *filter);

#endif
