/* A program of the pool with one thing changed. A rewrite goes wrong where it matches something
 * that only resembles what it was written for. */
#pragma once

#include "cases/generate/generator.h"

/* NULL where the pool has nothing for `op`, or the rules refuse what was tried. */
oc_case *oc_draw_near_miss(const oc_generator *generator, const oc_op *op, oc_rng *rng);
