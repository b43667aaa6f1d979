#include "cli/program.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/io/output.h"
#include "base/memory.h"
#include "base/number.h"

enum { HELP_COLUMN = 28, BAR_WIDTH = 30, BAR_DELAY_MS = 500, BAR_STEP_MS = 100 };

static const struct program *current;
static bool bar_is_shown;
static int64_t bar_due_ms;

/* Arguments last as long as the process; this is where their blocks are kept track of. */
static struct words **lists;
static size_t list_count;
static void **blocks;
static size_t block_count;

void program_clear_progress(void)
{
    if (bar_is_shown)
        fputs("\r\033[K", stderr);
    bar_is_shown = false;
}

static void print_message(const char *text)
{
    program_clear_progress();
    fprintf(stderr, "%s: %s\n", current->name, text);
}

static void give_up(void)
{
    temp_files_remove_all();
    _exit(EXIT_FAILED);
}

static void die_of(int signal_number)
{
    temp_files_remove_all(); /* NOLINT(bugprone-signal-handler): it calls only unlink() */
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void catch_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (signal(endings[i], die_of) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    }
    signal(SIGPIPE, die_of);
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, with a message */
}

static void prepare_process(void)
{
    /* A closed standard descriptor must not be handed to the next file that is opened. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd ? O_RDONLY : O_WRONLY) < 0)
            _exit(EXIT_FAILED);
    }
    catch_signals();
    diag_install((struct diag_handlers){print_message, give_up});
}

void program_enter_child(void)
{
    bar_is_shown = false;
    bar_due_ms = 0;
    catch_signals();
}

void usage_error(const char *format, ...)
{
    char what[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    diag_note("%s; see %s --help", what, current->name);
    if (current->on_usage_error)
        current->on_usage_error(what);
    temp_files_remove_all();
    _exit(EXIT_USAGE);
}

static void print_flag(const struct flag *flag)
{
    int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");
    width += printf("--%s %s", flag->name, flag->argument ? flag->argument : "");
    if (width >= HELP_COLUMN)
        printf("\n%*s%s\n", HELP_COLUMN, "", flag->help);
    else
        printf("%*s%s\n", HELP_COLUMN - width, "", flag->help);
}

static _Noreturn void answer(bool with_help)
{
    if (with_help) {
        printf("usage: %s [options] %s\n\n%s\n\noptions:\n", current->name, current->operands,
               current->summary);
        for (const struct flag *flag = current->flags; flag->name; flag++)
            print_flag(flag);
        print_flag(&(struct flag){.letter = 'h', .name = "help", .help = "show this help"});
        print_flag(&(struct flag){.name = "version", .help = "show the version"});
        printf("\nexamples:\n%s\nSee %s(1) and profpipe(7).\n", current->examples, current->name);
    } else {
        printf("%s (profpipe) %s\n", current->name, PROFPIPE_VERSION);
    }
    _exit(fflush(stdout) == 0 ? EXIT_DONE : EXIT_FAILED);
}

static void add_word(struct words *words, const char *word)
{
    if (!words->count)
        *APPEND(lists, list_count) = words;
    *APPEND(words->items, words->count) = word;
}

static void assign(const struct flag *flag, const char *value)
{
    if (!value)
        usage_error("--%s needs a value", flag->name);
    if (flag->text)
        *flag->text = value;
    if (flag->integer && !parse_int(value, flag->integer))
        usage_error("--%s takes an integer, not '%s'", flag->name, value);
    if (flag->each)
        add_word(flag->each, value);
    if (flag->list) {
        char *rest = xstrdup(value);
        *APPEND(blocks, block_count) = rest;
        for (const char *item; (item = strsep(&rest, ","));) {
            item += strspn(item, " ");
            if (!*item)
                usage_error("--%s has an empty item in '%s'", flag->name, value);
            add_word(flag->list, item);
        }
    }
}

/* These two return how many further arguments they took. */
static int parse_long(const char *name, const char *next)
{
    if (strcmp(name, "help") == 0 || strcmp(name, "version") == 0)
        answer(*name == 'h');
    const size_t length = strcspn(name, "=");
    const struct flag *flag = current->flags;
    while (flag->name && (strlen(flag->name) != length || strncmp(flag->name, name, length) != 0))
        flag++;
    if (!flag->name)
        usage_error("unknown option --%.*s", (int)length, name);
    if (!flag->on) {
        assign(flag, name[length] ? name + length + 1 : next);
        return !name[length];
    }
    if (name[length])
        usage_error("--%s takes no value", flag->name);
    *flag->on = true;
    return 0;
}

static int parse_letters(const char *letters, const char *next)
{
    for (; *letters; letters++) {
        if (*letters == 'h')
            answer(true);
        const struct flag *flag = current->flags;
        while (flag->name && flag->letter != *letters)
            flag++;
        if (!flag->name)
            usage_error("unknown option -%c", *letters);
        if (!flag->on) {
            assign(flag, letters[1] ? letters + 1 : next);
            return !letters[1];
        }
        *flag->on = true;
    }
    return 0;
}

struct words program_start(const struct program *program, int argc, char **argv)
{
    static struct words operands;
    current = program;
    prepare_process();
    bool flags_ended = false;
    for (int i = 1; i < argc; i++) {
        const char *const word = argv[i];
        if (flags_ended || word[0] != '-' || !word[1])
            add_word(&operands, word);
        else if (strcmp(word, "--") == 0)
            flags_ended = true;
        else if (word[1] == '-')
            i += parse_long(word + 2, argv[i + 1]);
        else
            i += parse_letters(word + 1, argv[i + 1]);
    }
    for (size_t i = 0; i < list_count; i++)
        *APPEND(blocks, block_count) = lists[i]->items;
    return operands;
}

static void draw_bar(const char *what, int64_t done, int64_t total, bool writes_stdout)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / NS_PER_MS;
    if (!bar_due_ms) {
        const bool wanted = isatty(STDERR_FILENO) && !(writes_stdout && isatty(STDOUT_FILENO));
        bar_due_ms = wanted ? now_ms + BAR_DELAY_MS : INT64_MAX;
    }
    if (now_ms < bar_due_ms || total <= 0)
        return;
    bar_due_ms = now_ms + BAR_STEP_MS;
    const double share = MIN((double)done / (double)total, 1);
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, '#', (size_t)(share * BAR_WIDTH));
    fprintf(stderr, "\r%s: %s [%-*s] %3.0f%%\033[K", current->name, what, BAR_WIDTH, bar,
            100 * share);
    bar_is_shown = true;
}

void program_progress(const char *what, int64_t done, int64_t total)
{
    draw_bar(what, done, total, true);
}

void program_count_progress(int64_t done, int64_t total, bool writes_stdout)
{
    draw_bar("captures", done, total, writes_stdout);
}

int program_finish(void)
{
    program_clear_progress();
    temp_files_remove_all();
    while (block_count)
        free(blocks[--block_count]);
    return (int)diag_status();
}
