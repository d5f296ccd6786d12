#include "cases/generate/edge_values.h"

#include <math.h>

enum { MOST_LISTED_ELEMENTS = 160 };

typedef enum { TIES, NOT_FINITE, EXTREMES, DECIMALS, THEME_COUNT } theme;

static oc_value *draw_element(oc_arena *arena, oc_rng *rng, oc_dtype dtype, theme chosen)
{
    static const double unusual[] = {NAN, INFINITY, -INFINITY, 0.0, -0.0};
    static const double decimals[] = {0.1, 0.1, 0.2, 0.3, 0.7, -0.1, 1, 1, 2, 3, -1};
    const oc_dtype_info *info = oc_dtype_describe(dtype);
    bool is_edge = chosen != TIES && oc_rng_percent(rng, 40);
    if (info->class == OC_CLASS_BOOL)
        return oc_value_bool(arena, oc_rng_percent(rng, 50));
    /* No float holds these exactly, so a quotient lands a last digit beside a whole number. */
    if (chosen == DECIMALS && info->class == OC_CLASS_FLOAT)
        return oc_value_float(arena, oc_rng_pick(rng, decimals));
    /* Complex infinities have no agreed arithmetic. */
    if (is_edge && info->class == OC_CLASS_FLOAT)
        return oc_value_float(arena, oc_rng_pick(rng, unusual));
    if (is_edge && chosen == EXTREMES && info->class == OC_CLASS_INT) {
        int64_t largest = (int64_t)(UINT64_MAX >> MAX(64 - 8 * info->bytes + info->is_signed, 1));
        return oc_value_int(arena,
                            info->is_signed && oc_rng_percent(rng, 50) ? -largest - 1 : largest);
    }
    return oc_value_int(arena, oc_rng_between(rng, info->is_signed ? -1 : 0, 2));
}

void oc_add_edge_values(oc_case *c, oc_rng *rng)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    theme chosen = (theme)oc_rng_below(rng, THEME_COUNT);
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        int64_t numel = oc_layout_numel(&tensor->layout);
        if (tensor->fill || tensor->data || tensor->base || numel == 0 ||
            tensor->dtype >= OC_COMMON_DTYPE_COUNT || (i > 0 && oc_rng_percent(rng, 40)))
            continue;
        if (numel == 1 || numel > MOST_LISTED_ELEMENTS || oc_layout_may_overlap(&tensor->layout) ||
            oc_rng_percent(rng, 20)) {
            tensor->fill = draw_element(c->arena, rng, tensor->dtype, chosen);
            continue;
        }
        tensor->data = oc_value_list(c->arena, (int)numel);
        for (int k = 0; k < numel; k++)
            tensor->data->items[k] = draw_element(c->arena, rng, tensor->dtype, chosen);
    }
}

int64_t oc_draw_long_size(oc_rng *rng)
{
    static const int64_t around_vector_widths[] = {15, 16, 17, 31, 32, 33, 63, 64, 65, 129};
    enum { BEYOND_GRAIN_SIZE = 32771 };
    /* A little more often than promised, since not every operator has a size that can be long. */
    int roll = oc_rng_below(rng, 200);
    if (roll < 3)
        return BEYOND_GRAIN_SIZE;
    return roll < 27 ? oc_rng_pick(rng, around_vector_widths) : 0;
}
