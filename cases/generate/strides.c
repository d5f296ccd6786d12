#include "cases/generate/strides.h"

oc_strides_style oc_strides_choose(oc_rng *rng, int feature, bool is_written)
{
    if (!rng->is_systematic && oc_rng_percent(rng, 30))
        return OC_STRIDES_CONTIGUOUS;
    oc_strides_style style = (oc_strides_style)oc_rng_feature(rng, feature, OC_STRIDES_COUNT);
    return is_written && style == OC_STRIDES_EXPANDED ? OC_STRIDES_CONTIGUOUS : style;
}

void oc_strides_pack(oc_layout *layout, const int *order)
{
    int64_t stride = 1;
    for (int i = layout->rank - 1; i >= 0; i--) {
        layout->stride[order[i]] = stride;
        stride *= MAX(layout->size[order[i]], 1);
    }
}

void oc_strides_pack_channels_last(oc_layout *layout)
{
    int order[OC_MAX_RANK] = {0};
    for (int d = 1; d < layout->rank; d++)
        order[d] = d + 1 < layout->rank ? d + 1 : 1;
    oc_strides_pack(layout, order);
}

static void permute(oc_rng *rng, oc_layout *layout)
{
    int order[OC_MAX_RANK];
    for (int d = 0; d < layout->rank; d++)
        order[d] = layout->rank - 1 - d;
    if (layout->rank > 2)
        oc_rng_shuffle(rng, order, layout->rank);
    oc_strides_pack(layout, order);
}

/* Lays out the tensor as if `dim` were `full_size` long. */
static void cut_from(oc_rng *rng, oc_layout *layout, int dim, int64_t full_size)
{
    int64_t size = layout->size[dim];
    layout->size[dim] = full_size;
    if (oc_rng_percent(rng, 30))
        permute(rng, layout);
    else
        oc_layout_set_default_strides(layout);
    layout->size[dim] = size;
}

static void slice(oc_rng *rng, oc_layout *layout, int dim)
{
    if (dim == 0 || oc_rng_percent(rng, 50)) {
        cut_from(rng, layout, dim, layout->size[dim] * 2);
        layout->stride[dim] *= 2;
    } else {
        int64_t extra = oc_rng_between(rng, 1, 3);
        cut_from(rng, layout, dim, layout->size[dim] + extra);
        layout->offset = layout->stride[dim] * oc_rng_between(rng, 0, extra);
    }
}

static void unsettle_unit_dims(oc_rng *rng, oc_layout *layout)
{
    static const int64_t odd_strides[] = {0, 1, 2, 3, 7, 16, 100};
    if (oc_rng_percent(rng, 25))
        oc_strides_pack_channels_last(layout);
    for (int d = 0; d < layout->rank; d++)
        if (layout->size[d] == 1)
            layout->stride[d] = oc_rng_pick(rng, odd_strides);
}

void oc_strides_apply(oc_rng *rng, oc_layout *layout, oc_strides_style style)
{
    oc_layout_set_default_strides(layout);
    if (style == OC_STRIDES_OFFSET)
        layout->offset = oc_rng_between(rng, 1, 5);
    if (layout->rank == 0)
        return;
    int dim = oc_rng_below(rng, layout->rank);
    if (style == OC_STRIDES_PERMUTED || (style == OC_STRIDES_CHANNELS_LAST && layout->rank < 3)) {
        permute(rng, layout);
    } else if (style == OC_STRIDES_CHANNELS_LAST) {
        oc_strides_pack_channels_last(layout);
    } else if (style == OC_STRIDES_SLICED) {
        slice(rng, layout, dim);
    } else if (style == OC_STRIDES_EXPANDED) {
        cut_from(rng, layout, dim, 1);
        layout->stride[dim] = 0;
    } else if (style == OC_STRIDES_ODD_UNIT_DIMS) {
        unsettle_unit_dims(rng, layout);
    }
}
