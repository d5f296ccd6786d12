#include "cases/generate/eager_recipes.h"

#include "cases/generate/edge_values.h"

/* A count in bfloat16 stops at 256, and one in float16 at 2,048. */
enum { BEYOND_BF16 = 701, BEYOND_F16 = 4099 };

static const oc_eager_recipe respelled[] = {
    {false, false, OC_FILL_DEFAULT},
    {true, true, OC_FILL_DEFAULT, OC_F32},
    {true, false, OC_FILL_POSITIVE, OC_BF16, BEYOND_BF16},
    {false, false, OC_FILL_EDGES, .may_be_trivial = true},
    {true, false, OC_FILL_WIDE},
    {true, true, OC_FILL_DEFAULT},
    {true, true, OC_FILL_SMOOTH},
    {true, false, OC_FILL_POSITIVE, OC_BF16, BEYOND_BF16},
    {false, true, OC_FILL_DEFAULT, .may_be_trivial = true},
    {true, false, OC_FILL_EDGES},
    {true, false, OC_FILL_POSITIVE, OC_F16, BEYOND_F16},
};

static const oc_eager_recipe derivatives[] = {
    {true, true, OC_FILL_DEFAULT, OC_F64},
    {true, true, OC_FILL_ZEROS, OC_F64},
    {true, true, OC_FILL_WIDE, OC_F64},
    {false, true, OC_FILL_DEFAULT, OC_F64, .may_be_trivial = true},
    {true, true, OC_FILL_SMOOTH, OC_F64},
};

oc_eager_recipe oc_eager_recipe_for(const oc_generator *generator, const oc_op *op, int64_t index)
{
    if (generator->flavour == OC_FLAVOUR_DERIVATIVES)
        return derivatives[index % (int64_t)G_N_ELEMENTS(derivatives)];
    oc_eager_recipe recipe = respelled[index % (int64_t)G_N_ELEMENTS(respelled)];
    recipe.has_gradients &= !oc_op_writes(op);
    /* Such an operator adds nothing up, but its vector code has its own ways with large numbers. */
    if (recipe.long_size && oc_op_has_tag(op, "pointwise"))
        return (oc_eager_recipe){true, false, OC_FILL_WIDEST, index % 3 ? OC_F32 : OC_BOOL};
    return recipe;
}

oc_case *oc_eager_recipe_retype(const oc_eager_recipe *recipe, const oc_case *c)
{
    if (recipe->floats == OC_BOOL)
        return NULL;
    oc_case *other = oc_case_copy(c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(other, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        oc_dtype_class class = oc_dtype_describe(tensor->dtype)->class;
        if (class == OC_CLASS_FLOAT)
            tensor->dtype = recipe->floats;
        else if (class == OC_CLASS_COMPLEX && recipe->floats == OC_F64)
            tensor->dtype = OC_C128;
    }
    g_autoptr(GPtrArray) constants = oc_case_collect(other, OC_VALUE_CONSTANT);
    for (guint i = 0; i < constants->len && recipe->floats == OC_F64; i++) {
        oc_value *constant = constants->pdata[i];
        oc_dtype dtype;
        if (oc_dtype_from_torch_name(constant->text, &dtype) &&
            oc_dtype_describe(dtype)->class == OC_CLASS_FLOAT)
            constant->text = oc_dtype_describe(OC_F64)->torch_name;
    }
    return other;
}

oc_case *oc_eager_recipe_refill(const oc_eager_recipe *recipe, const oc_case *c, oc_rng *rng)
{
    oc_case *other = recipe->fill == OC_FILL_DEFAULT ? NULL : oc_case_copy(c);
    if (recipe->fill == OC_FILL_EDGES)
        oc_add_edge_values(other, rng);
    else if (recipe->fill == OC_FILL_SMOOTH)
        oc_add_smooth_values(other, rng);
    else if (recipe->fill == OC_FILL_ZEROS)
        oc_add_some_zeros(other, rng);
    else if (recipe->fill == OC_FILL_POSITIVE)
        oc_add_positive_fills(other, rng);
    else if (other)
        oc_add_wide_range(other, rng, recipe->fill == OC_FILL_WIDEST);
    return other;
}

void oc_eager_recipe_ask_for_gradients(const oc_eager_recipe *recipe, const oc_op *op, oc_case *c,
                                       oc_rng *rng)
{
    for (int p = 0; p < op->parameter_count; p++)
        if (op->parameters[p].is_written && (p > 0 || op->parameters[p].is_list))
            return;
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    /* One input without a derivative, such as a weight of a loss, would hide those of the rest. */
    int share = oc_rng_percent(rng, 50) ? 100 : 40;
    bool is_first = true;
    for (guint i = 0; recipe->has_gradients && i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        if (oc_dtype_describe(tensor->dtype)->class < OC_CLASS_FLOAT || tensor->base)
            continue;
        tensor->grad = is_first || oc_rng_percent(rng, share);
        is_first = false;
    }
    oc_value *call = c->statements[c->count - 1].value;
    oc_value *self = call->kind == OC_VALUE_CALL && call->count ? call->items[0] : NULL;
    if (!oc_op_writes(op) || !self || !self->tensor || !self->tensor->grad)
        return;
    call->items[0] = oc_value_call(c->arena, "aten.clone.default", 1);
    call->items[0]->items[0] = self;
    call->items[0]->keyword = g_steal_pointer(&self->keyword);
}
