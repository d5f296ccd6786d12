#include "cases/import/shared_storage.h"

#include "cases/notation/notation.h"

enum { MOST_LISTED = 1024 };

static oc_tensor *tensor_at(const GPtrArray *values, guint index)
{
    return ((oc_value *)values->pdata[index])->tensor;
}

static bool are_all_alike(const GPtrArray *sharers)
{
    g_autoptr(GString) first = g_string_new(NULL), other = g_string_new(NULL);
    oc_value_print(first, sharers->pdata[0]);
    for (guint i = 1; i < sharers->len; i++) {
        oc_value_print(g_string_truncate(other, 0), sharers->pdata[i]);
        if (!g_string_equal(first, other))
            return false;
    }
    return true;
}

/* Indices stay in range: the storage gets the values that were logged, or else one of them. */
static void take_values(oc_arena *arena, oc_tensor *storage, const oc_tensor *view)
{
    int64_t count = oc_layout_numel(&view->layout);
    if (!view->fill && !(view->data && view->data->count == count))
        return;
    oc_value *first = view->fill ? view->fill : view->data->items[0];
    if (!storage->data && (view->fill || storage->layout.size[0] > MOST_LISTED)) {
        storage->fill = first;
        return;
    }
    if (!storage->data) {
        storage->data = oc_value_list(arena, (int)storage->layout.size[0]);
        for (int i = 0; i < storage->data->count; i++)
            storage->data->items[i] = storage->fill ? storage->fill : first;
        storage->fill = NULL;
    }
    for (int i = 0; view->data && i < count; i++)
        storage->data->items[oc_layout_address(&view->layout, i)] = view->data->items[i];
}

static void make_views(oc_case *c, const GPtrArray *sharers, const char *name)
{
    int64_t span = 0;
    for (guint i = 0; i < sharers->len; i++)
        span = MAX(span, oc_layout_span(&tensor_at(sharers, i)->layout));
    oc_value *storage = oc_value_tensor(c->arena, tensor_at(sharers, 0)->dtype, 1, &span);
    for (guint i = 0; i < sharers->len; i++) {
        oc_tensor *view = tensor_at(sharers, i);
        take_values(c->arena, storage->tensor, view);
        view->fill = view->data = NULL;
        view->base = name;
    }
    oc_case_append(c, name, storage);
}

static void pass_by_name(oc_case *c, const GPtrArray *sharers, const char *name)
{
    oc_value *named = oc_value_copy(c->arena, sharers->pdata[0]);
    named->keyword = NULL;
    oc_case_append(c, name, named);
    for (guint i = 0; i < sharers->len; i++) {
        oc_value *use = sharers->pdata[i];
        *use = (oc_value){OC_VALUE_NAME, .keyword = use->keyword, .text = name};
    }
}

/* Takes the label off the tensors that have it. A view has the dtype of its base. */
static GPtrArray *take_sharers(GPtrArray *tensors)
{
    GPtrArray *sharers = g_ptr_array_new();
    oc_tensor first = *tensor_at(tensors, 0);
    g_ptr_array_add(sharers, g_ptr_array_remove_index(tensors, 0));
    for (guint i = 0; first.base && i < tensors->len;) {
        const oc_tensor *other = tensor_at(tensors, i);
        if (g_strcmp0(other->base, first.base) == 0 && other->dtype == first.dtype)
            g_ptr_array_add(sharers, g_ptr_array_remove_index(tensors, i));
        else
            i++;
    }
    for (guint i = 0; i < sharers->len; i++)
        tensor_at(sharers, i)->base = NULL;
    return sharers;
}

void oc_name_shared_storages(oc_case *c)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    oc_value *call = c->statements[--c->count].value;
    while (tensors->len > 0) {
        g_autoptr(GPtrArray) sharers = take_sharers(tensors);
        if (sharers->len == 1)
            continue;
        const char *name = oc_arena_printf(c->arena, "x%d", c->count);
        if (are_all_alike(sharers))
            pass_by_name(c, sharers, name);
        else
            make_views(c, sharers, name);
    }
    oc_case_append(c, NULL, call);
}
