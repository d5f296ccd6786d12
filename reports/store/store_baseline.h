/* What the store keeps for holding a run against its baseline: the rows, and how replays went. */
#pragma once

#include "reports/baseline/baseline.h"
#include "reports/store/store.h"

typedef enum { OC_REPLAY_SHOWS, OC_REPLAY_PASSES, OC_REPLAY_CANNOT_RUN } oc_replay_outcome;

/* "shows", "passes" and "cannot run". */
extern const char *const oc_replay_outcome_names[];

/* The variant of a replay of all the cases of a baseline's row, on the run's own build. Any other
 * replay is of one of the run's samples, on the build of --baseline-python. */
#define OC_WHOLE_ROW ""

typedef struct {
    const char *id, *variant;
    oc_replay_outcome outcome;
    const char *note; /* optional: why it cannot run */
} oc_replay_record;

bool oc_store_add_baseline(oc_store *store, int64_t run, const GPtrArray *baseline, GError **error);
bool oc_store_add_replay(oc_store *store, int64_t run, const oc_replay_record *replay,
                         GError **error);

/* Empty for a run without a baseline. */
GPtrArray *oc_store_baseline(oc_store *store, int64_t run, GError **error);
/* A table whose values are oc_replay_record pointers. */
GHashTable *oc_store_replays(oc_store *store, int64_t run, GError **error);
const oc_replay_record *oc_replays_find(GHashTable *replays, const char *id, const char *variant);
