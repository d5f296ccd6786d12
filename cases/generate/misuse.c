#include "cases/generate/misuse.h"

#include "cases/generate/mutate.h"
#include "cases/model/call.h"

#include <math.h>

static oc_tensor *tensor_at(const GPtrArray *tensors, int index)
{
    return ((oc_value *)tensors->pdata[index])->tensor;
}

static void retype(oc_tensor *tensor, oc_dtype dtype)
{
    *tensor = (oc_tensor){dtype, tensor->layout, tensor->symbol, .seed = tensor->seed,
                          .stays_on_cpu = tensor->stays_on_cpu};
}

/* Those that agreed with the first tensor still do, so that only the dtype itself is wrong. */
static void retype_operands(const GPtrArray *tensors, oc_dtype dtype)
{
    for (int i = (int)tensors->len - 1; i >= 0; i--)
        if (tensor_at(tensors, i)->dtype == tensor_at(tensors, 0)->dtype)
            retype(tensor_at(tensors, i), dtype);
}

/* False where the operator takes no scalar. */
static bool overflow_scalar(oc_case *c, const oc_op *op, const GPtrArray *tensors, oc_rng *rng)
{
    static const struct {
        oc_dtype dtype;
        int64_t beyond;
    } ranges[] = {{OC_I8, 1000},   {OC_I8, -1000},      {OC_U8, 1000},
                  {OC_I16, 40000}, {OC_I32, 1LL << 40}, {OC_F16, 100000}};
    oc_value **call = &c->statements[0].value;
    g_autofree oc_value **bound = g_new(oc_value *, op->parameter_count);
    int chosen = -1;
    for (int p = 0, seen = 0; p < op->parameter_count; p++)
        if (op->parameters[p].type == OC_TYPE_SCALAR && !op->parameters[p].is_list &&
            oc_rng_below(rng, ++seen) == 0)
            chosen = p;
    if (chosen < 0 || !oc_call_bind(op, *call, bound, NULL))
        return false;
    int range = oc_rng_below(rng, (int)G_N_ELEMENTS(ranges));
    retype_operands(tensors, ranges[range].dtype);
    bound[chosen] = oc_value_int(c->arena, ranges[range].beyond);
    *call = oc_call_build(c->arena, op, bound);
    return true;
}

/* Operators ask for probabilities, indices in range, divisors other than zero and the like. A
 * tensor whose values the rule has chosen is the likeliest to have such a domain. */
static void leave_domain(oc_case *c, const GPtrArray *tensors, oc_rng *rng)
{
    static const double reals[] = {-1.5, 1.5, 1.5, 0, NAN, INFINITY};
    static const int64_t integers[] = {0, 100, -1, -100};
    oc_tensor *tensor = tensor_at(tensors, oc_rng_below(rng, (int)tensors->len));
    for (int again = 0; again < 3 && !tensor->fill && !tensor->data; again++)
        tensor = tensor_at(tensors, oc_rng_below(rng, (int)tensors->len));
    const oc_dtype_info *dtype = oc_dtype_describe(tensor->dtype);
    tensor->data = NULL;
    tensor->seed = OC_SEED_BY_POSITION;
    if (dtype->class == OC_CLASS_BOOL)
        tensor->fill = oc_value_bool(c->arena, oc_rng_percent(rng, 50));
    else if (dtype->class == OC_CLASS_INT)
        tensor->fill =
            oc_value_int(c->arena, integers[oc_rng_below(rng, dtype->is_signed ? 4 : 2)]);
    else
        tensor->fill = oc_value_float(c->arena, oc_rng_pick(rng, reals));
}

void oc_misuse(oc_case *c, const oc_op *op, oc_rng *rng)
{
    static const oc_dtype dtypes[] = {OC_BOOL, OC_BOOL, OC_BOOL, OC_I64, OC_U8, OC_F32, OC_C64};
    enum { SCALAR, OPERANDS, ONE_OPERAND, VALUES, ARGUMENT };
    static const int mistakes[] = {SCALAR, SCALAR, OPERANDS, OPERANDS, ONE_OPERAND,
                                   VALUES, VALUES, ARGUMENT, ARGUMENT};
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    int mistake = oc_rng_pick(rng, mistakes);
    if (mistake == SCALAR && overflow_scalar(c, op, tensors, rng))
        return;
    if (mistake == ARGUMENT || tensors->len == 0)
        oc_mutate_argument(c, rng);
    else if (mistake == OPERANDS)
        retype_operands(tensors, oc_rng_pick(rng, dtypes));
    else if (mistake == ONE_OPERAND)
        retype(tensor_at(tensors, oc_rng_below(rng, (int)tensors->len)), oc_rng_pick(rng, dtypes));
    else
        leave_domain(c, tensors, rng);
}
