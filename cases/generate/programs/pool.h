/* The programs that near misses start from: what the compiler rewrites, and what seeds hold. Once
 * it is filled, threads may share a pool. */
#pragma once

#include "cases/base/rng.h"
#include "cases/model/catalog.h"

typedef struct oc_program_pool oc_program_pool;

/* With `is_open`, any program may take the turn of any operator. */
oc_program_pool *oc_program_pool_new(bool is_open);
void oc_program_pool_free(oc_program_pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_program_pool, oc_program_pool_free)

/* Copies the case, unless one of its calls is random or does not fit the catalog. */
void oc_program_pool_add(oc_program_pool *pool, const oc_catalog *catalog, const oc_case *c);

/* A program for a turn of `op`, or NULL. Programs with the same calls are one kind, and each kind
 * is as likely as any other. */
const oc_case *oc_program_pool_draw(const oc_program_pool *pool, const char *op, oc_rng *rng);

/* Whether one of these oc_value pointers is a call of `op`. */
bool oc_calls_include(const GPtrArray *calls, const char *op);
