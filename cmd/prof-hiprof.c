/* prof-hiprof: the command line and the replies of hiprof.sh. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io/output.h"
#include "base/json.h"
#include "base/map.h"
#include "base/spill/spill.h"
#include "cli/program.h"
#include "front/hiprof/hiprof.h"

#define VENDOR_DATA "/usr/local/Ascend/toolkit/tools/profiler/profiler_data"

enum { MESSAGE_MAX = 16 << 10 };

static struct hiprof_request request;
static struct hiprof_reply reply;
static bool exports_trace, saves_file, exports_dp;
static int terminal = -1; /* the real stderr, while messages are collected */

static const struct flag flags[] = {
    {0, "export_trace_data", NULL, "command: count or rank iterations", .on = &exports_trace},
    {0, "save_file", NULL, "command: write the file that --type selects", .on = &saves_file},
    {0, "export_dp", NULL, "command: print the table that --dp_type selects", .on = &exports_dp},
    {0, "total_count", NULL, "reply with the number of iterations", .on = &request.total_count},
    {0, "get_data_path", NULL, "list the folders of the job", .on = &request.get_data_path},
    {0, "type", "TYPE", "0 to 3 for a ranking, or a file type such as trace_one or op_counter",
     .text = &request.type},
    {0, "job_id", "ID", "the job", .text = &request.job_id},
    {0, "ip_address", "IP", "the host of the job", .text = &request.ip_address},
    {0, "device_id", "N", "the device on that host", .text = &request.device_id},
    {0, "iteration_id", "N", "the iteration, from 0", .text = &request.iteration_id},
    {0, "page_index", "N", "the page of the ranking, from 0", .text = &request.page_index},
    {0, "page_length", "N", "the number of iterations on a page, at least 2",
     .text = &request.page_length},
    {0, "sort_type", "ORDER", "asc or desc", .text = &request.sort_type},
    {0, "dp_type", "TYPE", "aicpu, dp or tdt", .text = &request.dp_type},
    {0, "batch_size", "N", "the number of TDT entries per iteration", .text = &request.batch_size},
    {0},
};

static void print_reply(const char *data, bool has_failed, const char *info)
{
    struct buffer line = {0};
    buffer_add_string(&line, "{\"data\": ");
    json_put_text(&line, text_of(data));
    buffer_format(&line, ", \"status\": %d, \"info\": ", has_failed);
    json_put_text(&line, text_of(info));
    buffer_add_char(&line, '}');
    if (puts(buffer_string(&line)) < 0 || fflush(stdout) != 0)
        fail("stdout: cannot write the reply");
    buffer_free(&line);
}

static void refuse(const char *why)
{
    print_reply("", true, why);
}

static const struct program program = {
    .name = "prof-hiprof",
    .operands = "",
    .summary = "Replaces hiprof.sh. The command must come first. Reads JOB* or PROF_* folders in\n"
               "$HIPROF_RESULT_DIR/<host ip>/<job>, and writes to $HIPROF_OUTPUT_DIR.",
    .examples = "  prof-hiprof --export_trace_data --total_count --job_id=JOB3\n"
                "  prof-hiprof --save_file --type=trace_batch --job_id=JOB3\n"
                "  prof-hiprof --save_file --type=op_counter --job_id=JOB3 \\\n"
                "      --ip_address=192.168.1.1 --device_id=0 --iteration_id=0\n",
    .flags = flags,
    .on_usage_error = refuse,
};

/* Prints each distinct message once. Returns the last message, without the program name. */
static const char *release_messages(void)
{
    FILE *const log = fdopen(dup(STDERR_FILENO), "r");
    dup2(terminal, STDERR_FILENO);
    const struct text *last = TEXT("");
    struct map said = {0};
    char line[MESSAGE_MAX];
    for (bool can_read = log && fseek(log, 0, SEEK_SET) == 0;
         can_read && fgets(line, sizeof line, log);) {
        last = text_intern(line, strcspn(line, "\n"));
        if (!map_put(&said, last->hash, last))
            fprintf(stderr, "%s\n", last->bytes);
    }
    if (log)
        fclose(log);
    map_free(&said, NULL);
    const char *const colon = strstr(last->bytes, ": ");
    return colon ? colon + 2 : last->bytes;
}

static void log_message(const char *text)
{
    fprintf(stderr, "%s: %s\n", program.name, text);
}

static void give_up(void)
{
    temp_files_remove_all();
    refuse(release_messages());
    _exit(EXIT_FAILED);
}

/* Collects the stderr of all stages, because the reply must give the cause of a failure. */
static void gather_messages(void)
{
    const int log = spill_open();
    terminal = dup(STDERR_FILENO);
    dup2(log, STDERR_FILENO);
    close(log);
    diag_install((struct diag_handlers){log_message, give_up});
}

static const char *folder_from(const char *variable, const char *usual)
{
    const char *const folder = getenv(variable);
    return folder && *folder ? folder : usual;
}

static bool is_command(const char *word)
{
    for (size_t i = 0; i < 3; i++) {
        if (strncmp(word, "--", 2) == 0 && strcmp(word + 2, flags[i].name) == 0)
            return true;
    }
    return false;
}

int main(int argc, char **argv)
{
    const struct words operands = program_start(&program, argc, argv);
    if (operands.count)
        usage_error("%s: unexpected operand", operands.items[0]);
    if (exports_trace + saves_file + exports_dp != 1 || !is_command(argv[1]))
        usage_error("begin with one of --export_trace_data, --save_file and --export_dp");
    request.result_folder = folder_from("HIPROF_RESULT_DIR", VENDOR_DATA "/result_dir");
    request.output_folder = folder_from("HIPROF_OUTPUT_DIR", VENDOR_DATA "/json");

    gather_messages();
    if (exports_trace)
        hiprof_export_trace_data(&request, &reply);
    else
        (saves_file ? hiprof_save_file : hiprof_export_dp)(&request, &reply);
    const char *const last_message = release_messages();
    if (diag_status() == EXIT_DAMAGED)
        reply.warning = "parts of the job's data are damaged or missing; stderr says which";
    if (failed())
        refuse(last_message);
    else if (reply.data.size)
        print_reply(buffer_string(&reply.data), false, reply.warning ? reply.warning : "");
    buffer_free(&reply.data);
    return program_finish();
}
