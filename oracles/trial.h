/* Puts one case on trial: asks for the runs that it needs and returns the verdict. */
#pragma once

#include "cases/catalog.h"
#include "oracles/finding.h"
#include "oracles/request.h"

typedef struct {
    const oc_catalog *catalog;
    const GArray *targets; /* oc_target values, sorted */
} oc_plan;

typedef struct {
    oc_target target;
    const char *reason; /* static */
    char *example;
} oc_skipped;

typedef struct {
    GPtrArray *findings; /* complete but for their status, and at most one for each id */
    GArray *skipped;     /* oc_skipped values */
    bool is_valid;       /* eager returned */
    bool was_compared;   /* some lane was judged */
    char *refusal;       /* why eager did not return */
} oc_verdict;

/* Appends the oc_request values that every trial of the case starts with, so that the harness can
 * send many at once. */
void oc_trial_list_first_requests(const oc_plan *plan, const oc_case *c, GArray *requests);

/* NULL where the run was stopped before the verdict was in. */
oc_verdict *oc_trial_judge(const oc_plan *plan, const oc_case *c, oc_observer *observer);

/* Takes over `example`. One skip is kept for each target. */
void oc_verdict_skip(oc_verdict *verdict, oc_target target, const char *reason, char *example);
oc_verdict *oc_verdict_new(void);
void oc_verdict_free(oc_verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_verdict, oc_verdict_free)
