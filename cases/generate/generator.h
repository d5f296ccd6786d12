/* Makes the cases of a sweep. A case depends only on the generator, the operator and the index. */
#pragma once

#include "cases/generate/seeds.h"
#include "cases/rules/rulebook.h"

typedef struct {
    const oc_rulebook *rules;
    int64_t seed;
    const oc_seeds *seeds; /* optional */
} oc_generator;

/* NULL where the notation cannot spell a required argument. Where the operator's rule has an error
 * or allows nothing, guesses from the schema and sets `*fault`, which lives as long as the case. */
oc_case *oc_generate(const oc_generator *generator, const oc_op *op, int64_t index,
                     const char **fault);
