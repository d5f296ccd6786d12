/* Whole runs in the store: who is writing one, how far it has got, and removing them. */
#pragma once

#include "reports/store/store.h"

/* Every run, the latest first. */
GPtrArray *oc_store_runs(oc_store *store, GError **error);

/* Reserves the run for this process until the store is closed or the process dies. False while
 * another process has it. */
bool oc_store_claim_run(oc_store *store, int64_t run);
/* Writes the run as it is, under a new id if its id is 0. */
bool oc_store_put_run(oc_store *store, oc_run *run, GError **error);
bool oc_store_reopen_run(oc_store *store, int64_t run, GError **error);
bool oc_store_delete_run(oc_store *store, int64_t run, GError **error);
/* Copies the devices and the recordings of a run in another store. */
bool oc_store_copy_device_rows(oc_store *store, int64_t run, oc_store *from, int64_t from_run,
                               GError **error);
/* Gives the space of deleted runs back to the file system. */
bool oc_store_shrink(oc_store *store, GError **error);

/* The cases from `first` up to `end` of one sequence of a sweep, whose results are in the store. */
typedef struct {
    int track;
    const char *op; /* interned when read */
    int64_t first, end;
} oc_case_range;

bool oc_store_add_case_range(oc_store *store, int64_t run, const oc_case_range *range,
                             GError **error);
bool oc_store_set_time(oc_store *store, int64_t run, int64_t swept_ms, GError **error);
/* oc_case_range values, by track, operator and first case. A finished run has none. */
GArray *oc_store_case_ranges(oc_store *store, int64_t run, GError **error);
