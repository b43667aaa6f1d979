#include "harness.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io/input.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static jmp_buf past_limit;
static char last_message[512];
static bool is_verbose;
static const char *chosen_part;

void finding(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("SUMMARY: harness: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

static void keep_message(const char *text)
{
    snprintf(last_message, sizeof last_message, "%s", text);
    if (is_verbose)
        fprintf(stderr, "%s\n", text);
}

/* A program would exit here, so what it holds is leaked. */
static void give_up(void)
{
    if (!strstr(last_message, "over the limit of"))
        finding("fatal: %s", last_message);
    longjmp(past_limit, 1);
}

bool part_is_chosen(const char *name)
{
    return !chosen_part || strcmp(chosen_part, name) == 0;
}

void next_program(void)
{
    diag_install((struct diag_handlers){keep_message, give_up});
}

void file_write(const char *path, const void *bytes, size_t size)
{
    /* It is cut afterwards: some file systems flush a file that is emptied and written again. */
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0 || write(fd, bytes, size) != (ssize_t)size || ftruncate(fd, (off_t)size) != 0 ||
        close(fd) != 0)
        finding("cannot write %s", path);
}

void file_read(const char *path, struct buffer *contents)
{
    struct input input;
    if (!input_open(&input, path))
        finding("cannot read %s", path);
    contents->size = 0;
    for (size_t size; (size = input_fill(&input, 1)); input_consume(&input, size))
        buffer_add(contents, input_bytes(&input), size);
    input_close(&input);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    is_verbose = getenv("FUZZ_VERBOSE") != NULL;
    chosen_part = getenv("FUZZ_PART");
    next_program();
    target_start();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    next_program();
    kinds_reset();
    if (!setjmp(past_limit))
        target_run(bytes, size);
    return 0;
}
