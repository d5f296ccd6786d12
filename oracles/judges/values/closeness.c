#include "oracles/judges/values/closeness.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Dynamo's own accuracy check allows a lane this many times eager's error. */
enum { ERROR_RATIO = 3 };

static const struct precision {
    long double relative, absolute, epsilon, largest;
} precisions[OC_DTYPE_COUNT] = {
    [OC_F16] = {1e-3, 1e-5, 0x1p-10, 65520},
    [OC_C32] = {1e-3, 1e-5, 0x1p-10, 65520},
    [OC_BF16] = {1.6e-2, 1e-5, 0x1p-7, FLT_MAX},
    [OC_F32] = {1.3e-6, 1e-5, FLT_EPSILON, FLT_MAX},
    [OC_C64] = {1.3e-6, 1e-5, FLT_EPSILON, FLT_MAX},
    [OC_F64] = {1e-7, 1e-7, DBL_EPSILON, DBL_MAX},
    [OC_C128] = {1e-7, 1e-7, DBL_EPSILON, DBL_MAX},
};

long double oc_dtype_epsilon(oc_dtype dtype)
{
    return precisions[dtype].epsilon;
}

static bool is_nan(oc_number number)
{
    return isnan(number.real) || isnan(number.imaginary);
}

static long double magnitude(oc_number number)
{
    return number.imaginary == 0 ? fabsl(number.real) : hypotl(number.real, number.imaginary);
}

static bool is_finite(oc_number number)
{
    return isfinite(number.real) && isfinite(number.imaginary);
}

long double oc_number_distance(oc_number a, oc_number b)
{
    if ((a.imaginary != 0 || b.imaginary != 0) && !is_finite(a) && !is_finite(b))
        return 0;
    if (is_nan(a) || is_nan(b))
        return is_nan(a) == is_nan(b) ? 0 : INFINITY;
    return magnitude((oc_number){a.real == b.real ? 0 : a.real - b.real,
                                 a.imaginary == b.imaginary ? 0 : a.imaginary - b.imaginary});
}

static long double tolerance(oc_dtype dtype, oc_number expected)
{
    long double size = magnitude(expected);
    return precisions[dtype].absolute + (isfinite(size) ? precisions[dtype].relative * size : 0);
}

bool oc_numbers_agree(oc_number real, oc_number claimed, oc_dtype dtype, long double slack)
{
    long double apart = oc_number_distance(real, claimed);
    return apart == 0 || apart <= tolerance(dtype, real) + slack;
}

oc_difference oc_elements_compare(const oc_elements *real, const oc_elements *claimed,
                                  long double slack)
{
    oc_difference difference = {0};
    if (oc_elements_are_copies(real, claimed))
        return difference;
    long double farthest = 0;
    for (int64_t i = 0; i < real->count; i++) {
        oc_number expected = oc_elements_at(real, i), observed = oc_elements_at(claimed, i);
        if (oc_numbers_agree(expected, observed, real->dtype, slack))
            continue;
        long double apart = oc_number_distance(expected, observed);
        difference.count++;
        if (apart > farthest) {
            farthest = apart;
            difference.worst = i;
        }
    }
    return difference;
}

bool oc_elements_identical(const oc_elements *a, const oc_elements *b)
{
    if (oc_elements_are_copies(a, b))
        return true;
    for (int64_t i = 0; a->count == b->count && i < a->count; i++)
        if (oc_number_distance(oc_elements_at(a, i), oc_elements_at(b, i)) != 0)
            return false;
    return a->count == b->count;
}

oc_number oc_number_overflow(oc_number number, oc_dtype dtype)
{
    long double largest = precisions[dtype].largest;
    if (largest > 0 && fabsl(number.real) >= largest)
        number.real = copysignl(INFINITY, number.real);
    return number;
}

bool oc_number_fits(oc_number number, oc_dtype dtype)
{
    const oc_dtype_info *info = oc_dtype_describe(dtype);
    if (info->class != OC_CLASS_INT)
        return info->class == OC_CLASS_BOOL || magnitude(number) < precisions[dtype].largest;
    long double limit = ldexpl(1, 8 * info->bytes - info->is_signed);
    return number.real < limit && number.real >= (info->is_signed ? -limit : 0);
}

bool oc_elements_are_finite(const oc_elements *elements)
{
    for (int64_t i = 0; i < elements->count; i++)
        if (!is_finite(oc_elements_at(elements, i)))
            return false;
    return true;
}

bool oc_equally_far(const oc_elements *real, const oc_elements *claimed, const oc_elements *exact)
{
    /* Luck decides which element takes the error, so eager's worst speaks for all. */
    long double eager_error = 0;
    for (int64_t i = 0; i < real->count && precisions[real->dtype].epsilon > 0; i++) {
        long double error = oc_number_distance(oc_elements_at(real, i), oc_elements_at(exact, i));
        eager_error = isfinite(error) ? MAX(eager_error, error) : eager_error;
    }
    for (int64_t i = 0; i < real->count; i++) {
        oc_number eager = oc_elements_at(real, i), other = oc_elements_at(claimed, i);
        oc_number truth = oc_number_overflow(oc_elements_at(exact, i), real->dtype);
        long double own_error = MAX(eager_error, oc_number_distance(eager, truth));
        if (!oc_numbers_agree(eager, other, real->dtype, 0) &&
            oc_number_distance(other, truth) >
                ERROR_RATIO * own_error + tolerance(real->dtype, truth))
            return false;
    }
    return true;
}

long double oc_elements_scale(const oc_elements *elements)
{
    long double scale = 0;
    for (int64_t i = 0; i < elements->count; i++) {
        long double size = magnitude(oc_elements_at(elements, i));
        scale = isfinite(size) ? MAX(scale, size) : scale;
    }
    return scale;
}

static int compare_numbers(const void *left, const void *right)
{
    oc_number a = *(const oc_number *)left, b = *(const oc_number *)right;
    if (is_nan(a) || is_nan(b))
        return is_nan(a) - is_nan(b);
    /* Along a slanted line, so that conjugates and values with one real part keep their order. */
    long double x = a.real + a.imaginary / 7, y = b.real + b.imaginary / 7;
    return (x > y) - (x < y);
}

void oc_elements_sort(oc_elements *elements)
{
    if (elements->count > 1)
        qsort(oc_elements_unpack(elements)->items, (size_t)elements->count, sizeof(oc_number),
              compare_numbers);
}

void oc_elements_take_magnitudes(oc_elements *elements)
{
    oc_number *items = oc_elements_unpack(elements)->items;
    for (int64_t i = 0; i < elements->count; i++)
        items[i] = (oc_number){magnitude(items[i]), 0};
}
