/* Real calls, by operator, for the generator to start from. Once filled, threads may share them. */
#pragma once

#include "cases/model/catalog.h"

typedef struct oc_seeds oc_seeds;

oc_seeds *oc_seeds_new(void);
void oc_seeds_free(oc_seeds *seeds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_seeds, oc_seeds_free)

/* Copies each call of the case that takes no result of another, and the whole case if it has
 * several calls. Fails where one does not fit the catalog. */
bool oc_seeds_add(oc_seeds *seeds, const oc_catalog *catalog, const oc_case *c, GError **error);

/* The calls of an operator in the order added, as oc_value pointers. NULL where it has none, or
 * `seeds` is NULL. */
const GPtrArray *oc_seeds_of(const oc_seeds *seeds, const char *op);

/* The cases of several calls in the order added, as oc_case pointers. */
const GPtrArray *oc_seeds_programs(const oc_seeds *seeds);
/* Whether the operator has a call of its own, or one in such a program. */
bool oc_seeds_call(const oc_seeds *seeds, const char *op);
