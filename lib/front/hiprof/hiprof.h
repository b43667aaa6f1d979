/* The commands of hiprof.sh, each as a pipeline of the filters. */
#ifndef FRONT_HIPROF_HIPROF_H
#define FRONT_HIPROF_HIPROF_H

#include <stdbool.h>

#include "base/buffer.h"

/* The flags as the user typed them. A flag that was not given is null. */
struct hiprof_request {
    const char *result_folder, *output_folder;
    bool total_count, get_data_path;
    const char *type, *job_id, *ip_address, *device_id, *iteration_id;
    const char *page_index, *page_length, *sort_type, *dp_type, *batch_size;
};

struct hiprof_reply {
    struct buffer data;  /* a path or a count; empty after a table, which goes to stdout itself */
    const char *warning; /* what the user must know to read the result, or null */
};

/* Each command checks its flags first. If it fails, it has written no file. */
bool hiprof_export_trace_data(const struct hiprof_request *request, struct hiprof_reply *reply);
bool hiprof_save_file(const struct hiprof_request *request, struct hiprof_reply *reply);
bool hiprof_export_dp(const struct hiprof_request *request, struct hiprof_reply *reply);

#endif
