/* Tells a call that a backend or a device ran from one that it left to PyTorch. */
#pragma once

#include "oracles/judges/trial_state.h"

/* What ran the claim in its place, in words; NULL where it ran the claim itself. The claim must
 * have returned. */
char *oc_fallback_find(oc_trial *trial, const oc_request *claim);
