#include "model/ops/type_in_name.h"

#include <ctype.h>

enum { KERNEL_HASH_DIGITS = 32 };

static const struct text *text_between(const char *start, const char *end)
{
    return text_intern(start, (size_t)(end - start));
}

/* Returns the start of the part after the last of the separators. */
static const char *last_part(const char *start, const char *end, const char *separators)
{
    while (end > start && !strchr(separators, end[-1]))
        end--;
    return end;
}

static const struct text *function_name(const struct text *signature)
{
    static const char unnamed[] = "(anonymous namespace)";
    const char *end = signature->bytes;
    while (end += strcspn(end, "<("), strncmp(end, unnamed, strlen(unnamed)) == 0)
        end += strlen(unnamed);
    while (end > signature->bytes && end[-1] == ' ')
        end--;
    const char *const start = last_part(signature->bytes, end, " :");
    return start < end ? text_between(start, end) : signature;
}

/* Graph compilers add a serial number to the type: Conv2D12, MatMulV27, Cast_3, Add-op7. */
static const char *without_number(const char *start, const char *end)
{
    const char *const full_end = end;
    while (end > start && isdigit((unsigned char)end[-1]))
        end--;
    if (end == full_end || end == start)
        return full_end;
    if (end - start > 3 && memcmp(end - 3, "-op", 3) == 0)
        return end - 3;
    return end[-1] == '_' ? end - 1 : end + (end[-1] == 'V');
}

const struct text *type_in_name(const struct text *name, bool (*is_known)(const struct text *type))
{
    const char *const start = name->bytes, *const end = start + name->size;
    if (strpbrk(start, "<("))
        return function_name(name);
    const char *const underscore = strchr(start, '_');
    if (underscore && underscore > start &&
        strspn(underscore + 1, "0123456789abcdef") >= KERNEL_HASH_DIGITS)
        return text_between(start, underscore); /* the name of a compiled kernel */
    const char *const last = last_part(start, end, "_/");
    if (text_starts_with(name, "aclnn") && isupper((unsigned char)*last))
        return text_between(last, end);
    const char *const bare_end = without_number(start, end);
    const char *const bare = last_part(start, bare_end, "_/");
    if (isupper((unsigned char)*bare) && is_known(text_between(bare, bare_end)))
        return text_between(bare, bare_end);
    /* A type is in mixed case, unlike the tile sizes that end the names of GPU kernels. */
    const bool is_type = isupper((unsigned char)last[0]) && islower((unsigned char)last[1]);
    return is_type ? text_between(last, end) : name;
}
