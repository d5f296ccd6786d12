/* The operators that programs are grown from, by the part that they play. Their schemas, tags and
 * rule families sort them, so a new operator with a rule takes part by itself. */
#pragma once

#include "cases/rules/rulebook.h"

typedef enum {
    OC_PART_VIEW,
    OC_PART_COPY,
    OC_PART_POINTWISE,
    OC_PART_REARRANGING,
    OC_PART_REDUCTION,
    OC_PART_GATHER,
    OC_PART_SCATTER,
    OC_PART_JOIN,
    OC_PART_LAYER,   /* padding, normalisation, pooling, products and scans */
    OC_PART_MASKING, /* gathers whose size depends on a mask */
    OC_PART_OVERWRITE,
    OC_PART_UPDATE,
    OC_PART_INDEXED_UPDATE,
    OC_PART_FOREACH_UPDATE,
    OC_PART_OUT,
    OC_PART_COUNT,
} oc_part;

/* Arrays of oc_op_rule pointers, in which an operator stands as often as it deserves a draw. */
typedef struct {
    GPtrArray *by_part[OC_PART_COUNT];
} oc_program_ops;

/* Where `selected` has only a few oc_op pointers, they get half of the draws of their part. */
oc_program_ops *oc_program_ops_new(const oc_catalog *catalog, const oc_rulebook *rules,
                                   const GPtrArray *selected);
void oc_program_ops_free(oc_program_ops *ops);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_program_ops, oc_program_ops_free)

/* OC_PART_COUNT for an operator that plays none, or for NULL. */
oc_part oc_op_part(const oc_op_rule *fitted);

/* How many programs should be built around it, relative to the others. */
int oc_op_turns_in_programs(const oc_rulebook *rules, const oc_op *op);

/* Whether it computes something that a compiler fuses, and neither makes a view nor writes. */
bool oc_op_is_fused(const oc_op_rule *fitted);

/* Whether it returns the places of elements, which the order of memory must not change. */
bool oc_op_finds_places(const oc_op *op);

/* Its parameters that are tensors, or lists of them. */
int oc_op_count_tensors(const oc_op *op);

/* Whether a last-digit change of a float operand can change the result by much. */
bool oc_op_is_discontinuous(const oc_op *op);
