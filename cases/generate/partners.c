#include "cases/generate/chain.h"

enum { FEW = 12 };

static bool takes_tensor_first(const oc_op *op)
{
    for (int p = 0; p < op->parameter_count; p++)
        if (op->parameters[p].is_written)
            return false;
    return op->parameter_count > 0 && op->return_count > 0 &&
           op->parameters[0].type == OC_TYPE_TENSOR && !op->parameters[0].is_list &&
           op->returns[0].type == OC_TYPE_TENSOR;
}

static bool is_of_kind(const oc_op_rule *fitted, oc_partner_kind kind)
{
    const oc_op *op = fitted->op;
    if (!takes_tensor_first(op) || oc_op_has_tag(op, "nondeterministic_seeded"))
        return false;
    /* An operator that takes strides would read what lies outside an intermediate. */
    if (kind == OC_PARTNER_VIEW)
        return op->parameters[0].aliases && oc_op_find_parameter(op, "stride") < 0;
    g_autofree char *family = oc_rule_family(fitted->rule);
    return kind == OC_PARTNER_POINTWISE ? oc_op_has_tag(op, "pointwise")
                                        : g_str_has_prefix(family, "reductions");
}

static GPtrArray *list_of_kind(const GPtrArray *ops, const oc_rulebook *rules, oc_partner_kind kind,
                               bool needs_core)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < ops->len; i++) {
        const oc_op *op = ops->pdata[i];
        const oc_op_rule *fitted = oc_rulebook_find(rules, op->name);
        if (fitted && (!needs_core || oc_op_has_tag(op, "core")) && is_of_kind(fitted, kind))
            g_ptr_array_add(found, (oc_op_rule *)fitted);
    }
    return found;
}

oc_partners *oc_partners_new(const oc_catalog *catalog, const oc_rulebook *rules,
                             const GPtrArray *selected)
{
    oc_partners *partners = g_new(oc_partners, 1);
    for (oc_partner_kind kind = 0; kind < OC_PARTNER_KINDS; kind++) {
        GPtrArray *pool = partners->of_kind[kind] =
            list_of_kind(oc_catalog_ops(catalog), rules, kind, true);
        g_autoptr(GPtrArray) named =
            selected && selected->len <= FEW ? list_of_kind(selected, rules, kind, false) : NULL;
        for (guint i = 0, count = MAX(pool->len, 1); named && named->len > 0 && i < count; i++)
            g_ptr_array_add(pool, named->pdata[i % named->len]);
    }
    return partners;
}

void oc_partners_free(oc_partners *partners)
{
    for (int kind = 0; partners && kind < OC_PARTNER_KINDS; kind++)
        g_ptr_array_unref(partners->of_kind[kind]);
    g_free(partners);
}
