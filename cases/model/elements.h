/* The values that a tensor of a case holds, worked out without PyTorch. */
#pragma once

#include "cases/model/case.h"

/* The element at a logical row-major index, before rounding to the dtype. `position` is the
 * tensor's place in its case. */
oc_value oc_tensor_element(const oc_tensor *tensor, int position, int64_t index);
