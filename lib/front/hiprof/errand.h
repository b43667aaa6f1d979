/* What the commands of hiprof.h share. Whatever returns false has called fail(). */
#ifndef FRONT_HIPROF_ERRAND_H
#define FRONT_HIPROF_ERRAND_H

#include "base/number.h"
#include "front/hiprof/hiprof.h"
#include "front/hiprof/job.h"
#include "front/hiprof/zip.h"

enum { NUMBER_MAX = INT32_MAX };

/* One command being carried out. */
struct errand {
    const struct hiprof_request *request;
    struct hiprof_reply *reply;
    struct job job;
    const struct job_device *device;
    int64_t iteration, batch_size; /* or ABSENT */
};

bool flag_is_given(const char *flag, const char *value);
bool flag_read_number(const char *flag, const char *text, int64_t least, int64_t most,
                      int64_t *number);
bool job_has_iterations(const struct job *job, int64_t count);

/* Finds and surveys the job, on all hosts if `host` is null. */
bool errand_open_job(struct errand *errand, const char *host);

/* The same for the request's host, with its device and perhaps its iteration. */
bool errand_open_device(struct errand *errand, bool is_of_iteration);

/* %J, %H, %D and %I stand for job, host, device and iteration. */
const char *errand_spell_name(const struct errand *errand, const char *pattern);

/* Both take such a pattern, and make the file's path the reply. */
bool errand_open_zip(const struct errand *errand, struct zip *zip, const char *pattern);
bool errand_open_file(const struct errand *errand, struct output *file, const char *pattern);

void errand_count_iterations(struct errand *errand);
void errand_export_page(struct errand *errand);
void errand_save_one_trace(struct errand *errand);
void errand_save_all_traces(struct errand *errand);
void errand_save_report(struct errand *errand);
void errand_print_report(struct errand *errand);

#endif
