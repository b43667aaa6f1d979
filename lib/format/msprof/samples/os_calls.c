#include "format/msprof/samples/os_calls.h"

#include "base/memory.h"

/* "read" covers pthread calls too. */
// clang-format off
static const char *const name_parts[] = {
    "accept", "acct", "alarm", "bind", "bpf", "brk", "chroot", "connect", "copy_file_range",
    "creat", "dup", "fallocate", "fcntl", "flock", "fork", "futex", "ioctl", "ioperm", "iopl",
    "kill", "listen", "membarrier", "mlock", "mmap", "mount", "move_pages", "mprotect",
    "mq_notify", "mq_receive", "mq_timedreceive", "mremap", "msgctl", "msgget", "msgrcv",
    "msgsnd", "munmap", "nanosleep", "nfsservctl", "open", "pause", "pipe", "pivot_root",
    "poll", "prctl", "ptrace", "read", "reboot", "recv", "rt_sigqueueinfo", "sched_yield",
    "seccomp", "select", "semctl", "semget", "semop", "semtimedop", "send", "shmat", "shmctl",
    "shmdt", "shmget", "shutdown", "sigaction", "sigsuspend", "socket", "splice", "swapoff",
    "swapon", "sync", "tee", "tgsigqueueinfo", "truncate", "unshare", "uselib", "vhangup",
    "wait", "write", "_sysctl"};
// clang-format on

bool vendor_lists_os_call(const struct text *name)
{
    static struct remembered {
        const struct text *name;
        bool is_listed;
    } cache[512];
    if (!name || text_is(name, "pthread_once"))
        return false;
    struct remembered *const entry = &cache[name->hash % COUNT_OF(cache)];
    if (entry->name != name) {
        *entry = (struct remembered){name, false};
        for (size_t i = 0; i < COUNT_OF(name_parts); i++)
            entry->is_listed |= strstr(name->bytes, name_parts[i]) != NULL;
    }
    return entry->is_listed;
}
