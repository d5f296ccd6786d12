/* Where two sides differ in values, asks for more opinions and names the side that stands alone. */
#pragma once

#include "oracles/judges/trial_state.h"

/* Sets `at_fault` of the findings that a lane's run showed against eager. */
void oc_fault_assign(oc_trial *trial, const oc_request *claim, GPtrArray *findings);

/* Of two spellings of one call that differ: whether the one that the case has is wrong. */
bool oc_fault_lies_as_written(oc_trial *trial, const oc_request *respelled,
                              const oc_finding *finding);
