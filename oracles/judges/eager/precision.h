/* Holds a call in a narrow dtype against the same call in 64 bits. */
#pragma once

#include "oracles/judges/trial_state.h"

/* Adds a finding where a result that fits its dtype has lost more than half of its digits, and
 * moving the inputs by a few last places does not explain that. */
void oc_judge_precision(oc_trial *trial, const oc_request *wide, const oc_observation *real,
                        oc_opinion *opinion);

/* Whether no input has a number so large or small that a formula may rightly overflow. */
bool oc_inputs_are_moderate(const oc_observation *real, bool allows_infinity);
