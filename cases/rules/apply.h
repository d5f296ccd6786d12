/* Runs a rule over the arguments of one call, both to judge them and to draw them. */
#pragma once

#include "cases/rules/rulebook.h"

/* `arguments` has a term for each parameter. Those given are judged; a NULL is drawn, which needs
 * `e->drawing`. Returns the list of the operator's returns, in which each tensor is an output, or
 * the unknown term. Returns NULL after a halt. */
const oc_term *oc_rule_apply(const oc_op_rule *fitted, oc_evaluation *e, const oc_term **arguments);

/* The clauses alone, over `parameters` in place of the operator's, with no regard for its form. */
const oc_term *oc_rule_run_clauses(const oc_op_rule *fitted, const oc_parameter *parameters,
                                   oc_evaluation *e, const oc_term **arguments);

/* The schema's default, with the single int of an int[2] written out; NULL where there is none. */
const oc_term *oc_parameter_default(oc_arena *arena, const oc_parameter *parameter);
const oc_term *oc_parameter_widen(oc_arena *arena, const oc_parameter *parameter,
                                  const oc_term *term);

/* An output that promises a dtype and a size alone. */
oc_term *oc_output_new(oc_arena *arena, const oc_term *dtype, const oc_term *size);
/* What a later call sees of a result: each output as a tensor, or as unknown. */
const oc_term *oc_result_as_argument(oc_arena *arena, const oc_term *result);
