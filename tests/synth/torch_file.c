#include "torch.h"

enum { HEAD_SIZE = 6, OLD_RECORD_TAG = 1 };

void torch_file_open(struct torch_file *file, const struct torch_file *like, const char *name)
{
    *file = (struct torch_file){.capture = like->capture,
                                .is_old = like->is_old,
                                .stamps_monotonic = like->stamps_monotonic};
    char *const path = xformat("%s/%s", like->capture->settings.folder, name);
    if (!output_open(&file->output, path))
        fatal("%s: cannot be written", path);
    free(path);
}

void torch_add_u64(struct torch_file *file, uint64_t value)
{
    store_u64(buffer_extend(&file->output.buffer, sizeof value), value);
}

void torch_add_time(struct torch_file *file, int64_t ns)
{
    torch_add_u64(file, file->stamps_monotonic ? (uint64_t)monotonic_ns(ns)
                                               : counter_ticks(&file->capture->counter, ns));
}

static size_t begin_value(struct buffer *out, int tag)
{
    store_u16(buffer_extend(out, HEAD_SIZE), (uint16_t)tag);
    return out->size;
}

static void end_value(struct buffer *out, size_t start)
{
    store_u32(out->bytes + start - 4, (uint32_t)(out->size - start));
}

void torch_add_text(struct torch_file *file, int tag, const char *prefix, const char *text)
{
    const size_t start = begin_value(&file->output.buffer, tag);
    buffer_format(&file->output.buffer, "%s%s", prefix, text);
    end_value(&file->output.buffer, start);
}

size_t torch_begin_record(struct torch_file *file, int tag)
{
    return begin_value(&file->output.buffer, file->is_old ? OLD_RECORD_TAG : tag);
}

void torch_end_record(struct torch_file *file, size_t start)
{
    end_value(&file->output.buffer, start);
    output_drain(&file->output);
}
