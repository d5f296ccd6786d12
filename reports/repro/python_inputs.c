#include "reports/repro/python.h"

#include "cases/model/aliasing.h"
#include "cases/model/elements.h"
#include "cases/model/resize.h"

#include <inttypes.h>

enum { MOST_LISTED_ELEMENTS = 12 };

static const oc_tensor *tensor_at(const GPtrArray *tensors, guint i)
{
    return ((const oc_value *)tensors->pdata[i])->tensor;
}

static char *spell_size(const oc_tensor *tensor, int dim, bool is_symbolic)
{
    return is_symbolic && tensor->symbol[dim]
               ? g_strdup(oc_symbol_name(tensor->symbol[dim]))
               : g_strdup_printf("%" PRId64, tensor->layout.size[dim]);
}

/* Takes over the items. */
static char *spell_tuple(char **items)
{
    g_autofree char *listed = g_strjoinv(", ", items);
    char *tuple = g_strdup_printf("(%s%s)", listed, g_strv_length(items) == 1 ? "," : "");
    g_strfreev(items);
    return tuple;
}

static char *spell_sizes(const oc_tensor *tensor, bool is_symbolic)
{
    char **sizes = g_new0(char *, tensor->layout.rank + 1);
    for (int d = 0; d < tensor->layout.rank; d++)
        sizes[d] = spell_size(tensor, d, is_symbolic);
    return spell_tuple(sizes);
}

static char *spell_step(const oc_tensor *tensor, const oc_stride_step *step, const char *inner)
{
    g_autofree char *size = spell_size(tensor, (int)step->inner, true);
    GString *text = g_string_new(size);
    if (step->factor != 1)
        g_string_append_printf(text, " * %" PRId64, (int64_t)step->factor);
    if (step->padding)
        g_string_append_printf(g_string_prepend_c(text, '('), " + %" PRId64 ")",
                               (int64_t)step->padding);
    if (!g_str_equal(inner, "1"))
        g_string_append_printf(text, " * %s", inner);
    if (step->remainder)
        g_string_append_printf(g_string_prepend_c(text, '('), " + %" PRId64 ")",
                               (int64_t)step->remainder);
    return g_string_free(text, false);
}

static char *spell_strides(const oc_tensor *tensor, bool is_symbolic)
{
    char **strides = g_new0(char *, tensor->layout.rank + 1);
    for (int d = 0; d < tensor->layout.rank; d++)
        strides[d] = g_strdup_printf("%" PRId64, tensor->layout.stride[d]);
    oc_stride_step steps[OC_MAX_RANK];
    int count = is_symbolic ? oc_tensor_stride_recipe(tensor, steps) : 0;
    for (int i = 0; i < count; i++) {
        g_autofree char *constant = strides[steps[i].dim];
        strides[steps[i].dim] = spell_step(tensor, &steps[i], strides[steps[i].inner]);
    }
    return spell_tuple(strides);
}

static void write_elements(GString *out, const oc_tensor *tensor, int position, int dim,
                           int64_t *index)
{
    if (dim == tensor->layout.rank) {
        oc_value element = oc_tensor_element(tensor, position, (*index)++);
        oc_python_literal(out, &element);
        return;
    }
    g_string_append_c(out, '[');
    for (int64_t i = 0; i < tensor->layout.size[dim]; i++)
        write_elements(g_string_append(out, i ? ", " : ""), tensor, position, dim + 1, index);
    g_string_append_c(out, ']');
}

