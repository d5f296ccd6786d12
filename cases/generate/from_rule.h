/* Draws calls that a rule allows. */
#pragma once

#include "cases/rules/rulebook.h"

typedef struct {
    const oc_op_rule *fitted;
    /* Optional, one for each parameter. A term is judged in place of a draw, and the value beside
     * it is what the call passes. */
    const oc_term *const *given_terms;
    oc_value *const *given_values;
    int64_t long_size;  /* if not 0, one size may be this long */
    bool wants_floats;  /* wherever a tensor may have them */
    bool is_hasty;      /* the caller has other operators to try */
    const char *device; /* a type, or NULL for the CPU */
} oc_call_spec;

typedef struct {
    oc_value *call; /* NULL where the rule allowed nothing that was tried */
    const oc_term *returns;
    const char *fault; /* an error in the rule */
} oc_drawn_call;

oc_drawn_call oc_draw_call(oc_arena *arena, oc_rng *rng, const oc_call_spec *spec);
