/* One run as it stood at one moment, even if it is still being written. */
#pragma once

#include "reports/baseline/standing.h"
#include "reports/store/store_conformance.h"
#include "reports/store/store_reach.h"

/* Each member is what the oc_store_ function of its name returns. */
typedef struct {
    oc_run *run;
    GPtrArray *findings;
    GHashTable *variants;
    GPtrArray *op_counts;
    GPtrArray *skips;
    GArray *conformance, *reach;
    oc_standings *standings; /* against the baseline of the run */
} oc_snapshot;

/* Reads the database at `path`, which must exist. `all` includes findings out of contract. */
oc_snapshot *oc_snapshot_load(const char *path, int64_t run, bool all, GError **error);
void oc_snapshot_free(oc_snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_snapshot, oc_snapshot_free)

/* A warning for the reader of a run that has not finished, or NULL. */
const char *oc_snapshot_caveat(const oc_snapshot *snapshot);
/* Whether any case was held against a reference. */
bool oc_snapshot_has_compared(const oc_snapshot *snapshot);
