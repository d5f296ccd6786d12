#pragma once

#include "reports/store/sql.h"

/* Gives each sample of release 0.1.0, which stored only sentences, the claim that they print. */
bool oc_derive_old_claims(oc_sql *sql, GError **error);
