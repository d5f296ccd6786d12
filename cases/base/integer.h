/* Python's integer arithmetic on 64 bits, for rules and for the expressions of guards. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OC_INT_ADD,
    OC_INT_SUBTRACT,
    OC_INT_MULTIPLY,
    OC_INT_FLOOR_DIVIDE,
    OC_INT_MODULO,
    OC_INT_POWER,
} oc_int_operator;

/* False on overflow, a zero divisor or a negative exponent. */
bool oc_int_apply(oc_int_operator operation, int64_t a, int64_t b, int64_t *result);
