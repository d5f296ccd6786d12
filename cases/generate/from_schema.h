/* Guesses a call from the types and names in a schema alone. */
#pragma once

#include "cases/base/rng.h"
#include "cases/model/catalog.h"

/* NULL where a required parameter has a type that the notation cannot spell. */
oc_case *oc_generate_from_schema(const oc_op *op, oc_rng *rng);
