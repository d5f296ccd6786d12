/* Tests lanes with control cases, whose operators are wrong by design. A lane that misses the fault
 * of its control case would be silent about real ones, or report one in every case. */
#pragma once

#include "harness/workers/worker.h"

/* Runs the control case of `target` on a worker from oc_worker_new_control. Sets `*blindness` to a
 * sentence that names the lane and what went wrong, or to NULL. */
bool oc_control_run(oc_worker *worker, const oc_plan *plan, oc_target target, char **blindness,
                    GError **error);

/* Fails if the verdict blames Inductor for what a broken toolchain also causes, and the lane no
 * longer passes its control case. */
bool oc_control_recheck(oc_template *template, const oc_plan *plan, const oc_verdict *verdict,
                        GError **error);

/* Adds to the plan what a backend of the user's gets wrong even in trivial cases. */
bool oc_control_find_general(oc_worker *worker, const oc_plan *plan, oc_target target,
                             GError **error);
