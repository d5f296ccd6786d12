/* Gives a tensor smaller sizes and keeps what may matter about it. */
#include "cases/model/elements.h"
#include "cases/reduce/draft.h"

#include <string.h>

static void sort_innermost_first(const oc_layout *layout, int order[OC_MAX_RANK])
{
    for (int count = 0; count < layout->rank; count++) {
        int dim = layout->rank - 1 - count, place = count;
        for (; place > 0 && layout->stride[dim] < layout->stride[order[place - 1]]; place--)
            order[place] = order[place - 1];
        order[place] = dim;
    }
}

void oc_tensor_make_dense(oc_tensor *tensor)
{
    oc_layout *layout = &tensor->layout;
    int order[OC_MAX_RANK];
    sort_innermost_first(layout, order);
    int64_t reach = 1;
    for (int i = 0; i < layout->rank; i++) {
        layout->stride[order[i]] = reach;
        reach *= MAX(layout->size[order[i]], 1);
    }
}

static void cut_strides(oc_layout *layout, const int64_t *size)
{
    int order[OC_MAX_RANK];
    sort_innermost_first(layout, order);
    int64_t old_reach = 1, reach = 1;
    for (int i = 0; i < layout->rank; i++) {
        int dim = order[i];
        int64_t *stride = &layout->stride[dim], old_stride = *stride;
        bool addresses = layout->size[dim] > 1 && old_stride > 0;
        if (old_stride == old_reach)
            *stride = reach;
        else if (addresses)
            *stride = old_stride > old_reach ? reach + 1 : MIN(old_stride, MAX(reach - 1, 1));
        if (addresses) {
            old_reach = old_stride * layout->size[dim];
            reach = *stride * MAX(size[dim], 1);
        }
    }
}

static oc_value *gather(oc_arena *arena, const oc_tensor *tensor, const oc_layout *cut)
{
    oc_value *data = oc_value_list(arena, (int)oc_layout_numel(cut));
    for (int i = 0; i < data->count; i++) {
        int64_t rest = i, source = 0, step = 1;
        for (int d = cut->rank - 1; d >= 0; d--) {
            source += rest % cut->size[d] * step;
            rest /= cut->size[d];
            step *= tensor->layout.size[d];
        }
        oc_value element = oc_tensor_element(tensor, 0, source);
        data->items[i] = oc_arena_copy(arena, &element, sizeof element);
    }
    return data;
}

void oc_tensor_cut(oc_arena *arena, oc_tensor *tensor, const int64_t *size)
{
    oc_layout *layout = &tensor->layout;
    size_t bytes = sizeof *size * (size_t)layout->rank;
    if (bytes == 0 || memcmp(size, layout->size, bytes) == 0)
        return;
    oc_layout cut = {layout->rank, (int64_t *)size};
    if (tensor->data || (!tensor->fill && oc_layout_numel(&cut) <= OC_MOST_PINNED_ELEMENTS))
        tensor->data = gather(arena, tensor, &cut);
    bool had_default_strides = oc_layout_has_default_strides(layout);
    cut_strides(layout, size);
    memcpy(layout->size, size, bytes);
    if (had_default_strides)
        oc_layout_set_default_strides(layout);
}
