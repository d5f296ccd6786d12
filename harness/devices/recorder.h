/* Writes what eager does in a run to the database, without values. Threads may share a recorder. */
#pragma once

#include "oracles/judges/trial.h"

typedef struct oc_recorder oc_recorder;

/* It has a connection of its own to the database, where the run exists. One that `samples` keeps
 * only the first few short calls of each operator. */
oc_recorder *oc_recorder_open(const char *path, int64_t run, bool samples, GError **error);
/* Records the case on each real device of the plan, with the runs of eager that a later trial of
 * the fake lane may ask for. */
bool oc_recorder_record(oc_recorder *recorder, const oc_plan *plan, const oc_case *c,
                        oc_observer *observer, GError **error);
bool oc_recorder_flush(oc_recorder *recorder, GError **error);
void oc_recorder_free(oc_recorder *recorder);
