/* Whether a result is unique may depend on values that only a run shows, such as a tie in a tensor
 * that an earlier call has made. */
#pragma once

#include "oracles/judges/trial_state.h"

/* As oc_trial_ruling, but where that leaves a result open, the rules get eager's intermediates. */
const oc_ruling *oc_trial_ruling_on_values(oc_trial *trial, const oc_request *claim);
