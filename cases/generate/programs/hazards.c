#include "cases/generate/programs/hazards.h"

#include "cases/generate/strides.h"

#include <string.h>

enum { ATTEMPTS = 8 };

static oc_value *draw_tensor(oc_builder *b, int rank, int shortest, int longest)
{
    int64_t size[4];
    for (int d = 0; d < rank; d++)
        size[d] = oc_rng_between(b->rng, shortest, longest);
    return oc_value_tensor(b->c->arena, b->dtype, rank, size);
}

static oc_live *add_small_input(oc_builder *b)
{
    static const int ranks[] = {1, 1, 2, 2, 2, 3}, longest[] = {0, 20, 7, 4};
    int rank = oc_rng_pick(b->rng, ranks);
    oc_value *input = draw_tensor(b, rank, rank == 1 ? 5 : 3, longest[rank]);
    if (oc_rng_percent(b->rng, 12))
        oc_strides_apply(b->rng, &input->tensor->layout, OC_STRIDES_PERMUTED);
    return oc_builder_add_input(b, input);
}

/* `value` itself in the other cases, and where the call gives nothing to go on with. */
static oc_live *maybe_apply(oc_builder *b, int percent, oc_part part, oc_live *value)
{
    oc_builder_mark mark = oc_builder_save(b);
    oc_live *result =
        oc_rng_percent(b->rng, percent) ? oc_builder_draw_part(b, part, value, false) : NULL;
    if (result && !result->is_final && !result->may_overlap)
        return result;
    oc_builder_restore(b, mark);
    return value;
}

static bool add_write(oc_builder *b, oc_live *target)
{
    static const oc_part parts[] = {
        OC_PART_OVERWRITE, OC_PART_OVERWRITE,      OC_PART_UPDATE,        OC_PART_UPDATE,
        OC_PART_UPDATE,    OC_PART_INDEXED_UPDATE, OC_PART_FOREACH_UPDATE};
    return oc_builder_draw_part(b, oc_rng_pick(b->rng, parts), target, false) != NULL;
}

/* The elements outside the view must stay, so a view that leaves some out is preferred. */
static bool write_through_view(oc_builder *b, const oc_op_rule *fitted)
{
    oc_live *base = maybe_apply(b, 25, OC_PART_POINTWISE, add_small_input(b));
    oc_live *viewed = maybe_apply(b, 20, OC_PART_VIEW, base);
    oc_builder_mark mark = oc_builder_save(b);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        oc_live *view = oc_builder_draw_call(b, fitted, viewed);
        if (view && !view->is_final && !view->may_overlap &&
            (attempt >= ATTEMPTS / 2 ||
             oc_layout_numel(&view->tensor->layout) < oc_layout_numel(&viewed->tensor->layout)) &&
            add_write(b, maybe_apply(b, 15, OC_PART_VIEW, view))) {
            maybe_apply(b, 25, OC_PART_POINTWISE, base);
            return true;
        }
        oc_builder_restore(b, mark);
    }
    return false;
}

/* A view of one input must lie where it should after a write into another input of that storage. */
static bool view_beside_write(oc_builder *b, const oc_op_rule *fitted)
{
    oc_live *whole = add_small_input(b);
    oc_builder_add_alias(b, whole);
    oc_live *part = b->pool->pdata[b->pool->len - 1];
    bool writes_whole = oc_rng_percent(b->rng, 70);
    return oc_builder_draw_part(b, OC_PART_UPDATE, writes_whole ? whole : part, false) &&
           oc_builder_draw_call(b, fitted, writes_whole ? part : whole);
}

/* Every element of the source must be read before the target, which it comes from, is written. */
static bool write_from_own_storage(oc_builder *b, const oc_op_rule *fitted)
{
    oc_live *whole = maybe_apply(b, 15, OC_PART_POINTWISE, add_small_input(b));
    maybe_apply(b, 15, OC_PART_REARRANGING, whole);
    oc_live *part =
        oc_rng_percent(b->rng, fitted->is_foreach ? 30 : 60) ? oc_builder_trim(b, whole) : NULL;
    b->feeds_back = true;
    return oc_builder_draw_call(b, fitted, part ? part : whole) != NULL;
}

/* A result that equals its operand must still be a copy when either of them changes. */
static bool write_after_identity(oc_builder *b, const oc_op_rule *fitted)
{
    oc_live *source = maybe_apply(b, 20, OC_PART_VIEW, add_small_input(b));
    b->identities = 60;
    oc_live *result = oc_builder_draw_call(b, fitted, source);
    b->identities = 0;
    return result && add_write(b, result->is_final || oc_rng_percent(b->rng, 70) ? source : result);
}

