/* Holds eager's first and second derivatives against finite differences in float64. */
#pragma once

#include "oracles/judges/trial_state.h"

/* Gives at most one finding for each way to differentiate. A second derivative is judged only
 * where the first ones under it are right. */
void oc_judge_derivatives(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);
