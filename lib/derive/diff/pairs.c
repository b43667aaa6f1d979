#include "derive/diff/pairs.h"

#include "base/memory.h"
#include "base/number.h"

/* A few pairs may agree by luck, so they are joined by some of an assumed scatter. */
enum { ASSUMED_PAIRS = 4 };
static const double assumed_scatter = 0.01;

void pairs_add(struct pairs *pairs, int64_t a, int64_t b)
{
    const long double x = (long double)a, y = (long double)b;
    pairs->count++;
    pairs->a += x;
    pairs->b += y;
    pairs->aa += x * x;
    pairs->ab += x * y;
    pairs->bb += y * y;
}

/* Student's two-sided 99.9% point, within 3% from four degrees of freedom on. */
static double student_t_quantile(double freedom)
{
    return 3.291 + 9.73 / (freedom - 2.17);
}

double pairs_margin_of_one(const struct pairs *pairs)
{
    if (pairs->a <= 0)
        return ABSENT_REAL;
    const long double ratio = pairs->b / pairs->a, mean = pairs->a / (long double)pairs->count;
    const long double squares = pairs->bb - 2 * ratio * pairs->ab + ratio * ratio * pairs->aa;
    const double freedom = (double)pairs->count - 1 + ASSUMED_PAIRS;
    const double seen = (double)(MAX(squares, 0) / (mean * mean));
    return student_t_quantile(freedom) *
           sqrt((seen + ASSUMED_PAIRS * assumed_scatter * assumed_scatter) / freedom);
}

double pairs_margin(const struct pairs *pairs)
{
    return pairs_margin_of_one(pairs) / sqrt((double)pairs->count);
}
