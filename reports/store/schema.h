/* The tables of the store, as the list of steps that builds them. Private to the store. */
#pragma once

typedef struct {
    const char *const *steps; /* steps[i] is the SQL that takes version i to version i + 1 */
    int version;              /* how many steps there are */
} oc_schema;

extern const oc_schema oc_store_schema;
