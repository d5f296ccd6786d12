/* Puts one case on trial: asks for the runs that it needs and returns the verdict. */
#pragma once

#include "cases/rules/rulebook.h"
#include "oracles/request.h"
#include "oracles/verdict.h"

typedef struct {
    const oc_catalog *catalog;
    const GArray *targets; /* oc_target values, sorted */
    const oc_rulebook *rules;
    /* A bit for each lane that judges every case, or 0 for all. The others are only asked whether
     * they show a finding first. */
    unsigned leading_lanes;
    const char *breakdowns[OC_LANE_COUNT]; /* why a lane's toolchain does not work, or NULL */
    const char *recording;                 /* where eager is a recording, a sentence that says so */
} oc_plan;

/* Appends the oc_request values that every trial of the case makes, so that the harness can send
 * many at once. Some are worth making only if eager runs the case; those need an observer to ask.
 */
void oc_trial_list_requests(const oc_plan *plan, const oc_case *c, oc_observer *observer,
                            GArray *requests);

/* NULL where the run was stopped before the verdict was in. */
oc_verdict *oc_trial_judge(const oc_plan *plan, const oc_case *c, oc_observer *observer);
