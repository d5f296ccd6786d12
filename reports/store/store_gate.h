/* What the store keeps so that a later run can be held to this one: how much each lane compared,
 * and every case that failed. */
#pragma once

#include "reports/store/store.h"

typedef struct {
    const char *op, *lane, *device; /* interned when read */
    int64_t tried, compared;
    int64_t cut_short; /* by a crash or a timeout, so another run may get to compare them */
    int64_t digest;    /* the sum of the cases' hashes, which no order and no sharding changes */
} oc_lane_counts;

/* Adds to what is stored. */
bool oc_store_add_lane_counts(oc_store *store, int64_t run, const oc_lane_counts *counts,
                              GError **error);
/* oc_lane_counts values, by operator, lane and device. */
GArray *oc_store_lane_counts(oc_store *store, int64_t run, GError **error);

/* A failure is a finding of one case, which was swept or else replayed from the baseline. */
bool oc_store_add_failures(oc_store *store, int64_t run, const GPtrArray *failures, bool are_swept,
                           GError **error);
/* By id, the shortest case first. */
GPtrArray *oc_store_failures(oc_store *store, int64_t run, bool are_swept, GError **error);
