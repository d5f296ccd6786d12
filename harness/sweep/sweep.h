/* Runs many cases on several workers, one thread for each, and saves what they find as it comes. */
#pragma once

#include "cases/generate/seeds.h"
#include "harness/feedback/feedback.h"
#include "harness/run/subject.h"
#include "harness/sweep/shard.h"
#include "harness/sweep/tally.h"

#define OC_SKIPPED_BY_BASELINE "the baseline skips the operator"

typedef struct {
    const oc_subject *subject;
    const GPtrArray *cases; /* oc_listed_case pointers to run once each, or NULL to generate */
    const GPtrArray *ops;   /* oc_op pointers to generate for */
    const oc_seeds *seeds;  /* optional */
    int64_t seed;
    int64_t count;       /* cases for each operator, or 0 for no limit */
    double time_limit_s; /* or 0 for none */
    int jobs;
    oc_shard shard;
    const GPtrArray *baseline; /* empty without one */
    bool has_chosen_ops;       /* by --ops or by the seeds */
    oc_feedback *feedback;     /* optional */
} oc_sweep;

/* Replays the baseline, then sweeps, leaving out whatever the store already has of `run`. Ends
 * early, keeping what was found, on a request to stop. */
bool oc_sweep_run(const oc_sweep *sweep, oc_store *store, const oc_run *run, GError **error);

/* How the checkpoint names a sequence of cases: by its operator, or "" for those of files. */
const char *oc_sweep_source_name(const oc_sweep *sweep, int source);
