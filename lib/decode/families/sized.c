#include "decode/families/sized.h"

#include <inttypes.h>

static void report_junk(struct source *source, const struct input *input, int64_t *junk)
{
    if (*junk)
        decoder_damage(source->decoder, "bad_bytes",
                       (struct place){source_path(source), input->offset - *junk, *junk},
                       "%" PRId64 " bytes are no whole record and were passed over", *junk);
    *junk = 0;
}

void read_sized_records(struct source *source, struct input *input)
{
    const struct sized_format *const format = source->family->format;
    int64_t junk = 0;
    for (size_t at_hand; (at_hand = input_fill(input, format->header_size));) {
        const size_t size =
            at_hand >= format->header_size ? format->measure(input_bytes(input)) : 0;
        if (size && input_fill(input, size) >= size) {
            report_junk(source, input, &junk);
            format->decode(source, input_bytes(input), size);
            input_consume(input, size);
        } else {
            input_consume(input, 1);
            junk++;
        }
    }
    report_junk(source, input, &junk);
}
