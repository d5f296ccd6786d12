/* Finds out by experiment what a user of the public API meets of a finding. docs/triage.md has the
 * experiments and their order. */
#pragma once

#include "harness/run/subject.h"
#include "harness/workers/worker.h"

/* Sets the finding's triage. `worker` must run nothing else, since its compiler is set up as a
 * user's is. Without `may_compile`, a triage that needs the compiler is left undone. False where
 * the run was stopped or, with the error set, the harness or the compiler failed. */
bool oc_triage_finding(const oc_subject *subject, oc_worker *worker, oc_finding *finding,
                       bool may_compile, GError **error);
