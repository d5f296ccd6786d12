/* How far apart two tensors of one size are, and whether rounding explains it. */
#pragma once

#include "oracles/judges/values/elements.h"

typedef struct {
    int64_t count; /* of elements beyond tolerance */
    int64_t worst; /* the index of the farthest */
} oc_difference;

/* By the tolerances of torch.testing for the dtype of `real`, each widened by `slack`. NaNs and
 * infinities must sit in the same places. */
oc_difference oc_elements_compare(const oc_elements *real, const oc_elements *claimed,
                                  long double slack);
bool oc_numbers_agree(oc_number real, oc_number claimed, oc_dtype dtype, long double slack);
bool oc_elements_identical(const oc_elements *a, const oc_elements *b);

bool oc_elements_are_finite(const oc_elements *elements);

/* Infinite between a NaN or an infinity and anything else. Complex ones are all alike, since even
 * multiplying by 1 turns one into another. */
long double oc_number_distance(oc_number a, oc_number b);
/* Whether it is finite and within the range of the dtype. */
bool oc_number_fits(oc_number number, oc_dtype dtype);
/* The number, or the infinity that the dtype makes of it. */
oc_number oc_number_overflow(oc_number number, oc_dtype dtype);

/* Whether each element where the two differ is about as far from `exact` in both. */
bool oc_equally_far(const oc_elements *real, const oc_elements *claimed, const oc_elements *exact);

/* The greatest finite magnitude. */
long double oc_elements_scale(const oc_elements *elements);
/* The gap between 1 and the next number; 0 for a dtype that does not round. */
long double oc_dtype_epsilon(oc_dtype dtype);

/* For results that are unique only up to order or sign. */
void oc_elements_sort(oc_elements *elements);
void oc_elements_take_magnitudes(oc_elements *elements);
