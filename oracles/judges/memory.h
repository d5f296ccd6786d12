/* The judge of guarded memory: writes outside a buffer, and outputs that were never written. */
#pragma once

#include "oracles/judges/trial_state.h"

/* What new memory holds, usually and in a second run. The first is huge but finite in every float
 * type, so that it survives being added to and is not mistaken for a NaN that was computed. */
enum { OC_POISON = 0x7b, OC_OTHER_POISON = 0xff };

/* Adds an `overrun` if a red zone was damaged during the run. */
void oc_judge_overrun(const oc_observation *observation, GPtrArray *findings);

/* Enters eager's `overrun`, and its `uninitialized` if asked, for the first call that shows one. */
void oc_judge_memory(oc_trial *trial, const oc_request *eager, bool judges_outputs);
