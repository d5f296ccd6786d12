/* Real calls, by operator, for the generator to start from. Once filled, threads may share them. */
#pragma once

#include "cases/model/catalog.h"

typedef struct oc_seeds oc_seeds;

oc_seeds *oc_seeds_new(void);
void oc_seeds_free(oc_seeds *seeds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_seeds, oc_seeds_free)

/* Copies each call of the case that takes no result of another. Fails where one does not fit the
 * catalog. */
bool oc_seeds_add(oc_seeds *seeds, const oc_catalog *catalog, const oc_case *c, GError **error);

/* The calls of an operator in the order added, as oc_value pointers. NULL where it has none, or
 * `seeds` is NULL. */
const GPtrArray *oc_seeds_of(const oc_seeds *seeds, const char *op);
