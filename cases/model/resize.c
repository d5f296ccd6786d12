#include "cases/model/resize.h"

#include "cases/model/aliasing.h"

#include <string.h>

/* A tensor that is already as large may still double. */
enum { MOST_ELEMENTS = 1 << 18, MOST_LISTED_ELEMENTS = 1 << 14 };

static oc_binding *find(const GArray *bindings, oc_symbol symbol)
{
    const char *name = symbol ? oc_symbol_name(symbol) : NULL;
    for (guint i = 0; name && i < bindings->len; i++)
        if (g_array_index(bindings, oc_binding, i).name == name)
            return &g_array_index(bindings, oc_binding, i);
    return NULL;
}

static void note(GArray *bindings, oc_symbol symbol, int64_t value)
{
    if (symbol && !find(bindings, symbol))
        g_array_append_vals(bindings, &(oc_binding){oc_symbol_name(symbol), value}, 1);
}

GArray *oc_case_symbols(const oc_case *c)
{
    GArray *bindings = g_array_new(false, false, sizeof(oc_binding));
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) integers = oc_case_collect(c, OC_VALUE_INT);
    for (guint i = 0; i < tensors->len; i++) {
        const oc_tensor *tensor = ((const oc_value *)tensors->pdata[i])->tensor;
        for (int d = 0; d < tensor->layout.rank; d++)
            note(bindings, tensor->symbol[d], tensor->layout.size[d]);
    }
    for (guint i = 0; i < integers->len; i++) {
        const oc_value *integer = integers->pdata[i];
        note(bindings, integer->symbol, integer->integer);
    }
    return bindings;
}

bool oc_case_has_symbols(const oc_case *c, char letter)
{
    g_autoptr(GArray) symbols = oc_case_symbols(c);
    for (guint i = 0; i < symbols->len; i++)
        if (g_array_index(symbols, oc_binding, i).name[0] == letter)
            return true;
    return false;
}

bool oc_tensor_has_symbols(const oc_tensor *tensor)
{
    for (int d = 0; d < tensor->layout.rank; d++)
        if (tensor->symbol[d])
            return true;
    return false;
}

static bool can_grow_or_is_long(const oc_tensor *tensor, int dim)
{
    return tensor->symbol[dim] || tensor->layout.size[dim] > 1;
}

static bool lies_inside(const oc_layout *layout, int a, int b)
{
    return layout->stride[a] != layout->stride[b] ? layout->stride[a] < layout->stride[b] : a > b;
}

/* The dim that a unit dim steps over exactly, as after unsqueeze; or -1 for an odd stride. */
static int find_spanned_dim(const oc_tensor *tensor, int unit)
{
    const oc_layout *layout = &tensor->layout;
    for (int step = 1; step < layout->rank; step++) {
        int dim = (unit + step) % layout->rank;
        int64_t length = MAX(layout->size[dim], 1);
        if (can_grow_or_is_long(tensor, dim) && layout->stride[dim] > 0 &&
            layout->stride[unit] % length == 0 &&
            layout->stride[unit] / length == layout->stride[dim])
            return dim;
    }
    return -1;
}

bool oc_tensor_reset_idle_strides(oc_tensor *tensor, bool makes_odd)
{
    oc_layout *layout = &tensor->layout;
    bool has_changed = false;
    int64_t usual = 1;
    for (int d = layout->rank - 1; d >= 0 && !oc_layout_is_empty(layout); d--) {
        int64_t stride = makes_odd ? 2 * usual + 6 : usual;
        if (can_grow_or_is_long(tensor, d)) {
            usual = layout->size[d] > 1 ? layout->stride[d] * layout->size[d] : usual;
        } else {
            has_changed |= layout->stride[d] != stride;
            layout->stride[d] = stride;
        }
    }
    return has_changed;
}

