/* Turns an assignment into cases, has a worker judge them, and gives the tally the verdicts. */
#pragma once

#include "harness/reduce/backlog.h"
#include "harness/sweep/agenda.h"
#include "harness/workers/worker.h"

/* What the threads of a sweep share for that. */
typedef struct {
    const oc_sweep *sweep;
    oc_agenda *agenda;
    const oc_partners *partners;
    const GArray *done; /* the ledger as an earlier start left it */
    oc_tally *tally;
    oc_backlog *backlog;
    GHashTable *rows; /* of the baseline, by id */
} oc_bench;

/* Fills in the harvests. False where the run was stopped or, with the error set, the harness
 * failed. */
bool oc_task_run_assignment(const oc_bench *bench, oc_worker *worker, oc_assignment *assignment,
                            GError **error);
