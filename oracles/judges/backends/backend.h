/* What sets a vendor's backend or device apart from PyTorch's own lanes: it may lack a call, fall
 * back, keep no layouts, or come with a vendor's file. */
#pragma once

#include "oracles/judges/trial_state.h"

/* Drops the findings about layouts that say nothing of this case's operators. */
void oc_backend_sift_layouts(oc_trial *trial, const oc_request *claim, GPtrArray *findings);

/* Amends what the lane's judge made of the claim, and says how it enters the conformance table.
 * OC_FAILS is left to the findings. */
oc_conformity oc_judge_backend(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);
