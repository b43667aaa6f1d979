#include "cli/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/io/input.h"
#include "base/io/output.h"
#include "base/memory.h"
#include "cli/program.h"

enum { MESSAGE_MAX = 64 << 10 };

static void drop_handlers(void)
{
    static const int endings[] = {SIGINT, SIGHUP, SIGQUIT, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (signal(endings[i], SIG_DFL) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    }
    signal(SIGTERM, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
}

bool child_fork(volatile pid_t *pid, const char *name)
{
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, there would be no status */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const pid_t parent = getpid(), forked = fork();
    if (forked < 0)
        fail("%s: cannot run: %s", name, strerror(errno));
    *pid = MAX(forked, 0);
    if (forked == 0) {
        drop_handlers();
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != parent)
            raise(SIGTERM);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return forked == 0;
}

void child_exit(enum exit_status status)
{
    program_finish();
    _exit((int)status);
}

int child_log_open(void)
{
    const int fd = memfd_create("messages", MFD_CLOEXEC);
    if (fd < 0)
        fatal("cannot make a file for messages: %s", strerror(errno));
    return fd;
}

void child_log_relay(int fd, size_t skip, struct map *seen_lines, const void *sender)
{
    if (lseek(fd, 0, SEEK_SET) != 0)
        return;
    struct input log;
    struct output out = {.fd = STDERR_FILENO};
    input_open_fd(&log, fd, "messages");
    for (size_t size; (size = input_line(&log, MESSAGE_MAX)); input_consume(&log, size)) {
        const char *const line = (const char *)input_bytes(&log);
        const size_t from = MIN(skip, size);
        const void *const last_sender =
            seen_lines ? map_put(seen_lines, hash_bytes(line + from, size - from), sender) : NULL;
        if (!last_sender || last_sender == sender)
            buffer_add(&out.buffer, line, size);
        output_drain(&out);
    }
    output_close(&out);
    input_close(&log);
}

bool child_is_kept(int status)
{
    return WIFEXITED(status) &&
           (WEXITSTATUS(status) == EXIT_DONE || WEXITSTATUS(status) == EXIT_DAMAGED);
}

bool child_lost_reader(int status)
{
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE;
}

void child_fail_died(const char *name, int status)
{
    if (WIFEXITED(status))
        fail("%s died with status %d", name, WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGKILL)
        fail("%s died of SIGKILL; the machine may be out of memory", name);
    else
        fail("%s died: %s", name, strsignal(WTERMSIG(status)));
}
