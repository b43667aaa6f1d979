/* Formats quantities for people: three or four digits and a unit. Absent values write nothing. */
#ifndef BASE_READABLE_H
#define BASE_READABLE_H

#include "base/number.h"

void put_readable_time(struct buffer *out, int64_t ns);
void put_readable_size(struct buffer *out, int64_t bytes);
void put_readable_count(struct buffer *out, int64_t count); /* exact, as 1,234,567 */
void put_readable_share(struct buffer *out, double fraction);

#endif
