#include "cases/model/call.h"

#include "cases/base/spelling.h"

#include <string.h>

static bool is_number(const oc_value *value)
{
    return value->kind == OC_VALUE_BOOL || value->kind == OC_VALUE_INT ||
           value->kind == OC_VALUE_FLOAT || value->kind == OC_VALUE_COMPLEX;
}

static bool is_computed(const oc_value *value)
{
    return value->kind == OC_VALUE_CALL || value->kind == OC_VALUE_NAME ||
           value->kind == OC_VALUE_ITEM;
}

/* As lenient as torch.ops, which reads numbers as tensors and 0-dim tensors as numbers,
 * though never as a Scalar. */
static bool item_fits(oc_type type, const oc_value *value)
{
    if (is_computed(value))
        return true;
    switch (type) {
    case OC_TYPE_INT:
        return value->kind == OC_VALUE_INT || value->kind == OC_VALUE_BOOL ||
               value->kind == OC_VALUE_TENSOR;
    case OC_TYPE_TENSOR:
        return is_number(value) || value->kind == OC_VALUE_TENSOR || value->kind == OC_VALUE_NONE;
    case OC_TYPE_FLOAT:
    case OC_TYPE_BOOL:
        return is_number(value) || value->kind == OC_VALUE_TENSOR;
    case OC_TYPE_SCALAR:
        return is_number(value);
    case OC_TYPE_STRING:
    case OC_TYPE_DEVICE:
        return value->kind == OC_VALUE_STRING;
    case OC_TYPE_DTYPE:
    case OC_TYPE_LAYOUT:
    case OC_TYPE_MEMORY_FORMAT:
        return value->kind == OC_VALUE_CONSTANT || value->kind == OC_VALUE_INT;
    case OC_TYPE_OTHER:
        break;
    }
    return true;
}

static bool fits(const oc_parameter *parameter, const oc_value *value)
{
    if (is_computed(value) || (value->kind == OC_VALUE_NONE && parameter->is_optional))
        return true;
    if (!parameter->is_list)
        return item_fits(parameter->type, value);
    if (value->kind != OC_VALUE_LIST)
        return parameter->length > 0 && item_fits(parameter->type, value);
    for (int i = 0; i < value->count; i++)
        if (!item_fits(parameter->type, value->items[i]))
            return false;
    return true;
}

static bool refuse(GError **error, const oc_op *op, const char *problem, const char *name)
{
    return oc_fail(error, OC_ERROR_INPUT, "%s '%s' in a call of %s", problem, name, op->schema);
}

bool oc_call_bind(const oc_op *op, const oc_value *call, oc_value **bound, GError **error)
{
    g_autofree oc_value **unwanted = bound ? NULL : g_new(oc_value *, op->parameter_count);
    bound = bound ? bound : unwanted;
    for (int p = 0; p < op->parameter_count; p++)
        bound[p] = NULL;
    for (int i = 0; i < call->count; i++) {
        oc_value *argument = call->items[i];
        int p = argument->keyword ? oc_op_find_parameter(op, argument->keyword) : i;
        if (p < 0)
            return refuse(error, op, "unknown argument", argument->keyword);
        if (p >= op->parameter_count || (!argument->keyword && op->parameters[p].is_keyword_only))
            return oc_fail(error, OC_ERROR_INPUT, "too many positional arguments in a call of %s",
                           op->schema);
        if (bound[p])
            return refuse(error, op, "repeated argument", op->parameters[p].name);
        if (!fits(&op->parameters[p], argument))
            return refuse(error, op, "wrong type for argument", op->parameters[p].name);
        bound[p] = argument;
    }
    for (int p = 0; p < op->parameter_count; p++)
        if (!bound[p] && !op->parameters[p].default_value)
            return refuse(error, op, "missing argument", op->parameters[p].name);
    return true;
}

const oc_value *oc_case_find_misfit(const oc_catalog *catalog, const oc_case *c, GError **error)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    for (guint i = 0; i < calls->len; i++) {
        const oc_value *call = calls->pdata[i];
        const oc_op *op = oc_catalog_find(catalog, call->text);
        if (!op)
            oc_fail(error, OC_ERROR_UNSUPPORTED, "no operator %s", call->text);
        if (!op || !oc_call_bind(op, call, NULL, error))
            return call;
    }
    return NULL;
}

char *oc_call_suggest(const oc_catalog *catalog, const oc_value *call)
{
    g_autoptr(GPtrArray) overloads = oc_catalog_overloads(catalog, call->text);
    for (guint i = overloads->len; i-- > 0;)
        if (!oc_call_bind(oc_catalog_find(catalog, overloads->pdata[i]), call, NULL, NULL))
            g_ptr_array_remove_index(overloads, i);
    return oc_spelling_suggest(call->text, overloads, G_MAXINT);
}

oc_value *oc_call_build(oc_arena *arena, const oc_op *op, oc_value *const *bound)
{
    oc_value *call = oc_value_call(arena, op->name, op->parameter_count);
    call->count = 0;
    for (int p = 0; p < op->parameter_count; p++) {
        if (!bound[p])
            continue;
        const oc_parameter *parameter = &op->parameters[p];
        bool by_keyword = parameter->is_keyword_only || call->count < p;
        oc_value *argument = oc_value_copy(arena, bound[p]);
        argument->keyword = by_keyword ? oc_arena_text(arena, parameter->name) : NULL;
        call->items[call->count++] = argument;
    }
    return call;
}

const char *oc_case_op(const oc_case *c)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    return ((const oc_value *)calls->pdata[calls->len - 1])->text;
}
