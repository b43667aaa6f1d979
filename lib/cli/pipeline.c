#include "cli/pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io/async_write.h"
#include "base/io/folder.h"
#include "base/io/input.h"
#include "base/io/output.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/spill/spill.h"

enum { COPY_SIZE = 256 << 10, PIPE_SIZE = 1 << 20, MESSAGE_MAX = 64 << 10, CANNOT_EXECUTE = 127 };

struct child {
    const char *name;
    volatile pid_t pid; /* 0 unless it runs */
    int feed_fd;        /* where a sink's input is written, or -1 */
    int log_fd;         /* what it said, or -1 if it speaks for itself */
    int status;
    bool was_stopped;
};

static const int endings[] = {SIGINT, SIGTERM, SIGHUP};

/* The signal handler reads these. */
static struct child *children;
static size_t child_count;
static volatile sig_atomic_t ending;

static void add_word(struct command *command, char *word)
{
    *APPEND(command->words, command->word_count) = word;
}

static struct command *add_command(struct pipeline *pipeline, const char *program, va_list words)
{
    struct command *const command = xcalloc(1, sizeof *command);
    command->output_fd = STDOUT_FILENO;
    for (const char *word = program; word; word = va_arg(words, const char *))
        add_word(command, xstrdup(word));
    return *APPEND(pipeline->commands, pipeline->count) = command;
}

struct command *pipeline_stage(struct pipeline *pipeline, const char *program, ...)
{
    va_list words;
    va_start(words, program);
    struct command *const command = add_command(pipeline, program, words);
    va_end(words);
    return command;
}

struct command *pipeline_sink(struct pipeline *pipeline, const char *program, ...)
{
    va_list words;
    va_start(words, program);
    struct command *const command = add_command(pipeline, program, words);
    va_end(words);
    command->is_sink = true;
    return command;
}

void command_add(struct command *command, const char *format, ...)
{
    char *word = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&word, format, arguments) < 0)
        fatal("out of memory");
    va_end(arguments);
    add_word(command, word);
}

/* Starting */

static void close_fd(int *fd)
{
    if (*fd > STDERR_FILENO)
        close(*fd);
    *fd = -1;
}

static void open_pipe(int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) != 0)
        fatal("cannot make a pipe: %s", strerror(errno));
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_SIZE); /* harmless where it is refused */
}

static char *sibling_path(const char *name)
{
    char self[PATH_MAX] = "";
    const bool is_known = readlink("/proc/self/exe", self, sizeof self - 1) > 0;
    const char *const slash = is_known ? strrchr(self, '/') : NULL;
    return slash ? xformat("%.*s/%s", (int)(slash - self), self, name) : xstrdup(name);
}

static void start(struct child *child, struct command *command, int input_fd, int output_fd)
{
    char *const path = sibling_path(child->name);
    add_word(command, NULL);
    if (strchr(path, '/') && access(path, X_OK) != 0)
        fail("%s: cannot run: %s; install all of profpipe in one folder", path, strerror(errno));
    const pid_t pid = failed() ? -1 : fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        signal(SIGTERM, SIG_DFL);
        dup2(input_fd, STDIN_FILENO);
        dup2(output_fd, STDOUT_FILENO);
        if (child->log_fd >= 0)
            dup2(child->log_fd, STDERR_FILENO);
        execvp(path, command->words);
        _exit(CANNOT_EXECUTE);
    }
    if (pid < 0)
        fail("%s: cannot run: %s", path, strerror(errno));
    child->pid = MAX(pid, 0);
    free(path);
}

/* Returns the descriptor from which the sinks are to be fed, or -1 if they need no help. */
static int start_all(const struct pipeline *pipeline)
{
    const size_t count = pipeline->count;
    const bool fans_out = count > 1 && pipeline->commands[count - 2]->is_sink;
    int source = STDIN_FILENO;
    for (size_t i = 0; i < count; i++) {
        struct command *const command = pipeline->commands[i];
        /* The first keeps the terminal, for its progress bar. */
        const int log_fd = i || pipeline->hides_notes ? spill_open() : -1;
        children[i] = (struct child){.name = command->words[0], .feed_fd = -1, .log_fd = log_fd};
        int ends[2] = {-1, -1};
        if (fans_out && command->is_sink) {
            open_pipe(ends);
            start(&children[i], command, ends[0], command->output_fd);
            close_fd(&ends[0]);
            children[i].feed_fd = ends[1];
            continue;
        }
        if (i + 1 < count)
            open_pipe(ends);
        start(&children[i], command, i ? source : pipeline->input_fd,
              i + 1 < count ? ends[1] : command->output_fd);
        close_fd(&source);
        close_fd(&ends[1]);
        source = ends[0];
    }
    return source;
}

/* Running */

static void stop_all_but(const struct child *kept)
{
    for (struct child *child = children; child < children + child_count; child++) {
        if (child != kept && child->pid) {
            child->was_stopped = true;
            kill(child->pid, SIGTERM);
        }
    }
}

static void on_ending(int signal_number)
{
    ending = signal_number;
    stop_all_but(NULL);
}

