#include "oracles/judges/backends/transfer.h"

#include "cases/model/call.h"
#include "oracles/judges/values/closeness.h"

static oc_case *copying(const oc_value *tensor, guint position)
{
    oc_case *c = oc_case_new();
    oc_value *call = oc_value_call(c->arena, OC_COPYING_OP, 1);
    call->items[0] = oc_value_copy(c->arena, tensor);
    call->items[0]->keyword = NULL;
    oc_tensor *own = call->items[0]->tensor;
    own->base = NULL;
    own->grad = false;
    if (own->seed == OC_SEED_BY_POSITION && !own->fill && !own->data && position > 0)
        own->seed = position;
    oc_case_append(c, NULL, call);
    return c;
}

static bool is_spoilt(oc_trial *trial, const oc_request *claim, const oc_case *c)
{
    oc_request there = {c, claim->target, .is_held_against_cpu = true};
    oc_request here = oc_eager_request(&there);
    const oc_observation *real = oc_trial_observe(trial, &here),
                         *copied = oc_trial_observe(trial, &there);
    if (real->before.count == 0 || copied->before.count == 0)
        return false;
    g_autoptr(oc_elements) a = oc_elements_read(real->before.items),
                           b = oc_elements_read(copied->before.items);
    return a && b && !oc_elements_identical(a, b);
}

oc_case *oc_transfer_find_fault(oc_trial *trial, const oc_request *claim)
{
    if (trial->calls->len == 1 && g_str_equal(oc_case_op(claim->c), OC_COPYING_OP))
        return NULL;
    g_autoptr(oc_case) scratch = oc_case_new();
    g_autoptr(GPtrArray) tensors = oc_case_collect(claim->c, OC_VALUE_TENSOR);
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = oc_trial_observe(trial, &eager);
    unsigned seen = 0;
    for (int i = 0; i < real->output_count; i++) {
        oc_dtype dtype;
        if (!real->outputs[i].dtype || !oc_dtype_from_name(real->outputs[i].dtype, &dtype) ||
            seen & 1U << dtype)
            continue;
        seen |= 1U << dtype;
        g_ptr_array_add(tensors, oc_value_tensor(scratch->arena, dtype, 1, (int64_t[]){4}));
    }
    for (guint i = 0; i < tensors->len; i++) {
        g_autoptr(oc_case) c = copying(tensors->pdata[i], i);
        if (is_spoilt(trial, claim, c))
            return g_steal_pointer(&c);
    }
    return NULL;
}
