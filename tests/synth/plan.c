/* Device records that wait for their time, in a binary heap. */
#include "capture.h"

enum { LOG_MAGIC = 0x6BD3 };

struct planned {
    int64_t ns;
    uint64_t serial; /* records of one instant keep their order */
    struct family *family;
    char *bytes;
    size_t size;
};

static bool precedes(const struct planned *a, const struct planned *b)
{
    return a->ns != b->ns ? a->ns < b->ns : a->serial < b->serial;
}

char *device_record(struct device *device, const char *family, size_t size, int64_t ns)
{
    struct capture *const capture = device->capture;
    if (capture->plan_count == capture->plan_capacity) {
        capture->plan_capacity = MAX(64, capture->plan_capacity * 2);
        capture->plan = xrealloc(capture->plan, capture->plan_capacity * sizeof(struct planned));
    }
    const struct planned record = {ns, capture->plan_serial++, device_family(device, family),
                                   xcalloc(1, size), size};
    size_t at = capture->plan_count++;
    for (; at && precedes(&record, &capture->plan[(at - 1) / 2]); at = (at - 1) / 2)
        capture->plan[at] = capture->plan[(at - 1) / 2];
    capture->plan[at] = record;
    return record.bytes;
}

static struct planned take_first(struct capture *capture)
{
    struct planned *const heap = capture->plan;
    const size_t count = --capture->plan_count;
    const struct planned first = heap[0], last = heap[count];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    heap[count].bytes = NULL;
    return first;
}

void device_records_write(struct capture *capture, int64_t until_ns)
{
    enum { FIRST_STARS_CHIP = 5 };
    const int loss_shift = capture->settings.chip->platform < FIRST_STARS_CHIP ? 4 : 6;
    while (capture->plan_count && capture->plan[0].ns < until_ns) {
        const struct planned record = take_first(capture);
        const uint16_t loss_counter = (uint16_t)(record.family->records % 16);
        char *const bytes = family_write(record.family, record.bytes, record.size);
        if (record.size >= 4 && load_u16(bytes + 2) == LOG_MAGIC)
            store_u16(bytes, (uint16_t)(load_u16(bytes) | loss_counter << loss_shift));
        free(record.bytes);
    }
}