/* Returns the sink that stopped reading, if one did. */
static const struct child *fan_out(int source)
{
    char *const bytes = xmalloc(COPY_SIZE);
    const struct child *exited_sink = NULL;
    for (ssize_t size; !exited_sink && (size = read(source, bytes, COPY_SIZE));) {
        if (size < 0 && errno != EINTR)
            break;
        for (size_t i = 0; i < child_count && size > 0 && !exited_sink; i++) {
            const struct child *const sink = &children[i];
            if (sink->feed_fd >= 0 && write_all(sink->feed_fd, bytes, (size_t)size) != 0)
                exited_sink = sink;
        }
    }
    free(bytes);
    return exited_sink;
}

static void await_all(void)
{
    for (size_t i = 0; i < child_count; i++)
        close_fd(&children[i].feed_fd);
    for (struct child *child = children; child < children + child_count; child++) {
        while (child->pid && waitpid(child->pid, &child->status, 0) < 0 && errno == EINTR)
            continue;
        child->pid = 0;
    }
}

/* Reporting */

/* Sinks that read one stream have the same things to say about it: once is enough. */
static void relay_messages(const struct child *child, struct map *seen_lines)
{
    if (child->log_fd < 0 || lseek(child->log_fd, 0, SEEK_SET) != 0)
        return;
    struct input log;
    struct output out = {.fd = STDERR_FILENO};
    input_open_fd(&log, child->log_fd, child->name);
    for (size_t size; (size = input_line(&log, MESSAGE_MAX)); input_consume(&log, size)) {
        const char *const line = (const char *)input_bytes(&log);
        const size_t skip = MIN(strlen(child->name), size);
        const struct child *const first_sender =
            map_put(seen_lines, hash_bytes(line + skip, size - skip), child);
        if (!first_sender || first_sender == child)
            buffer_add(&out.buffer, line, size);
        output_drain(&out);
    }
    output_close(&out);
    input_close(&log);
}

enum outcome { SUCCEEDED, REFUSED, LOST_READER };

static enum outcome report(const struct pipeline *pipeline)
{
    struct map seen_lines = {0};
    enum outcome outcome = SUCCEEDED;
    for (size_t i = 0; i < child_count && outcome != REFUSED && !failed(); i++) {
        const struct child *const child = &children[i];
        const int code = WIFEXITED(child->status) ? WEXITSTATUS(child->status) : -1;
        if (child->was_stopped)
            continue;
        if (!pipeline->hides_notes || (code != EXIT_DONE && code != EXIT_DAMAGED))
            relay_messages(child, &seen_lines);
        if (code == EXIT_USAGE && pipeline->saw_usage_error)
            *pipeline->saw_usage_error = true;
        if (code == EXIT_DAMAGED && pipeline->saw_damage)
            *pipeline->saw_damage = true;
        if (code == EXIT_DAMAGED)
            diag_mark_damaged();
        else if (code == EXIT_FAILED || code == EXIT_USAGE)
            outcome = REFUSED;
        else if (code > 0)
            fail("%s died with status %d", child->name, code);
        else if (code < 0 && WTERMSIG(child->status) == SIGPIPE)
            outcome = LOST_READER;
        else if (code < 0)
            fail("%s died: %s", child->name, strsignal(WTERMSIG(child->status)));
    }
    map_free(&seen_lines, NULL);
    return failed() ? REFUSED : outcome;
}

static bool run_children(const struct pipeline *pipeline)
{
    void (*before[COUNT_OF(endings)])(int);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if ((before[i] = signal(endings[i], on_ending)) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    }
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be no statuses */
    int source = start_all(pipeline);
    void (*const on_broken_pipe)(int) = signal(SIGPIPE, SIG_IGN);
    const struct child *const exited_sink = source >= 0 && !failed() ? fan_out(source) : NULL;
    if (exited_sink || ending || failed())
        stop_all_but(exited_sink);
    close_fd(&source);
    await_all();
    signal(SIGPIPE, on_broken_pipe);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        signal(endings[i], before[i]);

    const enum outcome outcome = ending ? REFUSED : report(pipeline);
    if (ending && pipeline->scratch_folder)
        folder_remove(pipeline->scratch_folder);
    if (ending || outcome == LOST_READER)
        raise(ending ? ending : SIGPIPE);
    if (outcome == SUCCEEDED && exited_sink)
        return fail("%s stopped before the end of its input", exited_sink->name);
    return outcome == SUCCEEDED;
}

bool pipeline_run(struct pipeline *pipeline)
{
    children = xcalloc(pipeline->count, sizeof *children);
    child_count = pipeline->count;
    const bool succeeded = run_children(pipeline);
    if (pipeline->remedy && WIFEXITED(children[0].status) &&
        WEXITSTATUS(children[0].status) == EXIT_FAILED)
        diag_note("%s", pipeline->remedy);
    if (!succeeded && !pipeline->may_fail)
        diag_mark_failed();
    for (size_t i = 0; i < pipeline->count; i++) {
        struct command *const command = pipeline->commands[i];
        close_fd(&children[i].log_fd);
        while (command->word_count)
            free(command->words[--command->word_count]);
        free(command->words);
        free(command);
    }
    child_count = 0;
    free(children);
    free(pipeline->commands);
    *pipeline = (struct pipeline){0};
    return succeeded;
}
