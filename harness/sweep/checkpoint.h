/* Which cases of a sweep are done. The store gets them in the same transaction as their results,
 * so a run that is resumed after any kill counts each case once. */
#pragma once

#include "reports/store/store_runs.h"

/* Sorts oc_case_range values and joins those that touch. */
void oc_checkpoint_tidy(GArray *ranges);

/* These take tidy ranges. */
bool oc_checkpoint_has(const GArray *ranges, const oc_case_range *one_case);
/* How many cases are done from the start of a sequence without a gap. */
int64_t oc_checkpoint_lead(const GArray *ranges, int track, const char *op);
