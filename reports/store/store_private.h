/* What the writing and the reading half of the store share. */
#pragma once

#include "reports/store/sql.h"
#include "reports/store/store.h"

struct oc_store {
    oc_sql *sql;
    int claims; /* the descriptor that holds the claims on runs, or -1 */
};

/* A list of the one sample stored for the variant of `finding`, or an empty list. */
GPtrArray *oc_store_rival_sample(oc_store *store, int64_t run, const oc_finding *finding,
                                 GError **error);
