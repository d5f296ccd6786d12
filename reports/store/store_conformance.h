/* What the store keeps for the conformance table. */
#pragma once

#include "oracles/findings/conformance.h"
#include "reports/store/store.h"

/* Its texts are interned. */
typedef struct {
    const char *lane, *device;
    const char *op, *dtype; /* both empty for a note about a line of the vendor's file */
    oc_conformity conformity;
    const char *subject; /* the id of the finding, the number of the line, or empty */
    int64_t count;
} oc_conformance_count;

/* Adds to what is stored. */
bool oc_store_add_conformance(oc_store *store, int64_t run, const oc_conformance_count *count,
                              GError **error);
/* oc_conformance_count values. */
GArray *oc_store_conformance(oc_store *store, int64_t run, GError **error);
