/* Steps that drop a dim, from one tensor or from several, with the arguments that refer to it. */
#include "cases/reduce/draft.h"

#include <string.h>

typedef enum { ONE_TENSOR, SAME_RANK, FROM_THE_START, FROM_THE_END, SCOPE_COUNT } scope;

/* What integer arguments may be, which a case does not say. */
typedef enum { UNRELATED, DIMS, SHAPES, WINDOWS, READING_COUNT } reading;

static void drop_dim(oc_arena *arena, oc_tensor *tensor, int dim)
{
    oc_layout *layout = &tensor->layout;
    if (layout->rank < 2 || dim < 0 || dim >= layout->rank || layout->size[dim] == 0)
        return;
    int64_t size[OC_MAX_RANK];
    memcpy(size, layout->size, sizeof *size * (size_t)layout->rank);
    size[dim] = 1;
    oc_tensor_cut(arena, tensor, size);
    bool had_default_strides = oc_layout_has_default_strides(layout);
    layout->rank--;
    for (int d = dim; d < layout->rank; d++) {
        layout->size[d] = layout->size[d + 1];
        layout->stride[d] = layout->stride[d + 1];
        tensor->symbol[d] = tensor->symbol[d + 1];
    }
    if (had_default_strides)
        oc_layout_set_default_strides(layout);
}

static bool is_dim_of(const oc_value *value, int rank)
{
    return value->kind == OC_VALUE_INT && !value->symbol && value->integer >= -rank &&
           value->integer < rank;
}

static void renumber(oc_value *value, int rank, int dropped)
{
    if (is_dim_of(value, rank))
        value->integer += (value->integer < dropped - rank) - (value->integer > dropped);
}

static void adjust_argument(oc_value *argument, reading how, int rank, int dropped)
{
    if (how == DIMS || how == SHAPES)
        renumber(argument, rank, dropped);
    if (argument->kind != OC_VALUE_LIST || argument->count == 0 ||
        argument->items[0]->kind != OC_VALUE_INT)
        return;
    int first_covered = rank - argument->count;
    if (how == SHAPES && first_covered == 0)
        oc_value_remove_item(argument, dropped);
    if (how == WINDOWS && argument->count > 1 && dropped >= first_covered)
        oc_value_remove_item(argument, dropped - first_covered);
    for (int i = argument->count - 1; how == DIMS && i >= 0; i--) {
        oc_value *item = argument->items[i];
        if (is_dim_of(item, rank) && (item->integer + rank) % rank == dropped)
            oc_value_remove_item(argument, i);
        else
            renumber(item, rank, dropped);
    }
}

static void try_drop(oc_drafting *d, guint leader, int dim, scope reach, reading how)
{
    int rank = oc_tensor_at(d->tensors, leader)->layout.rank;
    oc_case *draft = oc_draft_begin(d, OC_QUIET, "dim %d of %d is gone: %d %d %u", dim, rank, reach,
                                    how, reach == ONE_TENSOR ? leader : 0);
    if (!draft)
        return;
    g_autoptr(GPtrArray) tensors = oc_case_collect(draft, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) calls = oc_case_collect(draft, OC_VALUE_CALL);
    for (guint t = 0; t < tensors->len; t++) {
        oc_tensor *tensor = oc_tensor_at(tensors, t);
        int extra = tensor->layout.rank - rank;
        if (t == leader || reach > SAME_RANK || (reach == SAME_RANK && extra == 0))
            drop_dim(draft->arena, tensor, reach == FROM_THE_END ? dim + extra : dim);
    }
    for (guint k = 0; k < calls->len; k++) {
        oc_value *call = calls->pdata[k];
        for (int a = 0; a < call->count; a++)
            adjust_argument(call->items[a], how, rank, dim);
    }
    oc_draft_submit(d, draft);
}

void oc_steps_dims(oc_drafting *d)
{
    g_autoptr(GPtrArray) integers = oc_case_collect(d->c, OC_VALUE_INT);
    reading readings = integers->len > 0 ? READING_COUNT : UNRELATED + 1;
    for (int reach = d->tensors->len > 1 ? SCOPE_COUNT - 1 : ONE_TENSOR; reach >= 0; reach--)
        for (guint t = 0; t < d->tensors->len; t++) {
            const oc_layout *layout = &oc_tensor_at(d->tensors, t)->layout;
            for (int dim = 0; layout->rank > 1 && dim < layout->rank; dim++)
                for (reading how = 0; layout->size[dim] > 0 && how < readings; how++)
                    try_drop(d, t, dim, (scope)reach, how);
        }
}
