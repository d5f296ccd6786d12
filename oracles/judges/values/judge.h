/* The value judge: outputs, written inputs and gradients. Both observations have returned, with the
 * same structure. */
#pragma once

#include "oracles/judges/trial_state.h"

/* Adds a finding for each tensor whose difference is neither rounding nor a result that is not
 * unique. To tell, it may rerun both sides in float64, and eager with other luck. Whatever it
 * cannot compare is noted as a skip. */
void oc_judge_values(oc_trial *trial, const oc_request *claim, const oc_observation *real,
                     const oc_observation *claimed, oc_opinion *opinion);

/* With no rerun: whether every output is nearer than rounding could explain a difference away. */
bool oc_values_roughly_agree(const oc_ruling *ruling, const oc_observation *real,
                             const oc_observation *claimed);
