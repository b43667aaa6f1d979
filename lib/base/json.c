#include "base/json.h"

void json_put_escaped(struct buffer *out, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const uint8_t c = (uint8_t)bytes[i];
        if (c == '"' || c == '\\') {
            buffer_add_char(out, '\\');
            buffer_add_char(out, (char)c);
        } else if (c == '\n' || c == '\t') {
            buffer_add_string(out, c == '\n' ? "\\n" : "\\t");
        } else if (c < ' ' || c == 0x7F) {
            buffer_format(out, "\\u%04x", c);
        } else if (c == 0xC2 && i + 1 < size && (uint8_t)bytes[i + 1] < 0xA0) {
            /* JSON allows these controls as they are, but a terminal would obey them. */
            buffer_format(out, "\\u%04x", (uint8_t)bytes[++i]);
        } else {
            buffer_add_char(out, (char)c);
        }
    }
}
