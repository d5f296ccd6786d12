/* Says which step breaks, in a lane that has several. */
#pragma once

#include "oracles/judges/trial_state.h"

typedef oc_opinion oc_opinion_former(oc_trial *trial, const oc_request *claim);

/* Adds a sentence to each finding. */
void oc_lane_steps_blame(oc_trial *trial, const oc_request *claim, oc_opinion_former *form,
                         GPtrArray *findings);