int oc_tensor_stride_recipe(const oc_tensor *tensor, oc_stride_step steps[OC_MAX_RANK])
{
    const oc_layout *layout = &tensor->layout;
    int order[OC_MAX_RANK], count = 0, inner = -1;
    for (int d = 0; d < layout->rank; d++) {
        int place = d;
        for (; place > 0 && lies_inside(layout, d, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = d;
    }
    for (int i = 0; i < layout->rank; i++) {
        int dim = order[i];
        int64_t stride = layout->stride[dim], length = inner < 0 ? 1 : MAX(layout->size[inner], 1);
        if (stride == 0 || !can_grow_or_is_long(tensor, dim))
            continue;
        /* A stride that overlaps the dim inside stays as it is. */
        int64_t multiple = inner < 0 ? 0 : stride / layout->stride[inner];
        if (multiple >= length)
            steps[count++] = (oc_stride_step){dim, inner, multiple / length, multiple % length,
                                              stride % layout->stride[inner]};
        inner = dim;
    }
    for (int dim = 0; dim < layout->rank; dim++)
        if (!can_grow_or_is_long(tensor, dim) && (inner = find_spanned_dim(tensor, dim)) >= 0)
            steps[count++] = (oc_stride_step){dim, inner, 1, 0, 0};
    return count;
}

static oc_value *repeat_data(oc_arena *arena, const oc_value *data, const int64_t *old_size,
                             const oc_layout *layout)
{
    oc_value *repeated = oc_value_list(arena, (int)oc_layout_numel(layout));
    for (int i = 0; i < repeated->count; i++) {
        int64_t rest = i, source = 0, step = 1;
        for (int d = layout->rank - 1; d >= 0; d--) {
            source += rest % layout->size[d] % old_size[d] * step;
            rest /= layout->size[d];
            step *= old_size[d];
        }
        repeated->items[i] = data->items[source];
    }
    return repeated;
}

static bool resize_tensor(oc_arena *arena, oc_tensor *tensor, const GArray *bindings)
{
    oc_layout *layout = &tensor->layout;
    oc_stride_step steps[OC_MAX_RANK];
    int count = oc_tensor_stride_recipe(tensor, steps);
    int64_t twice = 2 * MIN(MAX(oc_layout_numel(layout), oc_layout_span(layout)), G_MAXINT);
    const int64_t *old_size =
        oc_arena_copy(arena, layout->size, sizeof(int64_t) * (size_t)layout->rank);
    for (int d = 0; d < layout->rank; d++) {
        const oc_binding *binding = find(bindings, tensor->symbol[d]);
        layout->size[d] = binding ? binding->value : layout->size[d];
        if (layout->size[d] < 0 || layout->size[d] > MAX(twice, MOST_ELEMENTS))
            return false;
    }
    for (const oc_stride_step *step = steps; step < steps + count; step++) {
        double length = (double)MAX(layout->size[step->inner], 1) * (double)step->factor +
                        (double)step->padding;
        double stride = (double)layout->stride[step->inner] * length + (double)step->remainder;
        if (stride > 0x1p40)
            return false;
        layout->stride[step->dim] = (int64_t)stride;
    }
    if (MAX(oc_layout_numel(layout), oc_layout_span(layout)) >
        MAX(twice, tensor->data ? MOST_LISTED_ELEMENTS : MOST_ELEMENTS))
        return false;
    if (tensor->data)
        tensor->data =
            tensor->data->count ? repeat_data(arena, tensor->data, old_size, layout) : NULL;
    return true;
}

static bool inputs_meet(const oc_case *c, const oc_value *a, const oc_value *b)
{
    return oc_input_owner(c, a) == oc_input_owner(c, b) &&
           oc_layouts_may_meet(&a->tensor->layout, &b->tensor->layout);
}

/* Compiled code depends on which inputs overlap, under a guard that no formula of sizes shows. */
static bool keeps_aliasing(const oc_case *c, const oc_case *resized)
{
    g_autoptr(GPtrArray) old = oc_case_collect(c, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) new = oc_case_collect(resized, OC_VALUE_TENSOR);
    for (guint i = 0; i < new->len; i++) {
        const oc_value *view = new->pdata[i];
        if (!oc_view_fits(view->tensor, oc_input_owner(resized, view)->tensor))
            return false;
        for (guint k = 0; view->tensor->base && k < i; k++)
            if (inputs_meet(c, old->pdata[i], old->pdata[k]) !=
                inputs_meet(resized, view, new->pdata[k]))
                return false;
    }
    return true;
}

oc_case *oc_case_resize(const oc_case *c, const GArray *bindings)
{
    g_autoptr(oc_case) resized = oc_case_copy(c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(resized, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) integers = oc_case_collect(resized, OC_VALUE_INT);
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        if (oc_tensor_has_symbols(tensor) && !resize_tensor(resized->arena, tensor, bindings))
            return NULL;
    }
    for (guint i = 0; i < integers->len; i++) {
        oc_value *integer = integers->pdata[i];
        const oc_binding *binding = find(bindings, integer->symbol);
        integer->integer = binding ? binding->value : integer->integer;
    }
    return keeps_aliasing(c, resized) ? g_steal_pointer(&resized) : NULL;
}
