/* Sees whether findings show again in a process that has run nothing else. */
#pragma once

#include "harness/workers/worker.h"

/* Sets the status of each of the verdict's findings. A crash or hang that never comes back was
 * caused by an earlier case or by the machine, so it becomes a skip; so does a mismatch that needs
 * other cases in its graph, or a GPU that then fails its check. False where the run was stopped or,
 * with the error set, the harness failed. */
bool oc_confirm(oc_template *template, const oc_plan *plan, const oc_case *c, oc_verdict *verdict,
                GError **error);
