/* Sees whether findings show again in a process that has run nothing else. */
#pragma once

#include "harness/workers/worker.h"

/* Judges the case in a new process that compiles its own kernels. NULL where the run was stopped
 * or, with the error set, the harness or the toolchain failed. */
oc_verdict *oc_judge_independently(oc_template *template, const oc_plan *plan, const oc_case *c,
                                   GError **error);

/* Sets the status of each of the verdict's findings. A mismatch that needs other cases in its graph
 * becomes a skip, and so does one on a GPU that then fails its check. False where the run was
 * stopped or, with the error set, the harness failed. */
bool oc_confirm(oc_template *template, const oc_plan *plan, const oc_case *c, oc_verdict *verdict,
                GError **error);
