#include "oracles/findings/conformance.h"

const char *const oc_conformity_names[OC_CONFORMITY_COUNT] = {
    "fails",     "declared unsupported", "falls back",  "unsupported", "passes",
    "not tried", "line needed",          "line applied"};

bool oc_target_is_vendors(oc_target target)
{
    return oc_lane_has(target.lane, OC_LANE_FOREIGN) ||
           (!g_str_equal(target.device, "cpu") && !target.is_absent);
}

bool oc_target_has_table(oc_target target)
{
    return oc_lane_compiles(target.lane) ||
           (target.lane == OC_LANE_EAGER && oc_target_is_vendors(target));
}

static GArray *list_dtypes(const oc_case *c)
{
    GArray *dtypes = g_array_new(false, false, sizeof(oc_dtype));
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR),
                         constants = oc_case_collect(c, OC_VALUE_CONSTANT);
    for (guint i = 0; i < tensors->len; i++)
        g_array_append_val(dtypes, ((const oc_value *)tensors->pdata[i])->tensor->dtype);
    for (guint i = 0; i < constants->len; i++) {
        oc_dtype dtype;
        if (oc_dtype_from_torch_name(((const oc_value *)constants->pdata[i])->text, &dtype))
            g_array_append_val(dtypes, dtype);
    }
    return dtypes;
}

unsigned oc_case_dtypes(const oc_case *c)
{
    g_autoptr(GArray) dtypes = list_dtypes(c);
    unsigned bits = 0;
    for (guint i = 0; i < dtypes->len; i++)
        bits |= 1U << g_array_index(dtypes, oc_dtype, i);
    return bits;
}

oc_dtype oc_case_column(const oc_catalog *catalog, const oc_case *c)
{
    g_autoptr(GArray) dtypes = list_dtypes(c);
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    const oc_op *op =
        calls->len ? oc_catalog_find(catalog, ((const oc_value *)calls->pdata[0])->text) : NULL;
    guint first = op && oc_op_find_parameter(op, "condition") == 0 && dtypes->len > 1;
    return dtypes->len ? g_array_index(dtypes, oc_dtype, first) : OC_F32;
}

bool oc_case_fills_one_cell(const oc_catalog *catalog, const oc_case *c)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    unsigned usual = 1U << oc_case_column(catalog, c) | 1U << OC_BOOL | 1U << OC_I64;
    return calls->len == 1 && !(oc_case_dtypes(c) & ~usual);
}
