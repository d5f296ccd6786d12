/* What symbolic tracing recorded: constraints, and outputs whose sizes are expressions. */
#pragma once

#include "cases/model/case.h"
#include "cases/model/expression.h"
#include "oracles/lanes/target.h"
#include "oracles/protocol/observation.h"

#define OC_UNKNOWN_EXPRESSION_REASON "an expression that cannot be evaluated"

typedef struct {
    const char *kind; /* "guard", "assertion", "replacement" or "range" */
    const json_t *tree;
    const char *text;
    const char *source; /* optional */
} oc_constraint;

/* oc_constraint values, which borrow from the observation. */
GArray *oc_trace_constraints(const oc_observation *traced);
/* Whether PyTorch was given this symbol of the case as a symbol. */
bool oc_trace_has_symbol(const oc_observation *traced, const char *name);

/* The traced outputs at these values of the symbols. A size that tracing made up for data-dependent
 * output takes its value from `real`, and is appended to `bindings`. NULL for an expression that
 * cannot be evaluated. */
oc_observation *oc_trace_outputs_at(const oc_observation *traced, GArray *bindings,
                                    const oc_observation *real);

/* One line: the outputs and the guards. */
char *oc_trace_print(const oc_observation *traced);

/* Unable to ask about an unbacked size, PyTorch by design takes the general path, which may lay out
 * the result of a strided input in another way than eager does. */
bool oc_trace_lays_out_freely(const oc_lane *lane, const oc_case *c);
