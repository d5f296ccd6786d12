#include "oracles/judges/dynamic/trace.h"

#include "cases/model/resize.h"

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

GArray *oc_trace_constraints(const oc_observation *traced)
{
    GArray *constraints = g_array_new(false, false, sizeof(oc_constraint));
    const json_t *listed = oc_observation_fact(traced, "constraints");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const json_t *item = json_array_get(listed, i);
        oc_constraint constraint = {text_of(item, "kind"), json_object_get(item, "tree"),
                                    text_of(item, "text"), text_of(item, "source")};
        if (constraint.kind && constraint.text)
            g_array_append_val(constraints, constraint);
    }
    return constraints;
}

bool oc_trace_has_symbol(const oc_observation *traced, const char *name)
{
    const json_t *names = oc_observation_fact(traced, "dynamic");
    for (size_t i = 0; i < json_array_size(names); i++)
        if (g_strcmp0(json_string_value(json_array_get(names, i)), name) == 0)
            return true;
    return false;
}

static bool is_container(const json_t *node)
{
    return oc_expression_is(node, "tuple") || oc_expression_is(node, "list");
}

static void list_leaves(json_t *node, GPtrArray *leaves)
{
    if (!is_container(node))
        g_ptr_array_add(leaves, node);
    for (size_t i = 1; is_container(node) && i < json_array_size(node); i++)
        list_leaves(json_array_get(node, i), leaves);
}

static void bind_fresh_sizes(const json_t *tensor, const oc_layout *real, GArray *bindings)
{
    const json_t *sizes = json_array_get(tensor, OC_TENSOR_SIZE);
    for (int d = 0; json_array_size(sizes) == (size_t)real->rank && d < real->rank; d++) {
        const json_t *tree = json_object_get(json_array_get(sizes, (size_t)d), "tree");
        int64_t known;
        if (json_is_string(tree) &&
            oc_expression_evaluate(tree, bindings, &known) == OC_UNBOUND_SYMBOL)
            g_array_append_vals(
                bindings, &(oc_binding){g_intern_string(json_string_value(tree)), real->size[d]},
                1);
    }
}

/* What depends on data in a way that no size reveals is taken to be `fallback`. */
static bool substitute(json_t *array, size_t index, const GArray *bindings, int64_t fallback)
{
    const json_t *tree = json_object_get(json_array_get(array, index), "tree");
    int64_t value;
    oc_expression_status status =
        tree ? oc_expression_evaluate(tree, bindings, &value) : OC_EVALUATED;
    if (tree)
        json_array_set_new(array, index, json_integer(status == OC_EVALUATED ? value : fallback));
    return status == OC_EVALUATED || status == OC_UNBOUND_SYMBOL;
}

static bool substitute_tensor(json_t *tensor, const oc_layout *real, const GArray *bindings)
{
    json_t *sizes = json_array_get(tensor, OC_TENSOR_SIZE),
           *strides = json_array_get(tensor, OC_TENSOR_STRIDE);
    bool is_known = substitute(tensor, OC_TENSOR_OFFSET, bindings, real->offset) &&
                    substitute(tensor, OC_TENSOR_STORAGE_BYTES, bindings, INT64_MAX);
    for (size_t d = 0; d < json_array_size(sizes); d++) {
        bool has_dim = d < (size_t)real->rank;
        is_known &= substitute(sizes, d, bindings, has_dim ? real->size[d] : 0) &&
                    substitute(strides, d, bindings, has_dim && real->stride ? real->stride[d] : 0);
    }
    return is_known;
}

oc_observation *oc_trace_outputs_at(const oc_observation *traced, GArray *bindings,
                                    const oc_observation *real)
{
    json_t *result = json_deep_copy(oc_observation_fact(traced, "traced"));
    json_auto_t *reply = json_pack("{so?}", "returned", result);
    g_autoptr(GPtrArray) leaves = g_ptr_array_new();
    list_leaves(result, leaves);
    for (int i = 0; i < MIN((int)leaves->len, real->output_count); i++)
        bind_fresh_sizes(leaves->pdata[i], &real->outputs[i].layout, bindings);
    for (int i = 0; i < (int)leaves->len; i++)
        if (!substitute_tensor(leaves->pdata[i],
                               i < real->output_count ? &real->outputs[i].layout : &(oc_layout){0},
                               bindings))
            return NULL;
    return oc_observation_parse(reply, NULL);
}

static void print_leaf(GString *text, const json_t *leaf)
{
    const char *name = json_string_value(
        json_array_get(leaf, oc_expression_is(leaf, "tensor") ? OC_TENSOR_DTYPE : 0));
    oc_dtype dtype;
    if (!name || !oc_expression_is(leaf, "tensor")) {
        g_string_append(text, name ? name : "?");
        return;
    }
    g_string_append_printf(text, "%s[",
                           oc_dtype_from_torch_name(name, &dtype) ? oc_dtype_describe(dtype)->name
                                                                  : name);
    const json_t *sizes = json_array_get(leaf, OC_TENSOR_SIZE);
    for (size_t d = 0; d < json_array_size(sizes); d++) {
        const json_t *size = json_array_get(sizes, d);
        g_string_append(text, d ? "," : "");
        if (text_of(size, "text"))
            g_string_append(text, text_of(size, "text"));
        else
            g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(size));
    }
    g_string_append_c(text, ']');
}

char *oc_trace_print(const oc_observation *traced)
{
    g_autoptr(GPtrArray) leaves = g_ptr_array_new();
    const json_t *result = oc_observation_fact(traced, "traced");
    g_autofree char *concrete = result ? NULL : oc_observation_print(traced);
    GString *text = g_string_new(concrete);
    if (result)
        list_leaves((json_t *)result, leaves);
    for (guint i = 0; i < leaves->len; i++) {
        g_string_append(text, i ? ", " : "");
        print_leaf(text, leaves->pdata[i]);
    }
    g_autoptr(GArray) constraints = oc_trace_constraints(traced);
    const char *separator = " if ";
    for (guint i = 0; traced->outcome == OC_RETURNED && i < constraints->len; i++) {
        const oc_constraint *constraint = &g_array_index(constraints, oc_constraint, i);
        if (g_str_equal(constraint->kind, "guard") || g_str_equal(constraint->kind, "assertion")) {
            g_string_append_printf(text, "%s%s", separator, constraint->text);
            separator = " and ";
        }
    }
    return g_string_free(text, false);
}

bool oc_trace_lays_out_freely(const oc_lane *lane, const oc_case *c)
{
    if (lane->symbol != 'u' || !oc_case_has_symbols(c, 'u'))
        return false;
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++) {
        const oc_layout *layout = &((const oc_value *)tensors->pdata[i])->tensor->layout;
        if (!oc_layout_has_default_strides(layout) || layout->offset)
            return true;
    }
    return false;
}
