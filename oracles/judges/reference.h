/* Holds eager against the user's own account of what an operator computes. */
#pragma once

#include "oracles/judges/trial_state.h"

void oc_judge_reference(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);
