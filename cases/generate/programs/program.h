/* Grows programs of 3 to 20 calls. Compilers go wrong between calls: where they fuse, reorder, drop
 * a copy or turn a functional call back into a write. */
#pragma once

#include "cases/generate/generator.h"

typedef struct {
    int most_calls;
    bool is_differentiable; /* in floats, and without writes but those of `op` */
    bool is_resized;        /* its sizes will be dynamic */
    bool is_traced;         /* and never compiled, so only its sizes matter */
} oc_program_spec;

/* A program that calls `op`, of which `single` is a call. NULL where none came of it. */
oc_case *oc_grow_program(const oc_generator *generator, const oc_op *op, const oc_case *single,
                         oc_program_spec spec, oc_rng *rng);

/* A hazard around `op`, of about three calls. NULL where none came of it. */
oc_case *oc_make_hazard(const oc_generator *generator, const oc_op *op, bool is_traced,
                        oc_rng *rng);
