/* The totals of a run and of the runs before it, for the trend. */
#pragma once

#include "reports/store/store.h"

typedef struct {
    int64_t id;
    char *started, *state, *torch_version;
    int64_t operators, cases, valid, findings;
} oc_run_totals;

/* At most `most` oc_run_totals, oldest first and ending with `run`. `all` counts findings out of
 * contract too. */
GPtrArray *oc_store_history(oc_store *store, int64_t run, int most, bool all, GError **error);
