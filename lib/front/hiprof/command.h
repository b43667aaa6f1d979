/* Code that the commands of hiprof.h share. A function that returns false has called fail(). */
#ifndef FRONT_HIPROF_COMMAND_H
#define FRONT_HIPROF_COMMAND_H

#include "base/number.h"
#include "front/hiprof/hiprof.h"
#include "front/hiprof/job.h"
#include "front/hiprof/zip.h"

enum { FLAG_NUMBER_MAX = INT32_MAX };

/* The state of one running command. */
struct hiprof_command {
    const struct hiprof_request *request;
    struct hiprof_reply *reply;
    struct hiprof_job job;
    const struct job_device *device;
    int64_t iteration, batch_size; /* or ABSENT */
};

bool flag_is_given(const char *flag, const char *value);
bool flag_read_number(const char *flag, const char *text, int64_t least, int64_t most,
                      int64_t *number);
bool job_has_iterations(const struct hiprof_job *job, int64_t count);

/* Finds and surveys the job, on all hosts if `host` is null. */
bool hiprof_command_open_job(struct hiprof_command *command, const char *host);

/* Does the same for the request's host, and selects its device and, optionally, its iteration. */
bool hiprof_command_open_device(struct hiprof_command *command, bool is_of_iteration);

/* %J, %H, %D and %I stand for job, host, device and iteration. */
const char *hiprof_command_file_name(const struct hiprof_command *command, const char *pattern);

/* Both take such a pattern, and make the file's path the reply. */
bool hiprof_command_open_zip(const struct hiprof_command *command, struct zip *zip,
                             const char *pattern);
bool hiprof_command_open_file(const struct hiprof_command *command, struct output *file,
                              const char *pattern);

void hiprof_command_count_iterations(struct hiprof_command *command);
void hiprof_command_export_page(struct hiprof_command *command);
void hiprof_command_save_one_trace(struct hiprof_command *command);
void hiprof_command_save_all_traces(struct hiprof_command *command);
void hiprof_command_save_report(struct hiprof_command *command);
void hiprof_command_print_report(struct hiprof_command *command);

#endif
