/* How a short script spells the ways of running a case that doubt eager. */
#pragma once

#include "reports/repro/public.h"

/* An expression in `x` that gives a tensor another layout or dtype; NULL for other respellings. */
const char *oc_way_change(const char *respelling);
/* Whether that applies to the input at a place, or for OC_WHOLE to the incoming gradient. */
bool oc_way_changes(const char *respelling, const oc_public_case *of, int place);

/* An expression in x0, x1... that calls `f` in another way; or NULL. */
char *oc_way_wrap(const oc_demo *demo, const oc_public_case *of);

/* Statements that set PyTorch up for the first way and for the second; or NULL. */
const char *oc_way_switch(const oc_demo *demo, oc_ways way);

/* Expressions in `t` for the derivative of `g`, or for the function that is differentiated last. */
const char *oc_way_derivative(const char *respelling, bool is_inner);

/* Keyword arguments, each after a comma: of torch.compile, and of torch.export.export. */
char *oc_way_backend(const oc_demo *demo);
char *oc_way_dynamic_shapes(const oc_public_case *of);