static void write_values(GString *out, const oc_tensor *tensor, int position)
{
    const oc_dtype_info *dtype = oc_dtype_describe(tensor->dtype);
    g_autofree char *sizes = spell_sizes(tensor, false);
    if (oc_layout_is_empty(&tensor->layout)) {
        g_string_append_printf(out, "torch.empty(%s", sizes);
    } else if (tensor->fill) {
        g_string_append_printf(out, "torch.full(%s, ", sizes);
        oc_python_literal(out, tensor->fill);
    } else if (tensor->data || oc_layout_numel(&tensor->layout) <= MOST_LISTED_ELEMENTS) {
        write_elements(g_string_append(out, "torch.tensor("), tensor, position, 0, &(int64_t){0});
    } else if (tensor->file) {
        g_autofree char *path = oc_python_text(tensor->file);
        g_string_append_printf(out, "file_values(%s, %s, torch.%s)", path, sizes,
                               dtype->torch_name);
        return;
    } else {
        g_string_append_printf(out, "default_values(%s, torch.%s, seed=%" PRId64 ").clone()", sizes,
                               dtype->torch_name,
                               tensor->seed == OC_SEED_BY_POSITION ? position : tensor->seed);
        return;
    }
    g_string_append_printf(out, ", dtype=torch.%s)", dtype->torch_name);
}

static void lay_out(GString *out, const oc_tensor *tensor)
{
    if (oc_layout_has_default_strides(&tensor->layout) && !tensor->layout.offset)
        return;
    g_autofree char *strides = spell_strides(tensor, false);
    g_string_append_printf(g_string_prepend(out, "strided("), ", %s", strides);
    if (tensor->layout.offset)
        g_string_append_printf(out, ", offset=%" PRId64, tensor->layout.offset);
    g_string_append_c(out, ')');
}

static void set_flags(GString *out, const oc_tensor *tensor)
{
    if (tensor->conj)
        g_string_append(g_string_prepend(out, "with_lazy_bits("), ", [\"conj\"])");
    if (tensor->neg)
        g_string_append(g_string_prepend(out, "with_lazy_bits("), ", [\"neg\"])");
    if (tensor->grad)
        g_string_append(out, ".requires_grad_()");
}

static const char *device_of(oc_spelling how, const oc_tensor *tensor)
{
    return tensor->stays_on_cpu ? "cpu" : how.device;
}

static void write_real(GString *out, oc_spelling how, const oc_tensor *tensor, int position)
{
    write_values(out, tensor, position);
    g_string_append(out, tensor->conj ? ".conj_physical()" : "");
    g_string_append(out, tensor->neg ? ".neg()" : "");
    if (!g_str_equal(device_of(how, tensor), "cpu"))
        g_string_append_printf(out, ".to(\"%s\")", how.device);
    lay_out(out, tensor);
    set_flags(out, tensor);
}

/* A device that is not there cannot even be asked for an empty tensor. */
static void write_faked(GString *out, oc_spelling how, const oc_tensor *tensor)
{
    g_autofree char *sizes = spell_sizes(tensor, false);
    g_string_append_printf(out, "torch.empty(%s, dtype=torch.%s, device=\"meta\")", sizes,
                           oc_dtype_describe(tensor->dtype)->torch_name);
    lay_out(out, tensor);
    set_flags(out, tensor);
    g_string_append_printf(g_string_prepend(out, "FakeTensor(mode, "), ", torch.device(\"%s%s\"))",
                           device_of(how, tensor), tensor->stays_on_cpu ? "" : ":0");
}

static void write_traced(GString *out, oc_spelling how, const oc_tensor *tensor)
{
    bool is_symbolic = oc_tensor_has_symbols(tensor);
    g_autofree char *sizes = spell_sizes(tensor, is_symbolic),
                    *strides = spell_strides(tensor, is_symbolic);
    if (tensor->layout.offset)
        g_string_append_printf(out, "empty_at(%" PRId64 ", %s, %s", tensor->layout.offset, sizes,
                               strides);
    else if (oc_layout_has_default_strides(&tensor->layout))
        g_string_append_printf(out, "torch.empty(%s", sizes);
    else
        g_string_append_printf(out, "torch.empty_strided(%s, %s", sizes, strides);
    g_string_append_printf(out, ", dtype=torch.%s", oc_dtype_describe(tensor->dtype)->torch_name);
    if (!g_str_equal(device_of(how, tensor), "cpu"))
        g_string_append_printf(out, ", device=\"%s:0\"", how.device);
    g_string_append_c(out, ')');
    set_flags(out, tensor);
}

