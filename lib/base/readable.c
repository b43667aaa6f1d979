#include "base/readable.h"

static void put_scaled(struct buffer *out, int64_t whole, double base, const char *const units[4])
{
    if (whole == ABSENT)
        return;
    double value = (double)whole;
    size_t unit = 0;
    for (; unit < 3 && fabs(value) >= base; unit++)
        value /= base;
    put_fixed(out, value, !unit ? 0 : fabs(value) < 100 ? 2 : 1);
    buffer_format(out, " %s", units[unit]);
}

void put_readable_time(struct buffer *out, int64_t ns)
{
    put_scaled(out, ns, 1000, (const char *const[]){"ns", "µs", "ms", "s"});
}

void put_readable_size(struct buffer *out, int64_t bytes)
{
    put_scaled(out, bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB"});
}

void put_readable_count(struct buffer *out, int64_t count)
{
    if (count == ABSENT)
        return;
    int64_t scale = 1;
    while (count / scale >= 1000)
        scale *= 1000;
    put_int(out, count / scale);
    while ((scale /= 1000))
        buffer_format(out, ",%03d", (int)(count / scale % 1000));
}

void put_readable_share(struct buffer *out, double fraction)
{
    if (isfinite(fraction))
        buffer_format(out, "%.1f%%", fabs(fraction) < 0.0005 ? 0 : 100 * fraction);
}
