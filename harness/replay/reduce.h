/* Shrinks the case of a finding for as long as it shows the same defect. */
#pragma once

#include "harness/run/subject.h"
#include "harness/workers/worker.h"

/* Effort counts trials, weighted by what their lane costs, so it bounds a reduction the same way on
 * every machine. A trial in the fake lane costs 4. */
enum { OC_EFFORT_IN_A_RUN = 1200, OC_EFFORT_ON_DEMAND = 12000 };

/* In a timed sweep, a finding whose kernels are slow to build must leave time for the others. */
enum { OC_LONGEST_TIMED_REDUCTION_US = 8 * G_USEC_PER_SEC };

typedef struct {
    int effort;
    gint64 deadline_us; /* on the monotonic clock, or 0 for none */
} oc_reduction_budget;

/* What one trial of the finding costs. */
int oc_reduction_trial_effort(const oc_finding *finding);

/* The finding with its smallest case that a fresh process showed, that case's own texts, what
 * matters about it, and its stages. `worker` runs the trials and forgets what it had observed.
 * NULL where the finding does not show, the run was stopped or, with the error set, the harness
 * failed. */
oc_finding *oc_reduce(const oc_subject *subject, oc_worker *worker, const oc_finding *finding,
                      oc_reduction_budget budget, GError **error);

/* Cuts the program of a finding, which `worker` has just shown, down to the calls that the defect
 * needs, and takes the id from those. The result is not confirmed. NULL as for oc_reduce. */
oc_finding *oc_reduce_to_name(const oc_subject *subject, oc_worker *worker,
                              const oc_finding *finding, bool is_timed, GError **error);
