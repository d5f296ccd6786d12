/* What a run knows about each operator, gathered into one row. */
#pragma once

#include "reports/store/store.h"

typedef struct {
    const oc_op_counts *counts;
    GPtrArray *skips; /* of oc_skip */
    int64_t findings;
} oc_op_row;

/* One row for each of `op_counts`, in that order. The rows borrow from the arguments. */
GPtrArray *oc_op_rows(const GPtrArray *op_counts, const GPtrArray *skips,
                      const GPtrArray *findings);
/* Eager's error where it ran none of the operator's cases, or NULL. */
const char *oc_op_row_refusal(const oc_op_row *row);
