#include "samples.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void outlast_samples(struct capture *capture, int64_t count)
{
    if (count && capture->now_ns < sample_ns(count))
        capture_spend(capture, sample_ns(count) - capture->now_ns);
}

void family_print(struct family *family, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    family_write(family, text, strlen(text));
}

/* A long idle past, and then ten ticks a sample, of which `user` are a program's. */
static void print_cpu(struct family *family, const char *name, int64_t k, int64_t user,
                      int64_t cpus)
{
    family_print(family, "%s %" PRId64 " 0 %" PRId64 " %" PRId64 " 0 0 0 0 0 0\n", name, k * user,
                 k * cpus, 1000000 + k * (9 * cpus - user));
}

void print_proc_sample(struct family *const files[PROC_FILES], int64_t k)
{
    for (size_t i = 0; i < PROC_FILES; i++)
        family_print(files[i], "TimeStamp:%" PRId64 "\nIndex:%" PRId64 "\nDataLen:0\n",
                     monotonic_ns(sample_ns(k)), k);
    print_cpu(files[0], "cpu ", k, 8, 2);
    print_cpu(files[0], "cpu0", k, 2, 1);
    print_cpu(files[0], "cpu2", k, 6, 1);
    family_print(files[1], "MemTotal: 8000 kB\nMemFree: %" PRId64 " kB\nHugePages_Total: 4\n",
                 4000 + 2 * (k % 1000));
    family_print(files[2], "%d (a (b) c) S 1 0 0 0 0 0 0 0 0 0 %" PRId64 " %" PRId64 " 0 0 20\n",
                 SAMPLED_PID, 4 * k, k);
    family_print(files[2], "ProcessName:worker, 1\n");
    print_cpu(files[2], "cpu ", k, 8, 2);
    family_print(files[3], "900 %" PRId64 " 30 1 0 5 0\nProcessName:worker, 1\n", 100 + 2 * k);
    for (size_t i = 0; i < PROC_FILES; i++)
        family_print(files[i], "\n");
}
