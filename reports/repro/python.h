/* Spells the pieces of a case in Python. Tensors are x0, x1... in written order, so that no name
 * from a case becomes code. */
#pragma once

#include "cases/model/case.h"

/* What a symbol is to the function that holds the calls. */
typedef enum {
    OC_SYMBOLS_CONSTANT,
    OC_SYMBOLS_OF_SIZES, /* read from a tensor's size, or else constant */
    OC_SYMBOLS_TRACED,   /* read from a tensor's size, or else a parameter after the tensors */
} oc_symbol_style;

typedef struct {
    const oc_case *c;
    oc_symbol_style symbols;
    const char *device;
} oc_spelling;

/* A string literal, all in printable ASCII. NULL counts as empty. */
char *oc_python_text(const char *text);
/* False for a name that would reach an attribute of torch.ops itself, or of a Python object. */
bool oc_python_is_operator(const char *op);
/* "aten.add.Tensor" or "torch.ops.mylib.scale.default". */
char *oc_python_operator(const char *op);

/* A function that makes the first `calls` calls, or with 0 the whole case. With `takes_operator`,
 * the caller may put another function in the place of the one call's operator. */
char *oc_python_function(oc_spelling how, const char *name, int calls, bool takes_operator);
/* The body of a function that returns the arguments: with their values, or without any. */
char *oc_python_inputs(oc_spelling how, bool is_blank);

/* The symbols that are no tensor's size, as oc_binding. */
GArray *oc_python_ints(const oc_case *c);
/* `s0, s1`; or those that are no tensor's size, as in `"s1"`. */
char *oc_python_symbol_names(const oc_case *c, bool of_ints);
/* {"s0": 5} */
char *oc_python_symbol_values(const oc_case *c);
/* The tensor and dim of each size that is a symbol: [(0, 1)]. */
char *oc_python_dynamic_dims(const oc_case *c);

/* A number, string, constant or None. */
void oc_python_literal(GString *out, const oc_value *value);
