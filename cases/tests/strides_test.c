#include "cases/generate/strides.h"

#include <criterion/criterion.h>

enum { DRAWS = 200 };

typedef struct {
    int64_t size[4], stride[4];
    oc_layout layout;
} drawn;

static const oc_layout *draw(drawn *d, int rank, oc_strides_style style, int index)
{
    *d = (drawn){{2, 3, 1, 4}};
    d->layout = (oc_layout){rank, d->size, d->stride};
    oc_rng rng = oc_rng_for(0, "a.f", index);
    oc_strides_apply(&rng, &d->layout, style);
    return &d->layout;
}

static bool overlaps_itself(const oc_layout *layout)
{
    g_autofree bool *used = g_new0(bool, oc_layout_span(layout));
    for (int64_t element = 0; element < oc_layout_numel(layout); element++) {
        int64_t address = layout->offset, rest = element;
        for (int d = 0; d < layout->rank; rest /= layout->size[d++])
            address += rest % layout->size[d] * layout->stride[d];
        if (used[address])
            return true;
        used[address] = true;
    }
    return false;
}

Test(strides, sizes_are_kept_and_only_expansion_overlaps)
{
    for (oc_strides_style style = 0; style < OC_STRIDES_COUNT; style++)
        for (int i = 0; i < DRAWS; i++) {
            drawn d;
            const oc_layout *layout = draw(&d, i % 5, style, i);
            cr_assert_arr_eq(d.size, ((int64_t[]){2, 3, 1, 4}), sizeof d.size);
            cr_assert(style == OC_STRIDES_EXPANDED || !overlaps_itself(layout));
        }
}

Test(strides, each_style_is_what_its_name_says)
{
    int odd = 0;
    for (int i = 0; i < DRAWS; i++) {
        drawn d;
        cr_assert(oc_layout_has_default_strides(draw(&d, 4, OC_STRIDES_CONTIGUOUS, i)));
        cr_assert_not(oc_layout_is_contiguous(draw(&d, 2, OC_STRIDES_PERMUTED, i)));
        cr_assert_eq(oc_layout_span(draw(&d, 4, OC_STRIDES_PERMUTED, i)), 24);
        cr_assert_gt(oc_layout_span(draw(&d, 2, OC_STRIDES_SLICED, i)), 5);
        cr_assert(overlaps_itself(draw(&d, 2, OC_STRIDES_EXPANDED, i)));
        cr_assert_gt(draw(&d, i % 5, OC_STRIDES_OFFSET, i)->offset, 0);
        cr_assert_arr_eq(draw(&d, 4, OC_STRIDES_CHANNELS_LAST, i)->stride,
                         ((int64_t[]){12, 1, 12, 3}), sizeof d.stride);
        const oc_layout *unsettled = draw(&d, 4, OC_STRIDES_ODD_UNIT_DIMS, i);
        odd += oc_layout_is_contiguous(unsettled) && !oc_layout_has_default_strides(unsettled);
    }
    cr_expect_gt(odd, DRAWS / 2);
}

Test(strides, a_written_operand_gets_every_style_but_expansion)
{
    int read = 0, written = 0;
    for (int i = 0; i < DRAWS; i++) {
        oc_rng rng = oc_rng_for(0, "a.f", i);
        read |= 1 << oc_strides_choose(&rng, 0, false);
        written |= 1 << oc_strides_choose(&rng, 1, true);
    }
    cr_expect_eq(read, (1 << OC_STRIDES_COUNT) - 1);
    cr_expect_eq(written, read & ~(1 << OC_STRIDES_EXPANDED));
}
