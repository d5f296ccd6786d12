/* Spells the pieces of a short script, with nothing but PyTorch's public API. */
#pragma once

#include "reports/repro/demo.h"

typedef struct {
    const oc_case *c;
    const json_t *calls;
    const char *device;
    GArray *used; /* as from oc_demo_list_inputs; the input at place N is called xN */
} oc_public_case;

const oc_tensor *oc_public_input(const oc_public_case *of, guint place);

/* Appends a statement for each call to `lines`, and returns the expression for the result. NULL
 * where the calls hold anything else than calls of PyTorch. */
char *oc_public_calls(const oc_public_case *of, GPtrArray *lines);

/* An expression that makes an input, without its `grad`. */
char *oc_public_tensor(const oc_public_case *of, guint place);
