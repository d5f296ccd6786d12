#include "cases/model/other_values.h"

#include "cases/generate/edge_values.h"
#include "cases/model/elements.h"
#include "cases/notation/notation.h"

/* Default values repeat with the seed after 251. */
enum { SEED_STEP = 50, SEEDS = 251, MOST_REORDERED = 4096, MOST_PERTURBED = 1 << 16 };

/* Integers that repeat may be indices, which another order could make collide. */
static bool may_reorder(const oc_tensor *tensor)
{
    const oc_value *data = tensor->data;
    if (data->count < 2 || data->count > MOST_REORDERED || oc_layout_may_overlap(&tensor->layout))
        return false;
    if (oc_dtype_describe(tensor->dtype)->class != OC_CLASS_INT)
        return true;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (int i = 0; i < data->count; i++)
        if (!g_hash_table_add(seen, &data->items[i]->integer))
            return false;
    return true;
}

static void reorder(oc_arena *arena, oc_value *data, oc_value_set set)
{
    int count = data->count;
    oc_value **items = oc_arena_array(arena, oc_value *, count);
    for (int i = 0; i < count; i++)
        items[i] =
            data->items[set == OC_VALUES_ROTATED ? (i + count / 3 + 1) % count : count - 1 - i];
    data->items = items;
}

static oc_case *with_edge_values(const oc_case *c, oc_value_set set, bool *has_changed)
{
    oc_case *other = oc_case_copy(c);
    g_autofree char *before = oc_case_print(c);
    oc_rng rng = oc_rng_for(set, before, 0);
    (set == OC_VALUES_DECIMALS ? oc_add_decimals : oc_add_edge_values)(other, &rng);
    g_autofree char *after = has_changed ? oc_case_print(other) : NULL;
    if (has_changed)
        *has_changed = !g_str_equal(before, after);
    return other;
}

oc_case *oc_case_with_values(const oc_case *c, oc_value_set set, bool *has_changed)
{
    if (set > OC_VALUES_SAME)
        return with_edge_values(c, set, has_changed);
    oc_case *other = oc_case_copy(c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(other, OC_VALUE_TENSOR);
    for (guint i = 0; set != OC_VALUES_SAME && i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        if (tensor->fill || tensor->file || tensor->base || oc_layout_is_empty(&tensor->layout) ||
            (tensor->data && (set >= OC_VALUES_RESEEDED || !may_reorder(tensor))))
            continue;
        int64_t seed = tensor->seed == OC_SEED_BY_POSITION ? i : tensor->seed % SEEDS;
        if (tensor->data)
            reorder(other->arena, tensor->data, set);
        else
            tensor->seed = (seed + (int64_t)SEED_STEP * set) % SEEDS;
        if (has_changed)
            *has_changed = true;
    }
    return other;
}

oc_case *oc_case_perturb(const oc_case *c, double share)
{
    oc_case *other = oc_case_copy(c);
    oc_rng rng = oc_rng_for(0, "perturb", 0);
    g_autoptr(GPtrArray) tensors = oc_case_collect(other, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        int64_t count = oc_layout_numel(&tensor->layout);
        if (oc_dtype_describe(tensor->dtype)->class != OC_CLASS_FLOAT || tensor->base ||
            count > MOST_PERTURBED || oc_layout_may_overlap(&tensor->layout))
            continue;
        oc_value *data = oc_value_list(other->arena, (int)count);
        for (int k = 0; k < count; k++) {
            oc_value element = oc_tensor_element(tensor, (int)i, k);
            double real = oc_number_real(&element);
            data->items[k] = oc_value_float(
                other->arena, real * (1 + (oc_rng_percent(&rng, 50) ? share : -share)));
        }
        tensor->fill = NULL;
        tensor->data = data;
    }
    return other;
}
