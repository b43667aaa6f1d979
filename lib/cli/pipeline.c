#include "cli/pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io/folder.h"
#include "base/io/pipe.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/child.h"
#include "cli/program.h"

enum { COPY_SIZE = 256 << 10, CANNOT_EXECUTE = 127 };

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

void pipeline_function(struct pipeline *pipeline, const char *name,
                       enum exit_status (*function)(void *state), void *state)
{
    struct command *const command = pipeline_stage(pipeline, name, NULL);
    command->function = function;
    command->state = state;
}

void pipeline_add_words(struct pipeline *pipeline, struct words words, bool are_sinks)
{
    for (size_t i = 0; i < words.count; i++) {
        if (words.items[i][0] == '-')
            add_word(pipeline->commands[pipeline->count - 1], xstrdup(words.items[i]));
        else
            pipeline_stage(pipeline, words.items[i], NULL)->is_sink = are_sinks;
    }
}

void pipeline_name_input(struct pipeline *pipeline, struct words operands)
{
    if (!operands.count || words_contain(&operands, "-"))
        return;
    pipeline->input_name =
        operands.count == 1
            ? text_of(operands.items[0])->bytes
            : text_format("%s and %zu more", operands.items[0], operands.count - 1)->bytes;
}

static char *program_path(const char *name)
{
    char self[PATH_MAX] = "";
    const bool is_known =
        !strchr(name, '/') && readlink("/proc/self/exe", self, sizeof self - 1) > 0;
    const char *const slash = is_known ? strrchr(self, '/') : NULL;
    return slash ? xformat("%.*s/%s", (int)(slash - self), self, name) : xstrdup(name);
}

static void make_empty(struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->count; i++) {
        struct command *const command = pipeline->commands[i];
        while (command->word_count)
            free(command->words[--command->word_count]);
        free(command->words);
        free(command);
    }
    free(pipeline->commands);
    *pipeline = (struct pipeline){0};
}

void pipeline_move_to_flags(struct pipeline *pipeline, struct command *command, const char *flag)
{
    for (size_t i = 0; i < pipeline->count; i++) {
        const struct command *const moved = pipeline->commands[i];
        char *const path = program_path(moved->words[0]);
        for (size_t word = 0; word < moved->word_count; word++)
            command_add(command, "%s=%s", flag, word ? moved->words[word] : path);
        free(path);
    }
    make_empty(pipeline);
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
    pipe_enlarge(ends[1]);
}

