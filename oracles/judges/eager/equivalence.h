/* Holds eager against itself, on the same call spelled in other ways. */
#pragma once

#include "oracles/judges/trial_state.h"

/* Reports the first respelling that differs, so that one defect gives one finding. */
void oc_judge_equivalence(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);

/* Whether the respelling means the same for an output. Where only some operators allow it, as with
 * taking rows apart, it must agree with eager on ordinary values in float64. */
bool oc_respelling_is_sound(oc_trial *trial, const oc_request *respelled, int slot);
