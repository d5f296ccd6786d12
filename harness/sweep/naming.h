/* Names the findings of a program after their defects. The last call of a program says little, so
 * each finding of a compiled lane is reduced first, and gets its id from what is left. */
#pragma once

#include "harness/sweep/task.h"

/* Whether the verdict on `c` has such a finding. */
bool oc_naming_is_due(const oc_sweep_state *state, const oc_case *c, const oc_verdict *verdict);

/* Moves those findings out of the verdict, and their reduced forms into `named` if they are this
 * run's business. `worker` forgets what it has observed. False where the run was stopped or, with
 * the error set, the harness failed. */
bool oc_naming_reduce(const oc_sweep_state *state, oc_worker *worker, oc_verdict *verdict,
                      GPtrArray *named, GError **error);

/* Confirms each of `named` on its own case, and leaves those that hold. The others become skips of
 * the verdict. */
bool oc_naming_confirm(const oc_sweep_state *state, GPtrArray *named, oc_verdict *verdict,
                       GError **error);
