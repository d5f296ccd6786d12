/* A program with one thing changed. A rewrite goes wrong where it matches something
 * that only resembles what it was written for. */
#pragma once

#include "cases/generate/generator.h"

/* It is small and has no symbols. NULL where the rules refuse what was tried. */
oc_case *oc_near_miss_of(const oc_generator *generator, const oc_case *program, oc_rng *rng);
