/* One run of one case in one lane, and the interface through which judges ask for runs. */
#pragma once

#include "cases/model/other_values.h"
#include "oracles/lanes/target.h"
#include "oracles/protocol/observation.h"

typedef struct {
    const oc_case *c;
    oc_target target;
    /* With the Python dispatcher; in the decomp lane, with Inductor's own decompositions. */
    bool is_alternate;
    int calls;  /* run only this many and return the last one's result; 0 runs the whole case */
    int steps;  /* the same for the steps of a lane that has several */
    int repeat; /* tells apart runs that are otherwise the same */
    bool has_other_luck;      /* another random seed, and uninitialised memory filled */
    bool names_answerer;      /* the reply says which Python function answered the last call */
    bool traces_origin;       /* and which of the operator's own made its result, or raised */
    bool has_other_poison;    /* in guarded memory, and nothing else changed */
    bool is_held_against_cpu; /* eager on a GPU, as a claim */
    bool seeks_fallbacks;     /* the reply says only what the device left to the CPU */
    bool may_raise;           /* it may well raise, which would cost a shared graph */
    const char
        *watched; /* if set, lists the kernels, and the tensors that this operator receives */
    const char *respelling;  /* in the lanes that doubt eager */
    const char *script;      /* for triage, which runs it in place of the case */
    const char *sought;      /* lines as JSON; the reply says only which of them the run reaches */
    const oc_case *replayed; /* if set, runs the graph traced from `c` on this case's inputs */
    oc_value_set later_values; /* if not 0, the same on the inputs of `c` with these values */
} oc_request;

/* Appends the JSON that the probe reads. Equal text means an equal request. */
void oc_request_encode(GString *out, const oc_request *request);

/* The harness implements this over a worker. Asking twice runs once, and an observation stays
 * valid until the verdict is in. */
typedef struct oc_observer oc_observer;
struct oc_observer {
    const oc_observation *(*observe)(oc_observer *observer, const oc_request *request);
};
