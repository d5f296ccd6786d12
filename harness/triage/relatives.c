#include "harness/triage/relatives.h"

#include "cases/model/call.h"
#include "cases/notation/notation.h"
#include "harness/triage/oddity.h"
#include "oracles/lanes/respelling.h"

#include <string.h>

enum { LONGEST_ORIGINAL = 400 };

static oc_tensor *input_at(const oc_case *c, guint position)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    return position < tensors->len ? ((oc_value *)tensors->pdata[position])->tensor : NULL;
}

static oc_value *like_result(oc_arena *arena, const oc_observation *real, int index)
{
    oc_dtype dtype;
    const oc_output *result = index < real->output_count ? &real->outputs[index] : NULL;
    return result && result->dtype && oc_dtype_from_name(result->dtype, &dtype)
               ? oc_value_tensor(arena, dtype, result->layout.rank, result->layout.size)
               : NULL;
}

/* Dynamo leaves a call to eager if it has to resize an out= tensor. */
static oc_case *with_sized_outs(const oc_catalog *catalog, const oc_case *c,
                                const oc_observation *real)
{
    if (c->returns)
        return NULL;
    g_autoptr(oc_case) sized = oc_case_copy(c);
    const oc_value *call = sized->statements[sized->count - 1].value;
    const oc_op *op = call->kind == OC_VALUE_CALL ? oc_catalog_find(catalog, call->text) : NULL;
    oc_value **bound = op ? oc_arena_array(sized->arena, oc_value *, op->parameter_count) : NULL;
    if (!op || !oc_call_bind(op, call, bound, NULL))
        return NULL;
    bool has_changed = false;
    for (int p = 0, outs = 0; p < op->parameter_count; p++) {
        const oc_value *fitting = oc_parameter_is_out(&op->parameters[p])
                                      ? like_result(sized->arena, real, outs++)
                                      : NULL;
        if (!fitting || !bound[p]->tensor || !oc_layout_is_empty(&bound[p]->tensor->layout))
            continue;
        bound[p]->tensor = fitting->tensor;
        has_changed = true;
    }
    return has_changed ? g_steal_pointer(&sized) : NULL;
}

static oc_case *with_ordinary_values(const oc_case *c)
{
    oc_case *plain = oc_case_copy(c);
    oc_tensor *input;
    for (guint i = 0; (input = input_at(plain, i)); i++)
        if (oc_tensor_extremity(input) != OC_ORDINARY)
            oc_tensor_clear_values(input);
    return plain;
}

static bool is_more_ordinary(const oc_case *c, const oc_case *other)
{
    return oc_case_extremity(c) < oc_case_extremity(other) ||
           (oc_case_extremity(c) == oc_case_extremity(other) && oc_case_has_empty_input(other) &&
            !oc_case_has_empty_input(c));
}

/* Memory that a kernel should not read often holds zeros, which would then be the right answer. */
static oc_case *without_zero_fills(const oc_case *c)
{
    g_autoptr(oc_case) other = oc_case_copy(c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(other, OC_VALUE_TENSOR);
    bool has_changed = false;
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        if (oc_dtype_describe(tensor->dtype)->class != OC_CLASS_FLOAT || !tensor->fill ||
            tensor->fill->kind != OC_VALUE_INT || tensor->fill->integer != 0)
            continue;
        tensor->fill = oc_value_int(other->arena, 3);
        has_changed = true;
    }
    return has_changed ? g_steal_pointer(&other) : NULL;
}

GPtrArray *oc_relatives_list(const oc_catalog *catalog, const oc_finding *finding, const oc_case *c,
                             const oc_observation *real)
{
    GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)oc_case_free);
    /* A witness and a respelling speak of the finding's own case. */
    bool is_free = !finding->witness && !finding->claim.respelling;
    g_autoptr(oc_case) original =
        is_free && finding->original && strlen(finding->original) <= LONGEST_ORIGINAL
            ? oc_case_parse(finding->original, NULL)
            : NULL;
    if (original && original->count == c->count && is_more_ordinary(original, c))
        g_ptr_array_add(cases, g_steal_pointer(&original));
    if (!finding->witness && !finding->original && oc_case_extremity(c) != OC_ORDINARY)
        g_ptr_array_add(cases, with_ordinary_values(c));
    /* With a tensor of the right size, out= has no strides to get wrong. */
    oc_case *sized =
        is_free && finding->kind != OC_KIND_STRIDE ? with_sized_outs(catalog, c, real) : NULL;
    if (sized)
        g_ptr_array_add(cases, sized);
    oc_case *filled = oc_respelling_family(finding->claim.respelling) == OC_FAMILY_LAYOUT
                          ? without_zero_fills(c)
                          : NULL;
    if (filled)
        g_ptr_array_add(cases, filled);
    g_ptr_array_add(cases, oc_case_copy(c));
    return cases;
}

oc_case *oc_relative_form(const oc_catalog *catalog, const oc_case *c, const char *respelling,
                          const oc_observation *real)
{
    if (c->count == 0)
        return NULL;
    json_auto_t *items = json_loads(respelling, 0, NULL);
    const char *name = json_string_value(json_array_get(items, 1));
    const oc_op *op = oc_catalog_find(catalog, oc_case_op(c)),
                *form = name ? oc_catalog_find(catalog, name) : NULL;
    g_autoptr(oc_case) other = oc_case_copy(c);
    oc_value **call = &other->statements[other->count - 1].value;
    oc_value **bound = op && form ? oc_arena_array(other->arena, oc_value *,
                                                   op->parameter_count + form->parameter_count)
                                  : NULL;
    if (!bound || (*call)->kind != OC_VALUE_CALL || !oc_call_bind(op, *call, bound, NULL))
        return NULL;
    for (int p = 0, outs = 0; p < form->parameter_count; p++) {
        if (!oc_parameter_is_out(&form->parameters[p]))
            continue;
        if (!(bound[p] = like_result(other->arena, real, outs++)))
            return NULL;
        bound[p]->tensor->fill = oc_value_int(other->arena, 1);
    }
    *call = oc_call_build(other->arena, form, bound);
    return oc_case_find_misfit(catalog, other, NULL) ? NULL : g_steal_pointer(&other);
}

oc_case *oc_relative_with_gradient(const oc_case *c, guint position)
{
    g_autoptr(oc_case) other = oc_case_copy(c);
    oc_tensor *input = input_at(other, position);
    if (!input || oc_dtype_describe(input->dtype)->class < OC_CLASS_FLOAT)
        return NULL;
    input->grad = true;
    return g_steal_pointer(&other);
}

oc_case *oc_relative_in_float64(const oc_case *c)
{
    oc_case *wide = oc_case_copy(c);
    oc_tensor *input;
    for (guint i = 0; (input = input_at(wide, i)); i++) {
        oc_dtype_class class = oc_dtype_describe(input->dtype)->class;
        if (class >= OC_CLASS_FLOAT)
            input->dtype = class == OC_CLASS_FLOAT ? OC_F64 : OC_C128;
    }
    return wide;
}
