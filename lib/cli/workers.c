#include "cli/workers.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io/async_write.h"
#include "base/io/pipe.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/spill/spill.h"
#include "cli/child.h"
#include "cli/program.h"

enum {
    DEFAULT_MAX = 64, /* a worker is a pipeline, and keeps about three cores busy */
    OPEN_MAX = 256,   /* of workers that run or wait for their turn; each holds two files */
    CORES_MAX = 8192,
    COPY_SIZE = 256 << 10,
};

struct worker {
    volatile pid_t pid; /* 0 unless it runs */
    int log_fd;
    int output_fd; /* -1 if it writes to stdout itself */
    int status;
};

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};

/* The signal handler reads these. The workers from `turn` up to `started` are open. */
static struct worker *all;
static volatile size_t turn, started;

size_t workers_limit(const char *value)
{
    int64_t limit = 1;
    cpu_set_t cores[CORES_MAX / CPU_SETSIZE];
    if (value && (!parse_int(value, &limit) || limit < 1))
        usage_error("--parallel takes a whole number above 0, not '%s'", value);
    if (!value && sched_getaffinity(0, sizeof cores, cores) == 0)
        limit = MIN(CPU_COUNT_S(sizeof cores, cores), DEFAULT_MAX);
    return (size_t)MIN(limit, OPEN_MAX);
}

static void stop_all(void)
{
    for (size_t i = turn; i < started; i++) {
        if (all[i].pid)
            kill(all[i].pid, SIGTERM);
    }
    for (size_t i = turn; i < started; i++) {
        if (all[i].pid)
            waitpid(all[i].pid, NULL, 0);
        all[i].pid = 0;
    }
}

static void on_ending(int signal_number)
{
    stop_all();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void close_files(const struct worker *worker)
{
    close(worker->log_fd);
    if (worker->output_fd >= 0)
        close(worker->output_fd);
}

static void start(const struct workers *workers, size_t index)
{
    struct worker *const worker = &all[index];
    worker->log_fd = child_log_open();
    worker->output_fd = workers->writes_stdout && index != turn ? spill_open() : -1;
    if (!child_fork(&worker->pid, "a worker"))
        return;
    dup2(worker->log_fd, STDERR_FILENO);
    if (worker->output_fd >= 0)
        dup2(worker->output_fd, STDOUT_FILENO);
    for (size_t i = turn; i < started; i++)
        close_files(&all[i]); /* or their space would stay in use */
    pipes_share(MIN(workers->limit, workers->count));
    program_enter_child();
    child_exit(workers->run(workers->state, index));
}

static size_t count_running(void)
{
    size_t count = 0;
    for (size_t i = turn; i < started; i++)
        count += all[i].pid != 0;
    return count;
}

static void await_one(void)
{
    int status = 0;
    const pid_t pid = wait(&status);
    if (pid < 0 && errno != EINTR)
        fatal("cannot wait for a worker: %s", strerror(errno));
    for (size_t i = turn; i < started; i++) {
        if (all[i].pid == pid) {
            all[i].pid = 0;
            all[i].status = status;
        }
    }
}

static void copy_output(int fd)
{
    char *const bytes = xmalloc(COPY_SIZE);
    const int64_t total = lseek(fd, 0, SEEK_END);
    for (int64_t done = 0; done < total && !failed(); done += COPY_SIZE) {
        const size_t size = (size_t)MIN(total - done, COPY_SIZE);
        spill_read(fd, bytes, size, done);
        const int error = write_all(STDOUT_FILENO, bytes, size);
        if (error)
            fail("stdout: cannot write: %s", strerror(error));
    }
    free(bytes);
}

/* A cause that makes many workers fail, such as a full disk, is told once. */
static enum exit_status deliver(const struct worker *worker, struct map *failure_lines)
{
    program_clear_progress();
    if (worker->output_fd >= 0)
        copy_output(worker->output_fd);
    if (child_lost_reader(worker->status))
        raise(SIGPIPE);
    child_log_relay(worker->log_fd, 0, child_is_kept(worker->status) ? NULL : failure_lines,
                    worker);
    if (!WIFEXITED(worker->status) || WEXITSTATUS(worker->status) > EXIT_DAMAGED)
        child_fail_died("a worker", worker->status);
    return failed() ? EXIT_FAILED : (enum exit_status)WEXITSTATUS(worker->status);
}

static enum exit_status run_all(const struct workers *workers)
{
    static const int badness[] = {[EXIT_DAMAGED] = 1, [EXIT_FAILED] = 2, [EXIT_USAGE] = 3};
    const size_t open_max = workers->writes_stdout ? workers->limit : OPEN_MAX;
    const int tolerated = badness[workers->writes_stdout ? EXIT_DAMAGED : EXIT_FAILED];
    enum exit_status worst = EXIT_DONE;
    struct map failure_lines = {0};
    while (turn < workers->count && badness[worst] <= tolerated && !failed()) {
        const struct worker *const worker = &all[turn];
        if (started < MIN(workers->count, turn + open_max) && count_running() < workers->limit) {
            start(workers, started++);
        } else if (worker->pid) {
            program_count_progress((int64_t)(started - count_running()), (int64_t)workers->count,
                                   workers->writes_stdout);
            await_one();
        } else if (worker->output_fd >= 0 && !child_is_kept(worker->status)) {
            /* $TMPDIR may have been full. Now it is its turn, and it needs no file. */
            close_files(worker);
            start(workers, turn);
        } else {
            const enum exit_status status = deliver(worker, &failure_lines);
            worst = badness[status] > badness[worst] ? status : worst;
            close_files(worker);
            turn++;
        }
    }
    stop_all();
    while (turn < started)
        close_files(&all[turn++]);
    map_free(&failure_lines, NULL);
    return failed() ? EXIT_FAILED : worst;
}

enum exit_status workers_run(const struct workers *workers)
{
    if (workers->count == 1)
        return workers->run(workers->state, 0);
    all = xcalloc(workers->count + 1, sizeof *all);
    turn = started = 0;
    struct sigaction action = {.sa_handler = on_ending}, before[COUNT_OF(endings)];
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (sigaction(endings[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
    }
    const enum exit_status status = run_all(workers);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaction(endings[i], &before[i], NULL);
    free(all);
    return status;
}
