#include <unistd.h>

#include "cli/load.h"
#include "cli/program.h"
#include "derive/sort/sorting.h"

static struct sorting_options options = {.limit = INT64_MAX};
static struct words ascending, descending;
static struct writer_options writing;

static const struct flag flags[] = {
    {'a', "ascending", "FIELD", "sort by this field, smallest first", .each = &ascending},
    {'r', "descending", "FIELD", "sort by this field, largest first", .each = &descending},
    {'n', "limit", "N", "keep only the first N records of each kind", .integer = &options.limit},
    {0, "offset", "N", "skip the first N records", .integer = &options.offset},
    {'k', "kind", "KIND,...", "keep only these kinds", .list = &options.kinds},
    {0, "across", NULL, "sort all captures together", .on = &options.across},
    WRITER_FLAGS(writing),
    {0},
};

static const struct program program = {
    .name = "prof-sort",
    .operands = "[FIELD]... [CAPTURE | STREAM]...",
    .summary = "Sorts the records of each kind by the given fields. The sort is stable.\n"
               "Without a field, it restores the time order that other programs need.",
    .examples = "  prof-stat -k op --by op_type run.pp | prof-sort -r total_ns -n 10 | prof-csv\n"
                "  prof-sort -k op -a stream -r duration_ns run.pp\n"
                "  prof-sort -k op name --offset 100 -n 50 run.pp\n"
                "  prof-sort edited.ndjson | prof-overlap\n",
    .flags = flags,
};

static void add_keys(const char *list, bool is_descending)
{
    for (const char *at = list;; at++) {
        at += strspn(at, " ");
        const size_t length = strcspn(at, ",");
        if (!length || *at == '-')
            usage_error("-a and -r take a field, as in -r total_ns, not '%s'", list);
        if (options.keys.count == SORT_KEYS_MAX)
            usage_error("cannot sort by more than %d fields", SORT_KEYS_MAX);
        options.keys.items[options.keys.count++] =
            (struct sort_key){text_intern(at, length), is_descending};
        at += length;
        if (!*at)
            return;
    }
}

static bool is_field(const char *operand)
{
    return *operand && !strpbrk(operand, "/.-") && access(operand, F_OK) != 0;
}

/* Removes and returns the first word, if that word points into `argument`. */
static const char *take_from(struct words *words, const char *argument)
{
    if (!words->count || strchr(words->items[0], '\0') != strchr(argument, '\0'))
        return NULL;
    words->count--;
    return *words->items++;
}

/* Collects the keys from -a, -r and the operands in command-line order. Returns the paths. */
static struct words gather_keys(char **arguments, struct words operands)
{
    struct words up = ascending, down = descending, paths = {operands.items, 0};
    for (; *arguments; arguments++) {
        const char *word = NULL;
        if ((word = take_from(&down, *arguments)))
            add_keys(word, true);
        else if ((word = take_from(&up, *arguments)) ||
                 ((word = take_from(&operands, *arguments)) && is_field(word)))
            add_keys(word, false);
        else if (word)
            paths.items[paths.count++] = word;
    }
    return paths;
}

int main(int argc, char **argv)
{
    const struct words paths = gather_keys(argv, program_start(&program, argc, argv));
    if (options.limit < 0 || options.offset < 0)
        usage_error("--limit and --offset cannot be negative");
    load_operands(&program, argv, paths, LOAD_ALL);
    struct writer *const writer = writer_new(program.name, STDOUT_FILENO, writing);
    sorting_run(&options, paths, writer);
    writer_finish(writer);
    return program_finish();
}
