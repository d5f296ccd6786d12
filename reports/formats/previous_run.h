/* Holds a run that has no baseline against an earlier run. Private to the digest. */
#pragma once

#include "reports/formats/digest.h"

/* Appends an oc_entry for each finding of either run. `seen` has the ids of all of the later run's
 * findings as keys, those out of contract too. */
void oc_previous_run_compare(const oc_snapshot *earlier, const oc_snapshot *later, GHashTable *seen,
                             GArray *entries);

/* Whether the two runs generated the same cases and judged them alike. */
bool oc_run_repeats(const oc_run *earlier, const oc_run *later);
