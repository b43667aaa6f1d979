#include "front/hiprof/command.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

bool flag_is_given(const char *flag, const char *value)
{
    return value || fail("--%s is required", flag);
}

bool flag_read_number(const char *flag, const char *text, int64_t least, int64_t most,
                      int64_t *number)
{
    return flag_is_given(flag, text) &&
           ((!text[strspn(text, "0123456789")] && parse_int(text, number) && *number >= least &&
             *number <= most) ||
            fail("--%s takes an integer from %" PRId64 " to %" PRId64 ", not '%s'", flag, least,
                 most, text));
}

bool hiprof_command_open_job(struct hiprof_command *command, const char *host)
{
    const struct hiprof_request *const request = command->request;
    return job_find(&command->job, request->result_folder, request->job_id, host) &&
           job_survey(&command->job);
}

bool job_has_iterations(const struct hiprof_job *job, int64_t count)
{
    return count > 0 || fail("job %s has no iterations there: no training trace or step marks were "
                             "collected",
                             job->id);
}

bool hiprof_command_open_device(struct hiprof_command *command, bool is_of_iteration)
{
    const struct hiprof_request *const request = command->request;
    int64_t device = 0;
    command->iteration = ABSENT;
    if (!flag_is_given("ip_address", request->ip_address) ||
        !flag_read_number("device_id", request->device_id, 0, FLAG_NUMBER_MAX, &device) ||
        (is_of_iteration && !flag_read_number("iteration_id", request->iteration_id, 0,
                                              FLAG_NUMBER_MAX, &command->iteration)) ||
        !hiprof_command_open_job(command, request->ip_address) ||
        !(command->device = job_find_device(&command->job, device)))
        return false;
    const int64_t count = command->device->iterations;
    return !is_of_iteration || (job_has_iterations(&command->job, count) &&
                                (command->iteration < count ||
                                 fail("job %s has no iteration %" PRId64 " on device %" PRId64
                                      "; its iterations are 0 to %" PRId64,
                                      command->job.id, command->iteration, device, count - 1)));
}

const char *hiprof_command_file_name(const struct hiprof_command *command, const char *pattern)
{
    struct buffer name = {0};
    for (const char *c = pattern; *c; c++) {
        if (*c != '%')
            buffer_add_char(&name, *c);
        else if (*++c == 'J' || *c == 'H')
            buffer_add_string(&name, *c == 'J' ? command->job.id : command->device->folder.host);
        else
            put_int(&name, *c == 'D' ? command->device->device : command->iteration);
    }
    const struct text *const text = text_of_buffer(&name);
    buffer_free(&name);
    return text->bytes;
}

/* Makes the file's absolute path the reply. Null after a failure. */
static const char *output_path(const struct hiprof_command *command, const char *pattern)
{
    const char *const folder = command->request->output_folder;
    if (!make_folders(folder))
        return NULL;
    char *const absolute = realpath(folder, NULL);
    if (absolute)
        buffer_format(&command->reply->data, "%s/%s", absolute,
                      hiprof_command_file_name(command, pattern));
    else
        fail("%s: cannot write: %s", folder, strerror(errno));
    free(absolute);
    return failed() ? NULL : buffer_string(&command->reply->data);
}

bool hiprof_command_open_zip(const struct hiprof_command *command, struct zip *zip,
                             const char *pattern)
{
    const char *const path = output_path(command, pattern);
    return path && zip_open(zip, path);
}

bool hiprof_command_open_file(const struct hiprof_command *command, struct output *file,
                              const char *pattern)
{
    const char *const path = output_path(command, pattern);
    return path && output_open(file, path);
}
