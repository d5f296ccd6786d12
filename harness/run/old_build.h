/* --baseline-python: tells a regression from an old defect that a sweep has only now reached. */
#pragma once

#include "reports/store/store.h"

/* Replays on `python`, unless that is NULL, each unlisted variant that has not been yet, and
 * stores how that went. Ends early on a request to stop. */
bool oc_old_build_replay(oc_store *store, const oc_run *run, const char *python, int jobs,
                         GError **error);
