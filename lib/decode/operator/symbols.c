#include "decode/operator/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/spill/spill.h"
#include "base/text.h"

enum { OBJECT_FD = 3, CHAIN_MAX = 64 << 10 };

/* Both print each address, then a line for each frame. No name from the input is among the words.
 */
static const char *const tools[][7] = {
    {"llvm-symbolizer", "--obj=/dev/fd/3", "--inlining", "--addresses", "--functions=none",
     "--output-style=GNU"},
    {"addr2line", "--exe=/dev/fd/3", "--inlines", "--addresses"},
};

/* The object may lie in an archive. */
static int copy_object(const struct node *object)
{
    const int fd = spill_open();
    struct node_reader reader;
    char block[16 << 10];
    if (node_open(&reader, object)) {
        for (size_t count; (count = node_read(&reader, block, sizeof block));)
            spill_write(fd, block, count, reader.offset - (int64_t)count);
        node_close(&reader);
    }
    return fd;
}

static int list_addresses(const struct map *stacks, uint64_t base)
{
    const int fd = spill_open();
    struct buffer list = {0};
    for (size_t i = 0; i < stacks->capacity; i++) {
        if (stacks->entries[i].value)
            buffer_format(&list, "0x%" PRIx64 "\n", stacks->entries[i].key - base);
    }
    spill_write(fd, list.bytes, list.size, 0);
    buffer_free(&list);
    return fd;
}

/* Returns false if there is no such program. */
static bool run_tool(const char *const *words, int addresses, int answers, int object)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, addresses, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, answers, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, object, OBJECT_FD);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* With no environment, neither looks for debugging information on a server. */
    char *const no_variables[] = {NULL};
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, no_variables);
    posix_spawn_file_actions_destroy(&actions);
    enum { NOT_FOUND = 127 }; /* POSIX allows the child to report the error */
    int status = 0;
    return !error && waitpid(child, &status, 0) == child && WEXITSTATUS(status) != NOT_FOUND;
}

static void add_frame(struct buffer *chain, const char *frame, size_t size)
{
    const char *const suffix = memmem(frame, size, " (discriminator", 15);
    size = suffix ? (size_t)(suffix - frame) : size;
    const bool is_repeat =
        size && chain->size >= size && memcmp(chain->bytes + chain->size - size, frame, size) == 0;
    if (!size || *frame == '?' || frame[size - 1] == '?' || is_repeat ||
        chain->size + size > CHAIN_MAX || (size > 2 && memcmp(frame + size - 2, ":0", 2) == 0))
        return;
    if (chain->size)
        buffer_add_char(chain, '\n');
    buffer_add(chain, frame, size);
}

/* Returns whether any address had a line. */
static bool read_answers(int fd, uint64_t base, struct map *stacks)
{
    struct input input;
    struct buffer chain = {0}, line = {0};
    uint64_t pc = 0;
    bool has_any = false;
    lseek(fd, 0, SEEK_SET);
    input_open_fd(&input, fd, "the symbolizer's output");
    for (size_t size; (size = input_line(&input, TEXT_MAX)); input_consume(&input, size)) {
        line.size = 0;
        buffer_add(&line, input_bytes(&input), size);
        if (strncmp(buffer_string(&line), "0x", 2) == 0 && !strchr(line.bytes, ':')) {
            pc = base + strtoull(line.bytes, NULL, 16);
            chain.size = 0;
            continue;
        }
        add_frame(&chain, line.bytes, strcspn(line.bytes, "\n"));
        if (chain.size && map_get(stacks, pc))
            has_any = map_put(stacks, pc, text_of_buffer(&chain));
    }
    input_close(&input);
    buffer_free(&chain);
    buffer_free(&line);
    return has_any;
}

const char *symbolize(const struct node *object, uint64_t base, struct map *stacks)
{
    const int copy = copy_object(object), addresses = list_addresses(stacks, base);
    const char *problem = "neither llvm-symbolizer nor addr2line is on PATH";
    for (size_t i = 0; problem && i < COUNT_OF(tools); i++) {
        const int answers = spill_open();
        lseek(addresses, 0, SEEK_SET);
        if (run_tool(tools[i], addresses, answers, copy))
            problem =
                read_answers(answers, base, stacks) ? NULL : "the kernel was not built with -g";
        close(answers);
    }
    close(addresses);
    close(copy);
    return problem;
}
