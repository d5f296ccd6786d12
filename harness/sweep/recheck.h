/* Replays the cases of a baseline's rows, so that a fix is seen whatever the sweep generates. */
#pragma once

#include "harness/sweep/task.h"

/* The rows that are this run's to replay and that `replays` lacks. Borrows them. */
GPtrArray *oc_recheck_list(const oc_sweep *sweep, GHashTable *replays);

/* Whether the row's lane is one that compiles. */
bool oc_recheck_compiles(const oc_baseline_row *row);
/* Gives the tally what the row's cases show, and how they went. False where the run was stopped or,
 * with the error set, the harness failed. */
bool oc_recheck_row(const oc_sweep_state *shared, const oc_baseline_row *row, oc_worker *worker,
                    GError **error);
