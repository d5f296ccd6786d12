/* The errors of eager for which a timed sweep has compiled a case. An operator has few checks, and
 * most broken cases run into the same ones. Threads may share the list. */
#pragma once

#include "harness/workers/worker.h"

typedef struct oc_known_refusals oc_known_refusals;

oc_known_refusals *oc_known_refusals_new(void);
void oc_known_refusals_free(oc_known_refusals *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_known_refusals, oc_known_refusals_free)

/* Whether to leave out a broken case, since compiling it could show no new lost check. */
bool oc_known_refusals_rule_out(oc_known_refusals *known, oc_worker *worker, const oc_plan *plan,
                                const oc_case *c);
