/* How the cases for the lanes that doubt eager are drawn. An operator gets few of them, so they
 * take turns through what strains a kernel or a formula. */
#pragma once

#include "cases/generate/generator.h"

typedef enum {
    OC_FILL_DEFAULT,
    OC_FILL_EDGES,
    OC_FILL_WIDE,
    OC_FILL_WIDEST,
    OC_FILL_SMOOTH,
    OC_FILL_ZEROS,
    OC_FILL_POSITIVE,
} oc_fill;

typedef struct {
    bool wants_floats, has_gradients;
    oc_fill fill;
    oc_dtype floats; /* the dtype of every float tensor; OC_BOOL leaves them as they are */
    int64_t long_size;
    bool may_be_trivial; /* empty, or of an element or two, where values and layouts show little */
} oc_eager_recipe;

oc_eager_recipe oc_eager_recipe_for(const oc_generator *generator, const oc_op *op, int64_t index);

/* These two return a changed copy, or NULL where the recipe asks for no change. */
oc_case *oc_eager_recipe_retype(const oc_eager_recipe *recipe, const oc_case *c);
oc_case *oc_eager_recipe_refill(const oc_eager_recipe *recipe, const oc_case *c, oc_rng *rng);

/* May put a clone in the place of an input that is written, which a leaf must not be. */
void oc_eager_recipe_ask_for_gradients(const oc_eager_recipe *recipe, const oc_op *op, oc_case *c,
                                       oc_rng *rng);
