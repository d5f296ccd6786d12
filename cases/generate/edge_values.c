#include "cases/generate/edge_values.h"

#include <math.h>

enum { MOST_LISTED_ELEMENTS = 160 };

typedef enum {
    TIES,
    NOT_FINITE,
    EXTREMES,
    DECIMALS,
    EDGE_THEMES,
    /* These are for floats alone. */
    ALL_DECIMALS = EDGE_THEMES,
    WIDE,
    WIDEST,
    SOME_ZEROS,
    FRACTIONS,
    ABOVE_ONE,
    POSITIVE_FILL,
} theme;

static double draw_float(oc_rng *rng, oc_dtype dtype, theme chosen)
{
    static const double wide[] = {800, 800, 100, 30, 12, 1, 1, 0.5, 0.015625, 0.0009765625};
    static const double widest[] = {1e30, 1e30, 1e20, 1e10, 3, 1, 1e-10, 1e-20, 1e-20, 1e-30};
    double sign = oc_rng_percent(rng, 40) ? -1 : 1;
    double fraction = (double)oc_rng_between(rng, 2, 62) / 64;
    if (chosen == WIDE || chosen == WIDEST)
        return sign * (chosen == WIDEST && dtype != OC_F16 && dtype != OC_C32
                           ? oc_rng_pick(rng, widest)
                           : oc_rng_pick(rng, wide));
    if (chosen == SOME_ZEROS)
        return oc_rng_percent(rng, 25) ? 0 : sign * 4 * fraction;
    return chosen == POSITIVE_FILL ? (double)oc_rng_between(rng, 1, 3)
                                   : (chosen == ABOVE_ONE) + fraction;
}

static oc_value *draw_element(oc_arena *arena, oc_rng *rng, oc_dtype dtype, theme chosen)
{
    static const double unusual[] = {NAN, INFINITY, -INFINITY, 0.0, -0.0};
    static const double decimals[] = {0.1, 0.1, 0.2, 0.3, 0.7, -0.1, 1, 1, 2, 3, -1};
    const oc_dtype_info *info = oc_dtype_describe(dtype);
    if (chosen >= WIDE)
        return oc_value_float(arena, draw_float(rng, dtype, chosen));
    bool is_edge = chosen != TIES && oc_rng_percent(rng, 40);
    if (info->class == OC_CLASS_BOOL)
        return oc_value_bool(arena, oc_rng_percent(rng, 50));
    /* No float holds these exactly, so a quotient lands a last digit beside a whole number. */
    if ((chosen == DECIMALS || chosen == ALL_DECIMALS) && info->class == OC_CLASS_FLOAT)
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

static void add_values(oc_case *c, oc_rng *rng, theme chosen)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    bool is_for_floats = chosen >= EDGE_THEMES;
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        int64_t numel = oc_layout_numel(&tensor->layout);
        if (oc_tensor_has_values(tensor) || tensor->base || numel == 0 ||
            tensor->dtype >= OC_COMMON_DTYPE_COUNT ||
            (is_for_floats ? oc_dtype_describe(tensor->dtype)->class != OC_CLASS_FLOAT
                           : i > 0 && oc_rng_percent(rng, 40)))
            continue;
        if (numel == 1 || numel > MOST_LISTED_ELEMENTS || oc_layout_may_overlap(&tensor->layout) ||
            (is_for_floats ? chosen == POSITIVE_FILL : oc_rng_percent(rng, 20))) {
            tensor->fill = draw_element(c->arena, rng, tensor->dtype, chosen);
            continue;
        }
        tensor->data = oc_value_list(c->arena, (int)numel);
        for (int k = 0; k < numel; k++)
            tensor->data->items[k] = draw_element(c->arena, rng, tensor->dtype, chosen);
    }
}

void oc_add_edge_values(oc_case *c, oc_rng *rng)
{
    add_values(c, rng, (theme)oc_rng_below(rng, EDGE_THEMES));
}

void oc_add_wide_range(oc_case *c, oc_rng *rng, bool is_extreme)
{
    add_values(c, rng, is_extreme ? WIDEST : WIDE);
}

void oc_add_smooth_values(oc_case *c, oc_rng *rng)
{
    static const theme themes[] = {SOME_ZEROS, FRACTIONS, FRACTIONS, ABOVE_ONE, TIES};
    add_values(c, rng, oc_rng_pick(rng, themes));
}

void oc_add_decimals(oc_case *c, oc_rng *rng)
{
    add_values(c, rng, ALL_DECIMALS);
}

void oc_add_some_zeros(oc_case *c, oc_rng *rng)
{
    add_values(c, rng, SOME_ZEROS);
}

void oc_add_positive_fills(oc_case *c, oc_rng *rng)
{
    add_values(c, rng, POSITIVE_FILL);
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