/* `unused_fd` is the other end of its output. */
static void start(const struct pipeline *pipeline, size_t index, int input_fd, int output_fd,
                  int unused_fd)
{
    struct child *const child = &children[index];
    struct command *const command = pipeline->commands[index];
    char *const path = program_path(command->words[0]);
    add_word(command, NULL);
    if (!command->function && strchr(path, '/') && access(path, X_OK) != 0)
        fail("%s: cannot run: %s; install all of profpipe in one folder", path, strerror(errno));
    if (failed() || !child_fork(&child->pid, path)) {
        free(path);
        return;
    }
    dup2(input_fd, STDIN_FILENO);
    dup2(output_fd, STDOUT_FILENO);
    if (child->log_fd >= 0)
        dup2(child->log_fd, STDERR_FILENO);
    if (index && pipeline->input_name)
        setenv("PROFPIPE_STDIN_NAME", pipeline->input_name, true);
    if (command->function) {
        close_fd(&input_fd);
        close_fd(&output_fd);
        close_fd(&unused_fd);
        program_enter_child();
        child_exit(command->function(command->state));
    }
    execvp(path, command->words);
    _exit(CANNOT_EXECUTE);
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
        const int log_fd = i || pipeline->hides_notes ? child_log_open() : -1;
        children[i] =
            (struct child){.name = basename(command->words[0]), .feed_fd = -1, .log_fd = log_fd};
        int ends[2] = {-1, -1};
        if (fans_out && command->is_sink) {
            open_pipe(ends);
            start(pipeline, i, ends[0], command->output_fd, -1);
            close_fd(&ends[0]);
            children[i].feed_fd = ends[1];
            continue;
        }
        if (i + 1 < count)
            open_pipe(ends);
        start(pipeline, i, i ? source : pipeline->input_fd,
              i + 1 < count ? ends[1] : command->output_fd, ends[0]);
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

/*
 * Returns the sink that stopped reading, if one did. The sinks share the pages of the source's
 * pipe. tee() cannot resume a partial copy, so it copies to an empty pipe first.
 */
static const struct child *fan_out(int source)
{
    int copy[2];
    open_pipe(copy);
    const struct child *exited_sink = NULL, *const last = &children[child_count - 1];
    for (ssize_t size = 1; size > 0 && !exited_sink;) {
        size = COPY_SIZE;
        for (const struct child *sink = children; sink <= last && !exited_sink; sink++) {
            if (sink->feed_fd < 0)
                continue;
            if (sink != last && (size = tee(source, copy[1], (size_t)size, 0)) <= 0)
                break;
            if (!pipe_move(sink == last ? source : copy[0], sink->feed_fd, (size_t)size))
                exited_sink = sink;
        }
        if (size < 0 && !ending)
            fail("cannot copy the stream for its readers: %s", strerror(errno));
    }
    close_fd(&copy[0]);
    close_fd(&copy[1]);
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

enum outcome { SUCCEEDED, REFUSED, MISUSED, LOST_READER };

static int exit_code(const struct child *child)
{
    return WIFEXITED(child->status) ? WEXITSTATUS(child->status) : -1;
}

/* A failure makes the stages before it lose their reader, and those after it their input. */
static const struct child *find_failure(void)
{
    const struct child *first = NULL;
    for (const struct child *child = children; child < children + child_count; child++) {
        if (exit_code(child) == EXIT_USAGE)
            return child;
        if (!first && !child->was_stopped && !child_is_kept(child->status) &&
            !child_lost_reader(child->status))
            first = child;
    }
    return first;
}

static enum outcome report(const struct pipeline *pipeline)
{
    const struct child *const failure = find_failure();
    const struct child *const end = failure ? failure + 1 : children + child_count;
    for (const struct child *child = children; child < end && !failure; child++) {
        if (!child->was_stopped && child_lost_reader(child->status))
            return LOST_READER;
    }
    /* Sinks that read one stream have the same things to say about it: once is enough. */
    struct map seen_lines = {0};
    const bool is_misuse = failure && exit_code(failure) == EXIT_USAGE;
    for (const struct child *child = is_misuse ? failure : children; child < end; child++) {
        if (child->was_stopped && child != failure)
            continue;
        if (child->log_fd >= 0 && (!pipeline->hides_notes || !child_is_kept(child->status)))
            child_log_relay(child->log_fd, strlen(child->name), &seen_lines, child);
        if (exit_code(child) == EXIT_DAMAGED && pipeline->saw_damage)
            *pipeline->saw_damage = true;
        if (exit_code(child) == EXIT_DAMAGED)
            diag_mark_damaged();
    }
    map_free(&seen_lines, NULL);
    if (failure && !is_misuse && exit_code(failure) != EXIT_FAILED)
        child_fail_died(failure->name, failure->status);
    return is_misuse ? MISUSED : failure ? REFUSED : SUCCEEDED;
}

static enum outcome run_children(const struct pipeline *pipeline)
{
    void (*before[COUNT_OF(endings)])(int);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if ((before[i] = signal(endings[i], on_ending)) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    }
    int source = start_all(pipeline);
    void (*const on_broken_pipe)(int) = signal(SIGPIPE, SIG_IGN);
    const struct child *const exited_sink =
        source >= 0 && !failed() && !ending ? fan_out(source) : NULL;
    if (exited_sink || ending || failed())
        stop_all_but(exited_sink);
    close_fd(&source);
    await_all();
    if (ending && pipeline->scratch_folder) /* before a second signal can end this process */
        folder_remove(pipeline->scratch_folder);
    signal(SIGPIPE, on_broken_pipe);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        signal(endings[i], before[i]);

    const enum outcome outcome = ending || failed() ? REFUSED : report(pipeline);
    if (ending || outcome == LOST_READER)
        raise(ending ? ending : SIGPIPE);
    if (outcome == SUCCEEDED && exited_sink)
        fail("%s stopped before the end of its input", exited_sink->name);
    return outcome == SUCCEEDED && failed() ? REFUSED : outcome;
}

static enum outcome run(struct pipeline *pipeline)
{
    children = xcalloc(pipeline->count, sizeof *children);
    child_count = pipeline->count;
    const enum outcome outcome = run_children(pipeline);
    if (pipeline->remedy && exit_code(&children[0]) == EXIT_FAILED)
        diag_note("%s", pipeline->remedy);
    if (outcome != SUCCEEDED && !pipeline->may_fail)
        diag_mark_failed();
    while (child_count)
        close_fd(&children[--child_count].log_fd);
    free(children);
    make_empty(pipeline);
    return outcome;
}

bool pipeline_run(struct pipeline *pipeline)
{
    return run(pipeline) == SUCCEEDED;
}

enum exit_status pipeline_status(struct pipeline *pipeline)
{
    return run(pipeline) == MISUSED ? EXIT_USAGE : diag_status();
}
