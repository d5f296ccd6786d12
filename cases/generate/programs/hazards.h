/* A hazard is the shortest program in which a compiler must keep one promise, such as that a write
 * through a view leaves the rest of its base alone. Free growth seldom lines the calls up so. */
#pragma once

#include "cases/generate/programs/builder.h"

/* How many hazards should be built around an operator, relative to the others; 0 if none fits. */
int oc_hazard_turns(const oc_op_rule *fitted);

/* Fills an empty builder. With `is_traced` the sizes will be dynamic, and only they matter. */
bool oc_hazard_add(oc_builder *b, const oc_op_rule *fitted, bool is_traced);