static void write_view(GString *out, const oc_tensor *view, const oc_tensor *base, guint position,
                       bool is_traced)
{
    bool is_symbolic = is_traced && oc_tensor_has_symbols(view);
    g_autofree char *sizes = spell_sizes(view, is_symbolic),
                    *strides = spell_strides(view, is_symbolic);
    if (oc_view_is_detached(view, base))
        g_string_printf(out, "view_of(x%u, %s, %s, %" PRId64 ", detached=True)", position, sizes,
                        strides, view->layout.offset);
    else
        g_string_printf(out, "x%u.as_strided(%s, %s, %" PRId64 ")", position, sizes, strides,
                        view->layout.offset);
    set_flags(out, view);
}

static bool has_views(const oc_case *c, const GPtrArray *tensors, guint position)
{
    for (guint i = position + 1; i < tensors->len; i++)
        if (oc_input_owner(c, tensors->pdata[i]) == tensors->pdata[position])
            return true;
    return false;
}

char *oc_python_inputs(oc_spelling how, bool is_blank)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(how.c, OC_VALUE_TENSOR);
    g_autoptr(GArray) symbols = oc_python_ints(how.c);
    GString *body = g_string_new("    return [");
    g_autoptr(GString) bases = g_string_new(NULL);
    for (guint i = 0; i < tensors->len; i++) {
        g_autoptr(GString) made = g_string_new(NULL);
        guint owner = i;
        g_ptr_array_find(tensors, oc_input_owner(how.c, tensors->pdata[i]), &owner);
        if (owner != i)
            write_view(made, tensor_at(tensors, i), tensor_at(tensors, owner), owner,
                       is_blank && how.symbols == OC_SYMBOLS_TRACED);
        else if (!is_blank)
            write_real(made, how, tensor_at(tensors, i), (int)i);
        else if (how.symbols == OC_SYMBOLS_TRACED)
            write_traced(made, how, tensor_at(tensors, i));
        else
            write_faked(made, how, tensor_at(tensors, i));
        if (has_views(how.c, tensors, i)) {
            g_string_append_printf(bases, "    x%u = %s\n", i, made->str);
            g_string_printf(made, "x%u", i);
        }
        g_string_append_printf(body, "\n        %s,", made->str);
    }
    g_string_prepend(body, bases->str);
    for (guint i = 0; how.symbols == OC_SYMBOLS_TRACED && i < symbols->len; i++) {
        const oc_binding *symbol = &g_array_index(symbols, oc_binding, i);
        if (is_blank)
            g_string_append_printf(body, "\n        %s,", symbol->name);
        else
            g_string_append_printf(body, "\n        %" PRId64 ",", symbol->value);
    }
    g_string_append(body, g_str_has_suffix(body->str, "[") ? "]" : "\n    ]");
    return g_string_free(body, false);
}

char *oc_python_symbol_names(const oc_case *c, bool of_ints)
{
    g_autoptr(GArray) symbols = of_ints ? oc_python_ints(c) : oc_case_symbols(c);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < symbols->len; i++)
        g_string_append_printf(text, of_ints ? "%s\"%s\"" : "%s%s", i ? ", " : "",
                               g_array_index(symbols, oc_binding, i).name);
    return g_string_free(text, false);
}

char *oc_python_symbol_values(const oc_case *c)
{
    g_autoptr(GArray) symbols = oc_case_symbols(c);
    GString *text = g_string_new("{");
    for (guint i = 0; i < symbols->len; i++) {
        const oc_binding *symbol = &g_array_index(symbols, oc_binding, i);
        g_string_append_printf(text, "%s\"%s\": %" PRId64, i ? ", " : "", symbol->name,
                               symbol->value);
    }
    return g_string_free(g_string_append_c(text, '}'), false);
}

char *oc_python_dynamic_dims(const oc_case *c)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    GString *text = g_string_new("[");
    for (guint i = 0; i < tensors->len; i++)
        for (int d = 0; d < tensor_at(tensors, i)->layout.rank; d++)
            if (tensor_at(tensors, i)->symbol[d])
                g_string_append_printf(text, "%s(%u, %d)", text->len > 1 ? ", " : "", i, d);
    return g_string_free(g_string_append_c(text, ']'), false);
}
