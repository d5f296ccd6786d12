/* Finds or makes the operands of a call. An operand that is akin to another, or that another call
 * uses too, is what gives a compiler something to fuse, reorder or drop. */
#include "cases/generate/programs/builder.h"
#include "cases/generate/strides.h"

#define ARGUMENTS(...) ((oc_value *const[]){__VA_ARGS__, NULL})

static oc_value *integer(const oc_builder *b, int64_t value)
{
    return oc_value_int(b->c->arena, value);
}

static oc_live *find_alike(oc_builder *b, const oc_tensor *wanted)
{
    oc_live *chosen = NULL;
    for (guint i = 0, seen = 0; i < b->pool->len; i++) {
        oc_live *value = b->pool->pdata[i];
        if (!value->is_final && oc_tensors_are_alike(value->tensor, wanted) &&
            oc_rng_below(b->rng, (int)++seen) == 0)
            chosen = value;
    }
    return chosen;
}

/* Selects and slices `whole` down to the wanted size, at any place. */
static oc_live *cut_out(oc_builder *b, oc_live *whole, const oc_tensor *wanted)
{
    if (whole->is_final || whole->tensor->dtype != wanted->dtype)
        return NULL;
    if (whole->tensor->layout.rank == wanted->layout.rank + 1) {
        int dim = oc_rng_below(b->rng, whole->tensor->layout.rank);
        int64_t index = oc_rng_below(b->rng, (int)MAX(whole->tensor->layout.size[dim], 1));
        whole = oc_builder_add_named(
            b, "aten.select.int", ARGUMENTS(whole->spelling, integer(b, dim), integer(b, index)));
    }
    if (!whole || whole->tensor->layout.rank != wanted->layout.rank)
        return NULL;
    for (int d = 0; whole && d < wanted->layout.rank; d++) {
        int64_t length = wanted->layout.size[d], spare = whole->tensor->layout.size[d] - length;
        if (spare < 0)
            return NULL;
        int64_t start = oc_rng_between(b->rng, 0, spare);
        if (spare > 0)
            whole = oc_builder_add_named(b, "aten.slice.Tensor",
                                         ARGUMENTS(whole->spelling, integer(b, d),
                                                   integer(b, start), integer(b, start + length)));
    }
    return whole;
}

oc_live *oc_builder_trim(oc_builder *b, oc_live *whole)
{
    const oc_layout *own = &whole->tensor->layout;
    int dim = oc_rng_below(b->rng, MAX(own->rank, 1));
    if (own->rank == 0 || own->size[dim] < 3)
        return NULL;
    oc_tensor *part =
        oc_value_tensor(b->c->arena, whole->tensor->dtype, own->rank, own->size)->tensor;
    part->layout.size[dim] -= 1 + (own->size[dim] > 3 && oc_rng_percent(b->rng, 30));
    return cut_out(b, whole, part);
}

/* A part that lies where `relative` does would make a write from one to the other a no-op. */
static oc_live *cut_out_elsewhere(oc_builder *b, const oc_tensor *wanted, const oc_live *relative)
{
    oc_builder_mark mark = oc_builder_save(b);
    for (int left = 3;; left--) {
        oc_live *part = cut_out(b, oc_builder_root(b, relative), wanted);
        if (!part || left == 0 || part->tensor->layout.offset != relative->tensor->layout.offset)
            return part;
        oc_builder_restore(b, mark);
    }
}

static oc_live *derive(oc_builder *b, const oc_tensor *wanted, oc_live *relative)
{
    oc_live *root = oc_builder_root(b, relative);
    if (!oc_tensors_are_alike(relative->tensor, wanted) ||
        (root != relative && oc_rng_percent(b->rng, 65)))
        return cut_out_elsewhere(b, wanted, relative);
    return oc_builder_draw_part(
        b, oc_rng_percent(b->rng, 75) ? OC_PART_REARRANGING : OC_PART_POINTWISE, relative, true);
}

/* Compilers fold constants, and drop a call that one of them makes an identity. */
static oc_live *make_constant(oc_builder *b, const oc_tensor *wanted)
{
    oc_arena *arena = b->c->arena;
    const oc_term *size = oc_term_ints(arena, wanted->layout.size, wanted->layout.rank);
    return oc_builder_add_named(
        b, "aten.full.default",
        ARGUMENTS(oc_term_to_value(arena, size), integer(b, oc_rng_below(b->rng, 3)),
                  oc_term_to_value(arena, oc_term_dtype(arena, wanted->dtype))));
}

static oc_live *make_input(oc_builder *b, const oc_tensor *wanted)
{
    int rank = wanted->layout.rank;
    oc_value *input = oc_value_tensor(b->c->arena, wanted->dtype, rank, wanted->layout.size);
    oc_layout *layout = &input->tensor->layout;
    if (rank < 2 || oc_rng_percent(b->rng, 75)) {
        for (int d = 0; d < rank; d++)
            layout->stride[d] = wanted->layout.stride[d];
        layout->offset = wanted->layout.offset;
        return oc_builder_add_input(b, input);
    }
    int dim = oc_rng_below(b->rng, rank - 1);
    layout->size[dim] = wanted->layout.size[rank - 1];
    layout->size[rank - 1] = wanted->layout.size[dim];
    oc_layout_set_default_strides(layout);
    oc_live *base = oc_builder_add_input(b, input);
    return oc_builder_add_named(b, "aten.transpose.int",
                                ARGUMENTS(base->spelling, integer(b, dim), integer(b, rank - 1)));
}

static oc_live *try_to_supply(oc_builder *b, const oc_tensor *wanted, oc_live *relative,
                              bool is_relative_written)
{
    int roll = oc_rng_below(b->rng, 100);
    /* What is written is mostly computed from the same storage, as in x += x.flip(0). */
    if (is_relative_written && (b->feeds_back || oc_rng_percent(b->rng, 55)))
        return derive(b, wanted, relative);
    if (roll < 35)
        return find_alike(b, wanted);
    if (roll < 75)
        return relative ? derive(b, wanted, relative) : NULL;
    if (roll < 81)
        return make_constant(b, wanted);
    oc_live *input = make_input(b, wanted);
    return input && oc_rng_percent(b->rng, relative ? 15 : 50)
               ? oc_builder_draw_part(b, OC_PART_POINTWISE, input, true)
               : input;
}

oc_live *oc_builder_supply(oc_builder *b, const oc_tensor *wanted, oc_live *relative,
                           bool is_relative_written)
{
    enum { ATTEMPTS = 4 };
    oc_builder_mark mark = oc_builder_save(b);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        oc_live *value = try_to_supply(b, wanted, relative, is_relative_written);
        /* The copy makes the overlap safe, for as long as the compiler keeps it. */
        if (value && is_relative_written && value->storage == relative->storage)
            value = oc_builder_add_named(b, "aten.clone.default", ARGUMENTS(value->spelling));
        if (value && !value->is_final)
            return value;
        oc_builder_restore(b, mark);
    }
    return NULL;
}
