/* Puts awkward values into a case: NaN, infinities, signed zeros, integer extremes, decimals and
 * ties. */
#pragma once

#include "cases/base/rng.h"
#include "cases/model/case.h"

/* Touches only tensors that have their default values, since a rule chose the others. */
void oc_add_edge_values(oc_case *c, oc_rng *rng);

/* A size that reaches vector tails for one case in ten and parallel paths for one in a hundred;
 * otherwise 0. */
int64_t oc_draw_long_size(oc_rng *rng);
