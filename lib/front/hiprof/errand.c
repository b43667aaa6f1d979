#include "front/hiprof/errand.h"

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
            fail("--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", flag, least,
                 most, text));
}

bool errand_open_job(struct errand *errand, const char *host)
{
    const struct hiprof_request *const request = errand->request;
    return job_find(&errand->job, request->result_folder, request->job_id, host) &&
           job_survey(&errand->job);
}

bool job_has_iterations(const struct job *job, int64_t count)
{
    return count > 0 || fail("job %s has no iterations there: no training trace or step marks were "
                             "collected",
                             job->id);
}

bool errand_open_device(struct errand *errand, bool is_of_iteration)
{
    const struct hiprof_request *const request = errand->request;
    int64_t device = 0;
    errand->iteration = ABSENT;
    if (!flag_is_given("ip_address", request->ip_address) ||
        !flag_read_number("device_id", request->device_id, 0, NUMBER_MAX, &device) ||
        (is_of_iteration && !flag_read_number("iteration_id", request->iteration_id, 0, NUMBER_MAX,
                                              &errand->iteration)) ||
        !errand_open_job(errand, request->ip_address) ||
        !(errand->device = job_find_device(&errand->job, device)))
        return false;
    const int64_t count = errand->device->iterations;
    return !is_of_iteration || (job_has_iterations(&errand->job, count) &&
                                (errand->iteration < count ||
                                 fail("job %s has no iteration %" PRId64 " on device %" PRId64
                                      "; they are 0 to %" PRId64,
                                      errand->job.id, errand->iteration, device, count - 1)));
}

const char *errand_spell_name(const struct errand *errand, const char *pattern)
{
    struct buffer name = {0};
    for (const char *c = pattern; *c; c++) {
        if (*c != '%')
            buffer_add_char(&name, *c);
        else if (*++c == 'J' || *c == 'H')
            buffer_add_string(&name, *c == 'J' ? errand->job.id : errand->device->folder.host);
        else
            put_int(&name, *c == 'D' ? errand->device->device : errand->iteration);
    }
    const struct text *const text = text_of_buffer(&name);
    buffer_free(&name);
    return text->bytes;
}

/* Makes the file's absolute path the reply. Null after a failure. */
static const char *output_path(const struct errand *errand, const char *pattern)
{
    const char *const folder = errand->request->output_folder;
    if (!make_folders(folder))
        return NULL;
    char *const absolute = realpath(folder, NULL);
    if (absolute)
        buffer_format(&errand->reply->data, "%s/%s", absolute, errand_spell_name(errand, pattern));
    else
        fail("%s: cannot write: %s", folder, strerror(errno));
    free(absolute);
    return failed() ? NULL : buffer_string(&errand->reply->data);
}

bool errand_open_zip(const struct errand *errand, struct zip *zip, const char *pattern)
{
    const char *const path = output_path(errand, pattern);
    return path && zip_open(zip, path);
}

bool errand_open_file(const struct errand *errand, struct output *file, const char *pattern)
{
    const char *const path = output_path(errand, pattern);
    return path && output_open(file, path);
}
