/* Finds the rows of a baseline whose `op` covers an operator, without trying every row. */
#pragma once

#include "reports/baseline/baseline.h"

typedef bool oc_row_test(const oc_baseline_row *row, const void *data);

oc_baseline_globs *oc_baseline_globs_new(void);
void oc_baseline_globs_free(oc_baseline_globs *globs);

/* Borrows the row. */
void oc_baseline_globs_add(oc_baseline_globs *globs, const oc_baseline_row *row);
/* Of the rows that cover `op` in any letter case and pass the test, the first added, or NULL. */
const oc_baseline_row *oc_baseline_globs_find(const oc_baseline_globs *globs, const char *op,
                                              oc_row_test *test, const void *data);
