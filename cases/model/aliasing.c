#include "cases/model/aliasing.h"

#include "cases/model/elements.h"

enum { MOST_VISITED = 1 << 16 };

static const oc_value *base_of(const oc_case *c, const oc_tensor *view)
{
    int s = 0;
    while (s < c->count && g_strcmp0(c->statements[s].name, view->base) != 0)
        s++;
    g_assert(s < c->count);
    return c->statements[s].value;
}

const oc_value *oc_input_owner(const oc_case *c, const oc_value *input)
{
    return input->tensor && input->tensor->base ? base_of(c, input->tensor) : input;
}

bool oc_view_fits(const oc_tensor *view, const oc_tensor *base)
{
    return oc_layout_span(&view->layout) <= oc_layout_storage(&base->layout);
}

bool oc_view_is_detached(const oc_tensor *view, const oc_tensor *base)
{
    return view->grad || view->conj || view->neg || base->grad || base->conj || base->neg ||
           oc_layout_may_overlap(&base->layout) ||
           oc_layout_numel(&base->layout) != oc_layout_storage(&base->layout);
}

bool oc_view_untie(oc_arena *arena, const oc_case *c, oc_tensor *view, int most_listed)
{
    const oc_value *owner = base_of(c, view);
    const oc_tensor *base = owner->tensor;
    int64_t count = oc_layout_numel(&view->layout), held = oc_layout_numel(&base->layout);
    int64_t room = oc_layout_storage(&base->layout);
    view->base = NULL;
    view->seed = OC_SEED_BY_POSITION;
    if (view->conj != base->conj || view->neg != base->neg)
        return false;
    if (base->fill && held == room && !oc_layout_may_overlap(&base->layout)) {
        view->fill = oc_value_copy(arena, base->fill);
        return true;
    }
    if (count > most_listed || MAX(held, room) > MOST_VISITED)
        return false;

    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    guint position = 0;
    g_ptr_array_find(tensors, owner, &position);
    /* For each address, one more than the index of the base's element there; 0 in a gap. */
    g_autofree int64_t *occupant = g_new0(int64_t, room);
    for (int64_t i = 0; i < held; i++)
        occupant[oc_layout_address(&base->layout, i)] = i + 1;
    view->data = oc_value_list(arena, (int)count);
    for (int i = 0; i < count; i++) {
        int64_t found = occupant[oc_layout_address(&view->layout, i)];
        oc_value element =
            found ? oc_tensor_element(base, (int)position, found - 1) : (oc_value){OC_VALUE_INT};
        view->data->items[i] = oc_value_copy(arena, &element);
    }
    return true;
}
