/* Small changes to a case, of the kind that a user makes by mistake. */
#pragma once

#include "cases/base/rng.h"
#include "cases/model/case.h"

/* Changes one thing about one argument of the last call. The result may still be valid. */
void oc_mutate_argument(oc_case *c, oc_rng *rng);
