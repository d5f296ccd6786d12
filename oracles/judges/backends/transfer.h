/* A device that spoils values on their way there or back would put the blame on every operator. */
#pragma once

#include "oracles/judges/trial_state.h"

#define OC_COPYING_OP "aten._to_copy.default"

/* A case that only copies a tensor like one of the claim's, where that already goes wrong; else
 * NULL, and NULL too for a claim that is such a case. */
oc_case *oc_transfer_find_fault(oc_trial *trial, const oc_request *claim);
