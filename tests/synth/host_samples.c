/* What is sampled on the host: the process's CPU, memory, disk and OS calls, the network, /proc. */
#include <inttypes.h>

#include "samples.h"

enum file { CPU = PROC_FILES, MEMORY, DISK, NETWORK, SYSTEM_CALLS, PTHREAD_CALLS, FILES };

static const char *const names[FILES] = {
    "host_sys_cpu", "host_sys_mem", "77-CpuUsage",  "77-Memory",    "host_cpu",
    "host_mem",     "host_disk",    "host_network", "host_syscall", "host_pthreadcall"};

enum { MAPPED_PAGES = 9000000 };

static int64_t count, page_bytes = 4096;

/* Of ten ticks, one thread takes 8 on CPU 1 and another 4 on CPU 3. */
static void print_threads(struct family *file, uint32_t pid, int64_t k)
{
    family_print(file, "time %" PRId64 "\n%" PRId64 ".%" PRId64 "0 9.00\n",
                 monotonic_ns(sample_ns(k)), 500 + k / 10, k % 10);
    for (uint32_t i = 0; i < 2; i++)
        family_print(file,
                     "%" PRIu32 " (%s) S 1 0 0 0 0 0 0 0 0 0 %" PRId64 " %" PRId64
                     " 0 0 20 0 1 0 0 %" PRId64 " 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 %" PRIu32 " 0 0\n",
                     pid + i, i ? "data loader" : "train", k * (i ? 3 : 7), k,
                     MAPPED_PAGES * page_bytes, 1 + 2 * i);
}

static void print_calls(struct family *files, const struct capture *capture, int64_t k)
{
    const int64_t us = monotonic_ns(sample_ns(k)) / NS_PER_US;
    const int64_t wall_us = capture->settings.origin_us + sample_ns(k) / NS_PER_US;
    family_print(&files[SYSTEM_CALLS],
                 "%" PRId64 ".%03" PRId64 " ( 0.300 ms): train/%" PRIu32
                 " openat(filename: /etc/a) = 3\n",
                 us / 1000, us % 1000, capture->pid);
    family_print(&files[PTHREAD_CALLS],
                 "[pid %" PRIu32 "] %" PRId64 ".%06" PRId64
                 " libruntime.so->pthread_mutex_lock(0x10, 0) = 0 <0.000100>\n",
                 capture->pid + 1, wall_us / 1000000, wall_us % 1000000);
}

static void print_sample(struct family *files, const struct capture *capture, int64_t k)
{
    const int64_t ns = monotonic_ns(sample_ns(k));
    print_proc_sample((struct family *const[]){files, files + 1, files + 2, files + 3}, k);
    print_threads(&files[CPU], capture->pid, k);
    family_print(&files[MEMORY], "%" PRId64 " %d %" PRId64 " 10 1 0 5 0\n", ns, MAPPED_PAGES,
                 657500 * (k % 100));
    if (k == 0)
        family_print(&files[DISK], "start_time %" PRId64 "\n", ns);
    family_print(&files[DISK],
                 "07:37:12 %" PRIu32 " be/4 user %" PRId64 ".00 K/s 1.50 M/s 0.00 %% 12.50 %% a\n",
                 capture->pid, k);
    family_print(&files[NETWORK],
                 "time %" PRId64 "\n lo: %" PRId64 " 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n"
                 " eth0: %" PRId64 " 0 0 0 0 0 0 0 %" PRId64 " 0 0 0 0 0 0 0\n",
                 ns, k * MIB, k * 2500000, k * 625000);
    print_calls(files, capture, k);
}

static void plant(struct capture *capture)
{
    if (count <= 0)
        return;
    struct family files[FILES];
    for (size_t i = 0; i < FILES; i++)
        files[i] = (struct family){.path = xformat("%s/host/data/%s.data", capture->path, names[i]),
                                   .slice_size = capture->settings.slice_size};
    sample_set_json(capture, "host_disk_freq", "10");
    for (int64_t k = 0; k < count; k++)
        print_sample(files, capture, k);
    for (size_t i = 0; i < FILES; i++)
        family_close(&files[i]);
    outlast_samples(capture, count);
}

static const struct flag flags[] = {
    {0, "host-samples", "N", "add N samples of the host's usage, and OS calls", .integer = &count},
    {0, "page-size", "N", "the size of the host's memory pages, in bytes (default 4096)",
     .integer = &page_bytes},
    {0},
};

const struct part host_samples_part = {.flags = flags, .close = plant};
