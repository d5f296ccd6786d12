/* Opens a database file: checks whose it is, and brings it up to date. Private to the store. */
#pragma once

#include "reports/store/schema.h"
#include "reports/store/sql.h"

enum { OC_APPLICATION_ID = 0x6f70636f }; /* "opco" */

/* The missing steps of `schema` land together or not at all. A file that is foreign, or newer than
 * `schema`, is an input error and is not changed. */
oc_sql *oc_database_open(const char *path, bool create, const oc_schema *schema, GError **error);
