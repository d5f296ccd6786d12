/* Writes what eager does in a run to the database, without values. Threads may share a tape. */
#pragma once

#include "harness/workers/settings.h"
#include "oracles/trial.h"

/* It has a connection of its own to the database, where the run exists. */
oc_tape *oc_tape_open(const char *path, int64_t run, GError **error);
/* Records the case on each real device of the plan, with the runs of eager that a later trial of
 * the fake lane may ask for. */
bool oc_tape_record(oc_tape *tape, const oc_plan *plan, const oc_case *c, oc_observer *observer,
                    GError **error);
bool oc_tape_flush(oc_tape *tape, GError **error);
void oc_tape_free(oc_tape *tape);
