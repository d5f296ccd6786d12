/* Makes a real call small and keeps what relates its arguments: equal sizes stay equal, products
 * and sums of other sizes stay so, and each tensor keeps the order of its dims in memory. */
#pragma once

#include "cases/base/rng.h"
#include "cases/model/catalog.h"

/* Sizes up to this are kernels, colours and the like, and integers up to it are dims and modes. */
enum { OC_LARGEST_KEPT_SIZE = 4 };

typedef struct {
    int64_t size, becomes; /* a size of 0 asks for no edge */
} oc_size_edge;

/* Changes `bound`, which has a value or NULL for each parameter. Where a size could be the product
 * of several pairs, chance picks one, so the result is not always valid. Symbols are dropped. */
void oc_scale_arguments(oc_arena *arena, const oc_op *op, oc_value *const *bound, oc_size_edge edge,
                        oc_rng *rng);
/* The same for all calls of a case together. They must fit the catalog. */
void oc_scale_case(oc_case *c, const oc_catalog *catalog, oc_rng *rng);

/* Whether its integers are places of dims, which no change of sizes may touch. */
bool oc_parameter_names_dims(const oc_parameter *parameter);
