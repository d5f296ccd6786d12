/* Turns an assignment into cases, has a worker judge them, and gives the tally the verdicts. */
#pragma once

#include "harness/replay/backlog.h"
#include "harness/sweep/known_programs.h"
#include "harness/sweep/known_refusals.h"
#include "harness/sweep/scheduler.h"
#include "harness/workers/worker.h"

/* What the threads of a sweep share for that. */
typedef struct {
    const oc_sweep *sweep;
    oc_scheduler *scheduler;
    const oc_program_ops *program_ops;
    const GArray *done; /* the checkpoint as an earlier start left it */
    oc_tally *tally;
    oc_backlog *backlog;
    GHashTable *rows; /* of the baseline, by id */
    oc_known_programs *known_programs;
    oc_known_refusals *known_refusals;
    const oc_program_pool *pool;
    const GPtrArray *devices; /* the types to draw cases for */
} oc_sweep_state;

/* Fills in the results. False where the run was stopped or, with the error set, the harness
 * failed. */
bool oc_task_run_assignment(const oc_sweep_state *state, oc_worker *worker,
                            oc_assignment *assignment, GError **error);
