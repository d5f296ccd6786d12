/* Says how far a call is from those that the user has shown to be valid. */
#pragma once

#include "cases/model/catalog.h"

/* A sentence about `call`, which belongs to `c`. `examples` is NULL or holds oc_value pointers. */
char *oc_distance_in_words(const oc_op *op, const oc_case *c, const oc_value *call,
                           const GPtrArray *examples);
