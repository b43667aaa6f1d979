/* The commands of prof-msprof. Each has its own file, and reports through diag.h. */
#ifndef FRONT_MSPROF_COMMANDS_H
#define FRONT_MSPROF_COMMANDS_H

#include "front/msprof/capture_dir.h"

enum { DATA_TYPES = 11 };

/* The command line. What was not given is null or ABSENT. */
struct request {
    const char *folder, *output_dir;
    const char *reports, *slice_config, *format, *rules;
    int64_t model, iteration, iteration_count, data_type, id;
    bool clear, no_db, cluster;
};

typedef bool msprof_command(const struct request *request, const struct capture_dirs *capture_dirs);

msprof_command msprof_import, msprof_query, msprof_query_data, msprof_info, msprof_analyze;
msprof_command msprof_export_summary, msprof_export_timeline, msprof_export_db, msprof_export_all;

#endif
