/* Spells an observed tensor as an input of a case. */
#pragma once

#include "oracles/protocol/observation.h"

/* NULL for an output that the notation cannot spell. One with more than `most_listed` elements gets
 * default values. */
oc_value *oc_output_stand_in(oc_arena *arena, const oc_output *output, int most_listed);

/* The same for one item of what a run returned, or for its only tensor if `item` is negative. */
oc_value *oc_result_stand_in(oc_arena *arena, const oc_observation *run, int item, int most_listed);
