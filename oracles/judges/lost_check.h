/* Judges compiled code on a case that eager refuses: it must not return a result. */
#pragma once

#include "oracles/judges/trial_state.h"

/* Whether eager refuses the case by a check and tracing lets it pass, so that only compiling can
 * tell whether the check is lost. */
bool oc_lost_check_is_possible(const oc_plan *plan, const oc_request *claim, oc_observer *observer);

/* False, with nothing judged, unless the claim is compiled code's and eager has made a check. */
bool oc_judge_lost_check(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);
