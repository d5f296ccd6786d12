/* Compiling is nearly all of the cost, so compiled code is called again, on other values. */
#pragma once

#include "oracles/judges/trial_state.h"

enum { OC_MOST_LATER_CALLS = 4 };

/* The further calls that a claim gets, on values that the rules and eager take. Returns how many.
 */
int oc_later_calls_list(const oc_plan *plan, const oc_request *claim, oc_observer *observer,
                        oc_request calls[OC_MOST_LATER_CALLS]);

/* For a claim whose first call was right. Finds a result that a later call overwrites, and a later
 * call that goes wrong. */
void oc_judge_later_calls(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);

/* Adds how a call of the claim's code on the inputs of `other` differs from eager's. */
void oc_compare_later_call(oc_trial *trial, const oc_request *claim, const oc_case *other,
                           const oc_observation *replayed, GPtrArray *differences);

/* Puts another case on trial in the claim's lane, and moves its findings, which keep that case, to
 * this trial's verdict. False where it has none. */
bool oc_trial_take_up(oc_trial *trial, const oc_request *claim, const oc_case *other);

/* For a wrong value that a fresh process shows only in another case that it took up. What a call
 * leaves behind may outlast a new compilation. */
void oc_restate_as_later_call(oc_finding *finding, const oc_finding *taken_up);
