#include "base/regexp.h"

#include "base/memory.h"

enum { COPIES_MAX = 1024, GROUP_DEPTH_MAX = 64 };

/* These two return the last byte of what starts at `at`. */
static const char *skip_brackets(const char *at)
{
    at += 1 + (at[1] == '^');
    for (at += *at == ']'; *at && *at != ']'; at++) {
        const bool is_class = *at == '[' && at[1] && strchr(":.=", at[1]);
        const char *const end = is_class ? strstr(at + 2, (char[]){at[1], ']', '\0'}) : NULL;
        at = end ? end + 1 : at;
    }
    return *at ? at : at - 1;
}

static const char *read_bounds(const char *at, size_t *most)
{
    for (size_t bound = 0; at[1] && *at != '}'; at++) {
        const bool is_digit = at[1] >= '0' && at[1] <= '9';
        bound = is_digit ? MIN(10 * bound + (size_t)(at[1] - '0'), COPIES_MAX + 1) : 0;
        *most = MAX(*most, bound);
    }
    return at;
}

/* Counts, generously, the parts that regcomp() would add by copying. */
static bool is_small_enough(const char *source)
{
    size_t group_starts[GROUP_DEPTH_MAX], depth = 0;
    size_t parts = 0, copies = 0, last_start = 0;
    for (const char *at = source; *at && copies <= COPIES_MAX; at++) {
        size_t repeats = *at == '+';
        if (*at == '{')
            at = read_bounds(at, &repeats);
        else if (*at == '*' || *at == '?')
            repeats = at > source && strchr("*?+})", at[-1]);
        else if (*at == '(' && depth == GROUP_DEPTH_MAX)
            return false;
        else if (*at == '(')
            last_start = group_starts[depth++] = parts++;
        else if (*at == ')' && depth)
            last_start = group_starts[--depth];
        else if (*at != '+') {
            at = *at == '[' ? skip_brackets(at) : at + (*at == '\\' && at[1]);
            last_start = parts++;
        }
        const size_t added = (parts - last_start) * repeats;
        parts += added;
        copies += added;
    }
    return copies <= COPIES_MAX;
}

static const struct text *compile(regex_t *regex, const char *source, int flags)
{
    if (!is_small_enough(source))
        return text_format("it is over the limit of %d repeated parts, or %d nested groups",
                           COPIES_MAX, GROUP_DEPTH_MAX);
    const int error = regcomp(regex, source, REG_EXTENDED | flags);
    if (!error)
        return NULL;
    char reason[128];
    regerror(error, regex, reason, sizeof reason);
    return text_of(reason);
}

const struct text *regexp_compile(regex_t *regex, const char *source)
{
    return compile(regex, source, REG_NOSUB);
}

const struct text *regexp_compile_with_groups(regex_t *regex, const char *source)
{
    return compile(regex, source, 0);
}
