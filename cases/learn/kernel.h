/* The real operator, as far as learning needs it. The harness implements this over a worker. */
#pragma once

#include "cases/model/case.h"

typedef enum { OC_REFUSES, OC_TAKES, OC_DIES } oc_reaction;

typedef struct {
    oc_reaction reaction;
    uint64_t result_sizes; /* a hash */
} oc_answer;

typedef struct oc_kernel oc_kernel;
struct oc_kernel {
    oc_answer (*call)(oc_kernel *kernel, const oc_case *c);
};
