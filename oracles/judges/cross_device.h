/* Judges across machines and devices: a GPU against the CPU, and fake tensors against a recording.
 */
#pragma once

#include "oracles/judges/trial_state.h"

/* Whether the target is eager on a real GPU. */
bool oc_is_held_against_cpu(oc_target target);
/* Only the sizes, dtypes and values of primary outputs count. */
void oc_judge_against_cpu(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);

/* Amends what the fake lane's judge made of a recorded run of eager. */
void oc_allow_for_recording(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);
