/* Makes a case from a real call: scaled down, changed in one way, and valid by the rule. */
#pragma once

#include "cases/generate/generator.h"

/* The operator's `nth` such case; it must have seeds. They take turns, and the first few are only
 * scaled. NULL where the rule refuses all that was tried. */
oc_case *oc_generate_from_seed(const oc_generator *generator, const oc_op *op, int64_t nth);
