/* What strains a GPU's kernels and not the CPU's. */
#pragma once

#include "cases/base/rng.h"
#include "cases/model/catalog.h"

/* Often a size around a 16-byte vector, a warp or a block, and else `drawn`. */
int64_t oc_draw_gpu_size(oc_rng *rng, int64_t drawn);

/* A copy of the single call in which a dense tensor starts off a vector's boundary, or a 0-dim
 * operand stays on the CPU. NULL for no change. */
oc_case *oc_with_gpu_edges(const oc_op *op, const oc_case *c, oc_rng *rng);
