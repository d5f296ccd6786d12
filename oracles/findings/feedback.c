#include "oracles/findings/feedback.h"

#include <string.h>

static const oc_value *definition_of(const oc_case *c, const char *name)
{
    for (int i = 0; i < c->count; i++)
        if (g_strcmp0(c->statements[i].name, name) == 0)
            return c->statements[i].value;
    return NULL;
}

/* The input that first operands lead back to; NULL if nothing else can name it. */
static const char *origin_of(const oc_case *c, const oc_value *value)
{
    const char *name = NULL;
    while (value && !value->tensor) {
        name = value->kind == OC_VALUE_NAME ? value->text : NULL;
        value = name ? definition_of(c, name) : value->count ? value->items[0] : NULL;
    }
    return value && value->tensor->base ? value->tensor->base : name;
}

static bool reads(const oc_case *c, const oc_value *value, const char *input)
{
    if (g_strcmp0(origin_of(c, value), input) == 0)
        return true;
    if (value->kind == OC_VALUE_NAME)
        value = definition_of(c, value->text);
    for (int i = 0; value && i < value->count; i++)
        if (reads(c, value->items[i], input))
            return true;
    return false;
}

bool oc_is_named_in_place(const char *op)
{
    /* aten.__iand__ writes, and aten.__and__ does not. */
    return strstr(op, "__.") ? strstr(op, ".__i") != NULL : strstr(op, "_.") != NULL;
}

const oc_value *oc_find_feedback(const oc_case *c)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    for (guint i = 0; i < calls->len; i++) {
        const oc_value *call = calls->pdata[i];
        const char *target = oc_is_named_in_place(call->text) ? origin_of(c, call) : NULL;
        for (int k = 1; target && k < call->count; k++)
            if (reads(c, call->items[k], target))
                return call;
    }
    return NULL;
}
