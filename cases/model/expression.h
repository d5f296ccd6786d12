/* Evaluates the sympy expressions in PyTorch's guards and symbolic sizes, with Python's integer
 * semantics. A tree is an integer, a float, the name of a symbol, or an array that holds a class
 * name such as "FloorDiv" and then the arguments. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name;
    int64_t value;
} oc_binding;

typedef enum {
    OC_EVALUATED,
    OC_UNBOUND_SYMBOL,
    OC_UNKNOWN_EXPRESSION,
    OC_OUT_OF_RANGE, /* overflow, a zero divisor, or a result that is no integer */
} oc_expression_status;

/* `bindings` holds oc_binding values. Truth values come out as 0 and 1. */
oc_expression_status oc_expression_evaluate(const json_t *tree, const GArray *bindings,
                                            int64_t *result);

/* Appends every integer in the tree to an array of int64_t. */
void oc_expression_list_constants(const json_t *tree, GArray *constants);
bool oc_expression_is(const json_t *tree, const char *class_name);
