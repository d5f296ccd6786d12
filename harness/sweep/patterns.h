/* Fills the pool that a sweep's near misses start from. */
#pragma once

#include "cases/generate/programs/pool.h"
#include "harness/sweep/sweep.h"

/* The programs of the seeds and, in a timed sweep that builds kernels, the patterns that the
 * build's compiler rewrites. Where those cannot be read, says so and goes on. */
oc_program_pool *oc_patterns_gather(const oc_sweep *sweep);
