/* Joins two cases into one program, in which the second works on a result of the first. */
#pragma once

#include "cases/generate/generator.h"

/* Both must fit the catalog. A call that the rules refuse in its new place is left out, with those
 * that use it. NULL where nothing is left of one of the two. */
oc_case *oc_splice(const oc_generator *generator, const oc_case *first, const oc_case *second,
                   oc_rng *rng);
