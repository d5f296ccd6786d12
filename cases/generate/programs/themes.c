#include "cases/generate/programs/themes.h"

enum { ANY_NUMBER = 20 };

#define MOSTLY_FLOATS                                                                              \
    {                                                                                              \
        OC_F32, OC_F32, OC_F32, OC_F32, OC_F64, OC_BF16, OC_I64, OC_I32                            \
    }
#define MOSTLY_INTEGERS                                                                            \
    {                                                                                              \
        OC_I64, OC_I64, OC_I64, OC_I64, OC_I32, OC_F32, OC_F32, OC_F32                             \
    }

static const oc_theme storage = {
    .shares = {[OC_PART_VIEW] = 30,
               [OC_PART_COPY] = 7,
               [OC_PART_POINTWISE] = 9,
               [OC_PART_REARRANGING] = 3,
               [OC_PART_REDUCTION] = 2,
               [OC_PART_GATHER] = 1,
               [OC_PART_SCATTER] = 12,
               [OC_PART_JOIN] = 2,
               [OC_PART_OVERWRITE] = 13,
               [OC_PART_UPDATE] = 10,
               [OC_PART_INDEXED_UPDATE] = 4,
               [OC_PART_FOREACH_UPDATE] = 8,
               [OC_PART_OUT] = 2},
    .dtypes = MOSTLY_INTEGERS,
    .least_rank = 1,
    .most_rank = 3,
    .vectors = 10,
    .strided = 20,
    .identities = 15,
    .most_before = ANY_NUMBER,
    .shares_storage = true,
};

static const oc_theme fusion = {
    .shares = {[OC_PART_VIEW] = 18,
               [OC_PART_COPY] = 3,
               [OC_PART_POINTWISE] = 22,
               [OC_PART_REARRANGING] = 4,
               [OC_PART_REDUCTION] = 22,
               [OC_PART_GATHER] = 6,
               [OC_PART_SCATTER] = 6,
               [OC_PART_JOIN] = 5,
               [OC_PART_LAYER] = 10,
               [OC_PART_UPDATE] = 2,
               [OC_PART_INDEXED_UPDATE] = 2},
    .dtypes = MOSTLY_FLOATS,
    .least_rank = 1,
    .most_rank = 4,
    .images = 20,
    .vectors = 40,
    .strided = 45,
    .identities = 15,
    .most_before = ANY_NUMBER,
};

/* An index is wrong where it counts in the order of memory. A compiler chooses that order for what
 * it computes, after the order of the input. */
static const oc_theme order = {
    .shares = {[OC_PART_VIEW] = 5,
               [OC_PART_COPY] = 5,
               [OC_PART_POINTWISE] = 25,
               [OC_PART_REDUCTION] = 55,
               [OC_PART_JOIN] = 5,
               [OC_PART_LAYER] = 5},
    .dtypes = MOSTLY_FLOATS,
    .least_rank = 3,
    .most_rank = 4,
    .images = 60,
    .strided = 100,
    .most_before = 1,
    .permutes = true,
};

/* A backward graph is handed the sizes that the forward one found in masks. */
static const oc_theme masks = {
    .shares = {[OC_PART_VIEW] = 10,
               [OC_PART_POINTWISE] = 25,
               [OC_PART_REDUCTION] = 5,
               [OC_PART_SCATTER] = 10,
               [OC_PART_MASKING] = 50},
    .dtypes = MOSTLY_FLOATS,
    .least_rank = 1,
    .most_rank = 3,
    .strided = 20,
    .most_before = ANY_NUMBER,
};

/* Each bound that meets a size makes a guard, and the guards of a program must leave room together.
 */
static const oc_theme sizes = {
    .shares = {[OC_PART_VIEW] = 70,
               [OC_PART_POINTWISE] = 4,
               [OC_PART_REARRANGING] = 4,
               [OC_PART_REDUCTION] = 4,
               [OC_PART_SCATTER] = 6,
               [OC_PART_JOIN] = 6,
               [OC_PART_LAYER] = 6},
    .dtypes = MOSTLY_INTEGERS,
    .least_rank = 1,
    .most_rank = 2,
    .vectors = 30,
    .identities = 70,
    .most_before = ANY_NUMBER,
};

const oc_theme *oc_theme_choose(const oc_op *op, const oc_op_rule *fitted, oc_program_spec spec,
                                oc_rng *rng)
{
    if (spec.is_traced || (spec.is_resized && oc_rng_percent(rng, 20)))
        return &sizes;
    if (spec.is_differentiable)
        return oc_rng_percent(rng, 33) ? &masks : &fusion;
    if (oc_op_finds_places(op) && oc_rng_percent(rng, 70))
        return &order;
    return oc_rng_percent(rng, oc_op_is_fused(fitted) ? 20 : 80) ? &storage : &fusion;
}

oc_part oc_theme_draw_part(const oc_theme *theme, bool may_write, oc_rng *rng)
{
    int end = may_write ? OC_PART_COUNT : OC_PART_OVERWRITE, total = 0, part = 0;
    for (int i = 0; i < end; i++)
        total += theme->shares[i];
    for (int roll = oc_rng_below(rng, total); roll >= theme->shares[part]; part++)
        roll -= theme->shares[part];
    return (oc_part)part;
}
