/* The path check: a stride that addresses nothing must change neither the results nor the kernels.
 */
#pragma once

#include "oracles/judges/trial_state.h"

/* Does nothing for a case without such a stride. Eager has returned for the claim's case. */
void oc_judge_path(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);
