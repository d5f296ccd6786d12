/* The tables of the store, as the list of steps that builds them. Private to the store. */
#pragma once

#include "reports/store/sql.h"

typedef bool (*oc_schema_fill)(oc_sql *sql, GError **error);

typedef struct {
    const char *const *steps;    /* steps[i] is the SQL that takes version i to version i + 1 */
    int version;                 /* how many steps there are */
    const oc_schema_fill *fills; /* optional, as is each: what step i leaves to C */
} oc_schema;

extern const oc_schema oc_store_schema;
/* Gives each sample of release 0.1.0, which stored only sentences, the claim that they print. */
bool oc_derive_old_claims(oc_sql *sql, GError **error);
