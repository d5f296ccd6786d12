/* Spells an observed tensor as an input of a case. */
#pragma once

#include "oracles/protocol/observation.h"

/* One item of what a run returned, or its only tensor if `item` is negative. NULL where the
 * notation cannot spell it. One with more than `most_listed` elements gets default values. */
oc_value *oc_result_stand_in(oc_arena *arena, const oc_observation *run, int item, int most_listed);
