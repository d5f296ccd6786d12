/* A theme is the mix of calls and inputs that strains one part of a compiler. */
#pragma once

#include "cases/generate/programs/program.h"

typedef struct {
    int shares[OC_PART_COUNT]; /* how often each part is drawn */
    oc_dtype dtypes[8];
    int least_rank, most_rank; /* of the first input */
    /* In percent, for the first input: its last two dims are long, one is near a vector's width, or
     * it is not contiguous. */
    int images, vectors, strided;
    int identities;  /* the percentage of calls that are made to look like one */
    int most_before; /* calls before the operator whose turn it is */
    bool permutes;   /* that is how its input is not contiguous */
    bool shares_storage;
} oc_theme;

/* For a program around `op`. `fitted` is its rule, or NULL. */
const oc_theme *oc_theme_choose(const oc_op *op, const oc_op_rule *fitted, oc_program_spec spec,
                                oc_rng *rng);

oc_part oc_theme_draw_part(const oc_theme *theme, bool may_write, oc_rng *rng);
