/* The values that a tensor of a case holds, worked out without PyTorch. */
#pragma once

#include "cases/model/case.h"

/* The element at a logical row-major index, before rounding to the dtype. `position` is the
 * tensor's place in its case. */
oc_value oc_tensor_element(const oc_tensor *tensor, int position, int64_t index);

/* The real part of a bool, an integer, a float or a complex number. */
double oc_number_real(const oc_value *number);
/* By value, whatever their kinds. NaN is the same as NaN, and -0.0 differs from 0.0. */
bool oc_numbers_are_same(const oc_value *a, const oc_value *b);
