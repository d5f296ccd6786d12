/* Mistakes that an operator's checks must catch, also those that no fake tensor can see. */
#pragma once

#include "cases/base/rng.h"
#include "cases/model/catalog.h"

/* Makes one such mistake in a case that is one call of `op`. The result may still be valid. */
void oc_misuse(oc_case *c, const oc_op *op, oc_rng *rng);
