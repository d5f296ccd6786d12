/* Grows a call into a chain of two to six, in the patterns that compilers fuse, reorder and
 * remember: a factory, view or pointwise call before it; a constant operand; views, pointwise calls
 * and reductions after it; a value with two users; a mask used twice; and a write through a view.
 */
#pragma once

#include "cases/base/rng.h"
#include "cases/rules/rulebook.h"

typedef enum {
    OC_PARTNER_VIEW,
    OC_PARTNER_POINTWISE,
    OC_PARTNER_REDUCTION,
    OC_PARTNER_KINDS
} oc_partner_kind;

/* The operators that chains are made with, as arrays of oc_op_rule pointers. */
typedef struct {
    GPtrArray *of_kind[OC_PARTNER_KINDS];
} oc_partners;

/* The core operators of each kind. Where `selected` has only a few oc_op pointers, those of a kind
 * get half of its draws. */
oc_partners *oc_partners_new(const oc_catalog *catalog, const oc_rulebook *rules,
                             const GPtrArray *selected);
void oc_partners_free(oc_partners *partners);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_partners, oc_partners_free)

/* `single` is one call of `op`. NULL where no chain came of it. */
oc_case *oc_make_chain(const oc_case *single, const oc_op *op, const oc_rulebook *rules,
                       const oc_partners *partners, oc_rng *rng);
