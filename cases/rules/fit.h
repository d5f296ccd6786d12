/* Finds the rule that serves an operator. Overloads are told apart by the names of their
 * parameters, which change less between releases than the names of overloads. */
#pragma once

#include "cases/rules/rulebook.h"

/* `by_packet` maps "aten.add" to the array of rules that name it or one of its overloads. */
const oc_op_rule *oc_rule_fit(oc_arena *arena, GHashTable *by_packet, const oc_op *op);

/* "aten.add" for both "aten.add" and "aten.add.Tensor". */
char *oc_packet_name(const char *op);

/* A parameter that says where or with what generator to run, which no rule need govern. */
bool oc_parameter_is_placement(const oc_parameter *parameter);