/* Pools have other code for long windows, and those need a large image. */
static oc_live *add_permuted_input(oc_builder *b, bool is_image)
{
    int rank = 3 + oc_rng_percent(b->rng, 40);
    oc_value *input = draw_tensor(b, rank, 2, is_image ? 2 : 7 - rank);
    oc_layout *layout = &input->tensor->layout;
    for (int d = rank - 2; is_image && d < rank; d++)
        layout->size[d] = oc_rng_between(b->rng, 7, 14);
    oc_layout_set_default_strides(layout);
    if (is_image && oc_rng_percent(b->rng, 60))
        oc_strides_pack(layout, rank == 3 ? (const int[]){0, 2, 1} : (const int[]){0, 1, 3, 2});
    else
        oc_strides_apply(b->rng, layout, OC_STRIDES_PERMUTED);
    return oc_builder_add_input(b, input);
}

/* A result must not depend on the order in memory that the compiler chose for the operand. */
static bool read_in_other_order(oc_builder *b, const oc_op_rule *fitted)
{
    static const oc_part parts[] = {OC_PART_REDUCTION, OC_PART_REDUCTION, OC_PART_REDUCTION,
                                    OC_PART_POINTWISE, OC_PART_VIEW,      OC_PART_JOIN};
    bool is_layer = oc_op_part(fitted) == OC_PART_LAYER;
    oc_live *input = add_permuted_input(b, is_layer);
    oc_part part = oc_rng_pick(b->rng, parts);
    oc_builder_mark mark = oc_builder_save(b);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        oc_live *operand = maybe_apply(b, is_layer ? 40 : 100, part, input);
        int long_dims = 0;
        for (int d = 0; d < operand->tensor->layout.rank; d++)
            long_dims += operand->tensor->layout.size[d] > 1;
        if (long_dims > 1 && oc_builder_draw_call(b, fitted, operand))
            return true;
        oc_builder_restore(b, mark);
    }
    return false;
}

/* Two guards at one bound must not pin the size between them. */
static bool meet_bound_twice(oc_builder *b, const oc_op_rule *fitted)
{
    b->identities = 100;
    oc_value *input = draw_tensor(b, 1 + oc_rng_percent(b->rng, 25), 4, 17);
    oc_live *view = oc_builder_draw_call(b, fitted, oc_builder_add_input(b, input));
    for (int left = 2; left > 0 && view && !view->is_final; left--) {
        oc_live *next = oc_builder_draw_part(b, OC_PART_VIEW, view, true);
        view = next ? next : view;
    }
    return view != NULL;
}

int oc_hazard_turns(const oc_op_rule *fitted)
{
    oc_part part = oc_op_part(fitted);
    if (part >= OC_PART_OUT || (part >= OC_PART_OVERWRITE && oc_op_count_tensors(fitted->op) < 2))
        return 0;
    const oc_op *op = fitted->op;
    /* The compiler calls eager's kernel for most of the others. */
    bool is_compiled = op->has_lowering || oc_op_has_tag(op, "core");
    if (oc_op_finds_places(op))
        return op->return_count == 1 && is_compiled ? 50 : is_compiled ? 20 : 3;
    static const int turns[OC_PART_COUNT][2] = {
        [OC_PART_VIEW] = {3, 18},          [OC_PART_COPY] = {1, 8},
        [OC_PART_REARRANGING] = {1, 4},    [OC_PART_REDUCTION] = {0, 6},
        [OC_PART_SCATTER] = {1, 10},       [OC_PART_JOIN] = {1, 10},
        [OC_PART_LAYER] = {0, 4},          [OC_PART_OVERWRITE] = {8, 90},
        [OC_PART_UPDATE] = {1, 3},         [OC_PART_INDEXED_UPDATE] = {2, 12},
        [OC_PART_FOREACH_UPDATE] = {2, 14}};
    return turns[part][is_compiled];
}

bool oc_hazard_add(oc_builder *b, const oc_op_rule *fitted, bool is_traced)
{
    oc_part part = oc_op_part(fitted);
    if (is_traced)
        return part == OC_PART_VIEW && meet_bound_twice(b, fitted);
    if (part == OC_PART_VIEW)
        return (oc_rng_percent(b->rng, 8) ? view_beside_write : write_through_view)(b, fitted);
    if (part >= OC_PART_OVERWRITE)
        return write_from_own_storage(b, fitted);
    bool reads =
        part == OC_PART_REDUCTION || (part == OC_PART_LAYER && !strstr(fitted->op->name, "pad"));
    return reads ? read_in_other_order(b, fitted) : write_after_identity(b, fitted);
}
