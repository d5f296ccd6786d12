/* Holds eager's first and second derivatives against finite differences in float64. */
#pragma once

#include "oracles/judges/trial_state.h"

/* Gives at most one finding for each way to differentiate. A second derivative is judged only
 * where the first ones under it are right. */
void oc_judge_derivatives(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);

#define OC_KINK "the function has a kink, a tie or an edge there"

/* Whether finite differences show that the calls of `claim` have no one finite derivative. */
bool oc_case_has_kink(oc_trial *trial, const oc_request *claim);
