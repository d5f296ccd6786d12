/* Puts awkward values into a case: NaN, infinities, signed zeros, integer extremes, decimals and
 * ties. Only tensors that have their default values change, since a rule chose the others. */
#pragma once

#include "cases/base/rng.h"
#include "cases/model/case.h"

/* Gives them floats of very different magnitudes, up to those that their dtype holds
 * or else within a thousand. */
void oc_add_wide_range(oc_case *c, oc_rng *rng, bool is_extreme);

/* Gives them floats that differ, some of them 0; or floats between 0 and 1, or just above 1, where
 * most functions are defined; or small whole numbers that tie. */
void oc_add_smooth_values(oc_case *c, oc_rng *rng);
/* Always the first of those. */
void oc_add_some_zeros(oc_case *c, oc_rng *rng);

/* Gives them numbers such as 0.1, which no float holds exactly. */
void oc_add_decimals(oc_case *c, oc_rng *rng);

/* Gives them a positive value each, so that a sum over them grows. */
void oc_add_positive_fills(oc_case *c, oc_rng *rng);

void oc_add_edge_values(oc_case *c, oc_rng *rng);

/* A size that reaches vector tails for one case in ten and parallel paths for one in a hundred;
 * otherwise 0. */
int64_t oc_draw_long_size(oc_rng *rng);
