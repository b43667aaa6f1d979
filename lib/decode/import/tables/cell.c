#include "decode/import/tables/cell.h"

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

struct cell cell_trim(const char *bytes, size_t size)
{
    static const char NO_BREAK_SPACE[] = "\xC2\xA0";
    for (size_t before = 0; size && size != before;) {
        before = size;
        if (is_blank(bytes[size - 1]))
            size--;
        else if (is_blank(*bytes))
            bytes++, size--;
        else if (size >= 2 && memcmp(bytes + size - 2, NO_BREAK_SPACE, 2) == 0)
            size -= 2;
        else if (size >= 2 && memcmp(bytes, NO_BREAK_SPACE, 2) == 0)
            bytes += 2, size -= 2;
        else if (size >= 3 && memcmp(bytes, "=\"", 2) == 0 && bytes[size - 1] == '"')
            bytes += 2, size -= 3; /* this makes Excel keep the digits */
    }
    if (size >= 2 && *bytes == '\'' && strchr("=+-@\t\r", bytes[1]))
        bytes++, size--; /* this marks a text as not a formula */
    return (struct cell){bytes, size};
}
