/* Gives a tensor one of the layouts that real programs produce. */
#pragma once

#include "cases/base/rng.h"
#include "cases/model/case.h"

typedef enum {
    OC_STRIDES_CONTIGUOUS,
    OC_STRIDES_PERMUTED,
    OC_STRIDES_CHANNELS_LAST,
    OC_STRIDES_SLICED,
    OC_STRIDES_EXPANDED,
    OC_STRIDES_OFFSET,
    OC_STRIDES_ODD_UNIT_DIMS,
    OC_STRIDES_COUNT,
} oc_strides_style;

/* A style for the operand with this feature number. One that is written never overlaps itself. */
oc_strides_style oc_strides_choose(oc_rng *rng, int feature, bool is_written);
void oc_strides_apply(oc_rng *rng, oc_layout *layout, oc_strides_style style);

/* Packs the dims densely, from order[0] outermost to the last innermost. */
void oc_strides_pack(oc_layout *layout, const int *order);
/* Dim 1 innermost. */
void oc_strides_pack_channels_last(oc_layout *layout);
