#include "decode/raw/sized.h"

#include <inttypes.h>

#include "decode/raw/slices.h"

static void report_invalid_bytes(struct source *source, const struct input *input,
                                 int64_t *invalid_bytes)
{
    if (*invalid_bytes)
        decoder_damage(source->decoder, "bad_bytes",
                       source_place(source, input->offset - *invalid_bytes, *invalid_bytes),
                       "%" PRId64 " bytes are not a complete record, and were skipped",
                       *invalid_bytes);
    *invalid_bytes = 0;
}

/* Corrupt bytes right after a record may have begun inside it. */
static bool is_complete(const struct sized_format *format, struct input *input, size_t size)
{
    const size_t buffered = input_fill(input, size + format->header_size);
    return buffered < size + format->header_size ? buffered >= size
                                                 : format->measure(input_bytes(input) + size) != 0;
}

static void read_run(struct source *source, struct input *input)
{
    const struct sized_format *const format = source->family->format;
    int64_t invalid_bytes = 0;
    for (size_t buffered; (buffered = input_fill(input, format->header_size));) {
        const size_t size =
            buffered >= format->header_size ? format->measure(input_bytes(input)) : 0;
        if (size && is_complete(format, input, size)) {
            report_invalid_bytes(source, input, &invalid_bytes);
            format->decode(source, input_bytes(input), size);
            input_consume(input, size);
        } else {
            input_consume(input, 1);
            invalid_bytes++;
        }
    }
    report_invalid_bytes(source, input, &invalid_bytes);
}

void read_sized_records(struct source *source, struct input *input)
{
    read_by_runs(source, input, read_run);
}
