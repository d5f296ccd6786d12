#include "oracles/judges/values/witness.h"

#include "oracles/judges/values/stand_in.h"

enum { MOST_ELEMENTS = 1024 };

typedef struct {
    oc_witness witness;
    oc_trial *trial;
    oc_request eager;
} eager_witness;

static oc_value *result_of(oc_witness *witness, int call, int item, oc_arena *arena)
{
    eager_witness *own = (eager_witness *)witness;
    own->eager.calls = call + 1;
    oc_value *seen =
        oc_result_stand_in(arena, oc_trial_observe(own->trial, &own->eager), item, MOST_ELEMENTS);
    return seen && seen->tensor->data ? seen : NULL;
}

const oc_ruling *oc_trial_ruling_on_values(oc_trial *trial, const oc_request *claim)
{
    const oc_ruling *plain = oc_trial_ruling(trial, claim);
    if (trial->calls->len < 2 || oc_ruling_refuses(plain) ||
        !(plain->has_loose_result || plain->has_loose_step))
        return plain;
    eager_witness eager = {{result_of}, trial, oc_eager_request(claim)};
    eager.eager.c = trial->c;
    oc_ruling *ruling = oc_rule_on_witnessed(trial->plan->rules, trial->c, claim->calls,
                                             oc_device_type(claim->target.device), &eager.witness);
    g_ptr_array_add(trial->other_rulings, ruling);
    return ruling->validity == OC_VALID || ruling->validity == OC_UNDECIDED ? ruling : plain;
}
