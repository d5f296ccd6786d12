#include "oracles/judges/dynamic/formula.h"

#include <math.h>

enum { LARGEST_DIVISOR = 16 };

static int64_t size_at(const oc_point *point, int output, int dim)
{
    return point->real->outputs[output].layout.size[dim];
}

/* Whether some b makes (a * s + b) // c this size at every point. */
static bool fits(const GPtrArray *points, int symbol, int output, int dim, int64_t a, int64_t c)
{
    double lowest = -INFINITY, highest = INFINITY;
    for (guint i = 0; i < points->len; i++) {
        const oc_point *point = points->pdata[i];
        double b = (double)c * (double)size_at(point, output, dim) -
                   (double)a * (double)oc_point_value(point, symbol);
        lowest = MAX(lowest, b);
        highest = MIN(highest, b + (double)c - 1);
    }
    return lowest <= highest;
}

bool oc_size_has_formula(const GPtrArray *points, int symbol, int output, int dim)
{
    const oc_point *home = points->pdata[points->len - 1], *far = home;
    for (guint i = 0; i < points->len; i++)
        if (((const oc_point *)points->pdata[i])->distance > far->distance)
            far = points->pdata[i];
    double slope = (double)(size_at(far, output, dim) - size_at(home, output, dim)) /
                   (double)(oc_point_value(far, symbol) - oc_point_value(home, symbol));
    for (int c = 1; c <= LARGEST_DIVISOR; c++)
        for (int off = -1; off <= 1; off++)
            if (fits(points, symbol, output, dim, llround(slope * c) + off, c))
                return true;
    return false;
}
