/* The same case on other values, for code that is already compiled. */
#pragma once

#include "cases/model/case.h"

/* From the boldest change to none. A tensor with one `fill` keeps it in all of them. */
typedef enum {
    OC_VALUES_ROTATED = 1, /* listed values in another order, and default ones from another seed */
    OC_VALUES_REVERSED,
    OC_VALUES_RESEEDED, /* listed values stay */
    OC_VALUES_RESEEDED_AGAIN,
    OC_VALUES_SAME,
    /* Default values give way to those of cases/generate/edge_values.h. */
    OC_VALUES_DECIMALS,
    OC_VALUES_EDGES,
} oc_value_set;

/* `has_changed` is optional. */
oc_case *oc_case_with_values(const oc_case *c, oc_value_set set, bool *has_changed);

/* A copy in which each real floating-point element has grown or shrunk by this share of itself. */
oc_case *oc_case_perturb(const oc_case *c, double share);
