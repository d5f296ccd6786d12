/* Puts one case on trial: asks for the runs that it needs and returns the verdict. */
#pragma once

#include "cases/rules/rulebook.h"
#include "oracles/request.h"
#include "oracles/verdict.h"

typedef struct {
    const oc_catalog *catalog;
    const GArray *targets; /* oc_target values, sorted */
    const oc_rulebook *rules;
} oc_plan;

/* Appends the oc_request values that every trial of the case starts with, so that the harness can
 * send many at once. */
void oc_trial_list_first_requests(const oc_plan *plan, const oc_case *c, GArray *requests);

/* NULL where the run was stopped before the verdict was in. */
oc_verdict *oc_trial_judge(const oc_plan *plan, const oc_case *c, oc_observer *observer);
