#include "decode/raw/sized.h"

#include <inttypes.h>

#include "decode/raw/slices.h"

static void report_junk(struct source *source, const struct input *input, int64_t *junk)
{
    if (*junk)
        decoder_damage(source->decoder, "bad_bytes",
                       source_place(source, input->offset - *junk, *junk),
                       "%" PRId64 " bytes are no whole record and were passed over", *junk);
    *junk = 0;
}

/* Junk right after a record may have begun inside it. */
static bool is_whole(const struct sized_format *format, struct input *input, size_t size)
{
    const size_t at_hand = input_fill(input, size + format->header_size);
    return at_hand < size + format->header_size ? at_hand >= size
                                                : format->measure(input_bytes(input) + size) != 0;
}

static void read_run(struct source *source, struct input *input)
{
    const struct sized_format *const format = source->family->format;
    int64_t junk = 0;
    for (size_t at_hand; (at_hand = input_fill(input, format->header_size));) {
        const size_t size =
            at_hand >= format->header_size ? format->measure(input_bytes(input)) : 0;
        if (size && is_whole(format, input, size)) {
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

void read_sized_records(struct source *source, struct input *input)
{
    read_by_runs(source, input, read_run);
}
