#include "decode/layout/job_names.h"

#include <arpa/inet.h>
#include <fnmatch.h>

#include "base/memory.h"

/* The numbers in the old names are the driver's channels. */
static const struct {
    const char *pattern, *stem;
} channels[] = {
    {"training_trace.[0-9]*", "training_trace.data"}, {"hwts.log.data.[0-9]*", "hwts.data"},
    {"ts_track.data.[0-9]*", "ts_track.data"},        {"aicore.data.[0-9]*", "aicore.data"},
    {"l2_cache.data.[0-9]*", "l2_cache.data"},
};

static const struct {
    const char *before, *after;
} prefixes[] = {
    {"Framework.host.vm.", "Framework.vm_"},
    {"Framework.vm.", "Framework.vm_"},
    {"Framework.host.", "Framework."},
    {"DATA_PREPROCESS.dev.", "DATA_PREPROCESS."},
    {"HCCL.host.", "HCCL."},
};

const struct text *job_stem_normalized(const struct text *stem)
{
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        if (fnmatch(channels[i].pattern, stem->bytes, 0) == 0)
            return text_of(channels[i].stem);
    }
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_starts_with(stem, prefixes[i].before))
            return text_format("%s%s", prefixes[i].after, stem->bytes + strlen(prefixes[i].before));
    }
    return stem;
}

bool job_stem_identifies_job(const struct text *stem)
{
    return text_is(stem, "training_trace.data") || text_is(stem, "hwts.data") ||
           text_starts_with(stem, "Framework.") || text_starts_with(stem, "DATA_PREPROCESS.");
}

size_t job_name_without_job(const char *name, size_t length)
{
    const char *const dot = memrchr(name, '.', length);
    return dot && strncmp(dot, ".JOB", 4) == 0 ? (size_t)(dot - name) : length;
}

bool job_is_address(const char *name)
{
    struct in6_addr address;
    return inet_pton(AF_INET, name, &address) == 1 || inet_pton(AF_INET6, name, &address) == 1;
}

void job_name_from_path(struct capture *capture, const char *path)
{
    char *const copy = xstrdup(path);
    char *rest = copy;
    const char *above = "";
    for (const char *name; (name = strsep(&rest, "/")); above = *name ? name : above) {
        if (*name && job_is_address(above)) {
            capture->address = text_of(above);
            capture->job = text_of(name);
        }
    }
    free(copy);
}
