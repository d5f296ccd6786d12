/* The `failing` cell of a baseline's row: which cases showed the finding, and in what form. It
 * tells a new defect that has the id of a listed one. */
#pragma once

#include "reports/baseline/baseline.h"

/* The same on every machine and in every release, since baselines hold it. */
guint32 oc_text_hash(const char *text);

typedef enum {
    OC_FAILURE_KNOWN, /* or the row allows any */
    OC_FAILURE_UNLISTED,
    OC_FAILURE_CHANGED, /* the case is listed, with another form */
} oc_failure_standing;

/* `failure` is one case of the row's finding. */
oc_failure_standing oc_failure_match(const oc_baseline_row *row, const oc_finding *failure);

/* The cell for `failures`, which are findings of one id, and for the other cases of `earlier`. */
char *oc_failures_print(const GPtrArray *failures, const char *earlier);

bool oc_failures_check(const char *cell, GError **error);
