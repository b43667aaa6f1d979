#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/diag.h"
#include "base/memory.h"

static uint64_t random_state;
static struct buffer reported;

/* SplitMix64 */
uint64_t random_word(void)
{
    uint64_t word = random_state += 0x9E3779B97F4A7C15U;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9U;
    word = (word ^ word >> 27) * 0x94D049BB133111EBU;
    return word ^ word >> 31;
}

size_t random_below(size_t limit)
{
    return random_word() % limit;
}

static void keep_message(const char *text)
{
    buffer_format(&reported, "%s\n", text);
}

static void give_up(void)
{
    fail_msg("fatal: %s", messages());
}

const char *messages(void)
{
    return buffer_string(&reported);
}

void forget_messages(void)
{
    reported.size = 0;
    diag_install((struct diag_handlers){keep_message, give_up});
}

int unit_setup(void **state)
{
    (void)state;
    const char *const seed = getenv("PROFPIPE_SEED");
    random_state = seed ? strtoull(seed, NULL, 0) : 1;
    forget_messages();
    return 0;
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("expected \"%s\" in \"%s\"\n", part, text);
    _fail(file, line);
}

char *new_folder(void)
{
    const char *const parent = getenv("TMPDIR");
    char *const folder = xformat("%s/profpipe-test.XXXXXX", parent && *parent ? parent : "/tmp");
    assert_non_null(mkdtemp(folder));
    return folder;
}
