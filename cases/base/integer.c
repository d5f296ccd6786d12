#include "cases/base/integer.h"

static bool divide(int64_t a, int64_t b, int64_t *quotient, int64_t *remainder)
{
    if (b == -1) {
        *remainder = 0;
        return !__builtin_sub_overflow(0, a, quotient);
    }
    /* C rounds towards zero and Python downwards. */
    bool rounded_up = a % b != 0 && (a % b < 0) != (b < 0);
    *quotient = a / b - rounded_up;
    *remainder = a % b + (rounded_up ? b : 0);
    return true;
}

static bool power(int64_t base, int64_t exponent, int64_t *result)
{
    for (*result = 1; exponent > 0; exponent /= 2) {
        if (exponent % 2 && __builtin_mul_overflow(*result, base, result))
            return false;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base))
            return false;
    }
    return exponent == 0;
}

bool oc_int_apply(oc_int_operator operation, int64_t a, int64_t b, int64_t *result)
{
    int64_t unused;
    switch (operation) {
    case OC_INT_ADD:
        return !__builtin_add_overflow(a, b, result);
    case OC_INT_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case OC_INT_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case OC_INT_FLOOR_DIVIDE:
        return b != 0 && divide(a, b, result, &unused);
    case OC_INT_MODULO:
        if (b != 0)
            divide(a, b, &unused, result);
        return b != 0;
    case OC_INT_POWER:
        return power(a, b, result);
    }
    return false;
}
