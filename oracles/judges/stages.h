/* Finds the first stage of the compiler's pipeline at which a finding goes wrong. */
#pragma once

#include "oracles/judges/trial.h"

/* The target and those that come before it on its device. */
GArray *oc_stages_up_to(oc_target target);

/* Sets the `stage`, `stages` and `answered_by` of a finding that `c` shows in `target`, whichever
 * lanes the plan has. */
void oc_stages_attribute(const oc_plan *plan, const oc_case *c, oc_target target,
                         oc_observer *observer, oc_finding *finding);

/* The run of a lane that ends in the finding's operator, in the way that showed the finding. */
oc_request oc_stages_request(const oc_case *c, oc_target target, const oc_finding *finding);
