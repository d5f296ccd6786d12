/* Judges the lanes that really compute: eager against itself, decompositions and compiled code. */
#pragma once

#include "oracles/judges/trial_state.h"

void oc_judge_execution(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);

/* Why such a lane need not even run, given what eager did; or NULL. */
const char *oc_execution_skip_reason(const oc_request *claim, const oc_observation *real);
