/* An expression tree, as JSON. */
#include "cases/model/expression.h"
#include "cases/tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const oc_binding values[] = {{"s0", 7}, {"s1", 0}, {"u0", INT64_MAX}, {"u1", -2}};
    json_auto_t *tree = json_loadb((const char *)data, size, JSON_DECODE_ANY, NULL);
    if (!tree)
        return 0;
    g_autoptr(GArray) constants = g_array_new(false, false, sizeof(int64_t));
    oc_expression_list_constants(tree, constants);

    g_autoptr(GArray) bindings = g_array_new(false, false, sizeof(oc_binding));
    int64_t unbound, bound;
    bool needs_no_symbol = oc_expression_evaluate(tree, bindings, &unbound) == OC_EVALUATED;
    g_array_append_vals(bindings, values, G_N_ELEMENTS(values));
    oc_expression_status status = oc_expression_evaluate(tree, bindings, &bound);
    g_assert_true(!needs_no_symbol || (status == OC_EVALUATED && bound == unbound));
    return 0;
}
