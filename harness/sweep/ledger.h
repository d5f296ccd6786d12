/* Which cases of a sweep are done. The store gets them in the same transaction as their results,
 * so a run that is resumed after any kill counts each case once. */
#pragma once

#include "reports/store_runs.h"

/* Sorts oc_stretch values and joins those that touch. */
void oc_ledger_tidy(GArray *stretches);

/* These take tidy stretches. */
bool oc_ledger_has(const GArray *stretches, const oc_stretch *one_case);
/* How many cases are done from the start of a sequence without a gap. */
int64_t oc_ledger_lead(const GArray *stretches, int track, const char *op);
