/* Puts one case on trial: asks for the runs that it needs and returns the verdict. */
#pragma once

#include "cases/generate/seeds.h"
#include "cases/rules/rulebook.h"
#include "oracles/judges/verdict.h"
#include "oracles/protocol/request.h"

typedef struct {
    const oc_catalog *catalog;
    const GArray *targets; /* oc_target values, sorted */
    const oc_rulebook *rules;
    /* The lanes of these tracks, or this one lane, judge every case; with neither, all do. The
     * others are only asked whether they show a finding first. */
    unsigned leading_tracks;
    const oc_lane *leading_lane;
    /* Compiling every prefix of a program would cost more than reducing it, and miss its writes. A
     * finding of a compiled lane then goes to the last call. */
    bool takes_programs_whole;
    bool skips_compilers;   /* no lane that compiles leads */
    bool is_follow_up;      /* of another trial, so it leads on to no further case */
    GHashTable *breakdowns; /* optional: for each lane that is blind, a sentence that says why */
    const char *recording;  /* where eager is a recording, a sentence that says so */
    const GArray *declarations; /* optional: the oc_declaration values of the vendor's file */
    GPtrArray *general;         /* optional: the findings of backends/general.h */
    const oc_seeds *examples;   /* optional: calls that the user has shown to be valid */
    double rtol, atol;          /* values this near to eager's agree in any case */
} oc_plan;

/* NULL for a lane that works. */
const char *oc_plan_breakdown(const oc_plan *plan, const oc_lane *lane);

/* The same plan for other targets, all of which lead. */
oc_plan oc_plan_for_targets(const oc_plan *plan, const GArray *targets);

/* Appends the oc_request values that every trial of the case makes, so that the harness can send
 * many at once. Some are worth making only if eager runs the case; those need an observer to ask.
 */
void oc_trial_list_requests(const oc_plan *plan, const oc_case *c, oc_observer *observer,
                            GArray *requests);

/* NULL where the run was stopped before the verdict was in. */
oc_verdict *oc_trial_judge(const oc_plan *plan, const oc_case *c, oc_observer *observer);
