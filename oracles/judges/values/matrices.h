/* The little linear algebra that invariants need, on batches of matrices. */
#pragma once

#include "oracles/judges/values/elements.h"

typedef struct {
    oc_elements elements; /* first, so that the matrices can be used and freed as elements */
    int64_t batch, rows, columns;
} oc_matrices;

void oc_matrices_free(oc_matrices *matrices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_matrices, oc_matrices_free)

/* Filled with zeros, with the dtype and the batch of `model`. */
oc_matrices *oc_matrices_new(const oc_matrices *model, int64_t rows, int64_t columns);
/* Over the last `rank` dims; vectors become single rows. NULL for a tensor that is empty, has fewer
 * dims or cannot be read. */
oc_matrices *oc_matrices_read(const oc_output *tensor, int rank);
oc_number *oc_matrices_at(const oc_matrices *matrices, int64_t matrix, int64_t row, int64_t column);

/* These pass a NULL on, and give one where sizes do not fit or the work would take seconds. */
oc_matrices *oc_matrices_adjoint(const oc_matrices *matrices);
/* Over the inner indices that both have, which leaves out the spare vectors of a full SVD. */
oc_matrices *oc_matrices_multiply(const oc_matrices *a, const oc_matrices *b);
/* The first columns, each times its factor from a single row. */
oc_matrices *oc_matrices_scale_columns(const oc_matrices *matrices, const oc_matrices *factors);
/* With zeros outside the diagonals from `lowest` to `highest`; the main one is 0. */
oc_matrices *oc_matrices_band(const oc_matrices *matrices, int64_t lowest, int64_t highest);
