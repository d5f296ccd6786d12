/* Converts between a call as written and one value for each parameter of its schema. */
#pragma once

#include "cases/model/catalog.h"

/* Fills `bound`, if given, in schema order, with NULL where the default applies. Fails on a
 * missing, unknown or repeated argument, or a literal of the wrong type. */
bool oc_call_bind(const oc_op *op, const oc_value *call, oc_value **bound, GError **error);

/* The first call whose operator the catalog lacks, with an OC_ERROR_UNSUPPORTED, or whose arguments
 * do not bind. NULL where all fit. */
const oc_value *oc_case_find_misfit(const oc_catalog *catalog, const oc_case *c, GError **error);
/* "; did you mean A?" for the overloads that take the arguments of `call`, or "". */
char *oc_call_suggest(const oc_catalog *catalog, const oc_value *call);

/* The call that passes `bound`: by position up to the first NULL, by keyword after it. */
oc_value *oc_call_build(oc_arena *arena, const oc_op *op, oc_value *const *bound);

/* The operator that a case is counted under: its last call. */
const char *oc_case_op(const oc_case *c);
