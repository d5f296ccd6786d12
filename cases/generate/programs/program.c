#include "cases/generate/programs/program.h"

#include "cases/generate/programs/builder.h"
#include "cases/generate/programs/hazards.h"
#include "cases/generate/programs/themes.h"
#include "cases/generate/strides.h"
#include "cases/model/call.h"

enum { FEWEST_CALLS = 3, ATTEMPTS = 6 };

static void add_first_input(oc_builder *b, const oc_theme *theme)
{
    static const int64_t around_vector_widths[] = {8, 9, 15, 16, 17, 31, 32, 33};
    static const oc_strides_style styles[] = {OC_STRIDES_PERMUTED, OC_STRIDES_PERMUTED,
                                              OC_STRIDES_CHANNELS_LAST, OC_STRIDES_SLICED,
                                              OC_STRIDES_OFFSET};
    oc_rng *rng = b->rng;
    int rank = (int)oc_rng_between(rng, theme->least_rank, theme->most_rank);
    int64_t size[4];
    for (int d = 0; d < rank; d++)
        size[d] = oc_rng_between(rng, rank == 1 ? 4 : 2, rank == 1 ? 12 : rank == 2 ? 6 : 4);
    if (rank > 2 && oc_rng_percent(rng, theme->images))
        size[rank - 1] = size[rank - 2] = oc_rng_between(rng, 6, 14);
    else if (oc_rng_percent(rng, theme->vectors))
        size[oc_rng_below(rng, rank)] = oc_rng_pick(rng, around_vector_widths);
    oc_value *input = oc_value_tensor(b->c->arena, b->dtype, rank, size);
    if (oc_rng_percent(rng, theme->strided))
        oc_strides_apply(rng, &input->tensor->layout,
                         theme->permutes ? OC_STRIDES_PERMUTED : oc_rng_pick(rng, styles));
    const oc_live *first = oc_builder_add_input(b, input);
    if (theme->shares_storage && oc_rng_percent(rng, 24)) /* a third of these programs start over */
        for (int views = 1 + oc_rng_below(rng, 2); views > 0; views--)
            oc_builder_add_alias(b, first);
}

/* Mostly the latest, which makes chains; else any, which gives a value several users. A write goes
 * as often to what earlier calls have read. */
static oc_live *pick_value(oc_builder *b, bool is_written)
{
    /* Inputs that alias matter only if the program uses more than one of them. */
    int aliases = 1;
    while (aliases < b->c->count && b->c->statements[aliases].value->tensor &&
           b->c->statements[aliases].value->tensor->base)
        aliases++;
    if (aliases > 1 && oc_rng_percent(b->rng, 45))
        return b->pool->pdata[oc_rng_below(b->rng, aliases)];
    oc_live *chosen = NULL;
    const oc_live *last = b->pool->len ? b->pool->pdata[b->pool->len - 1] : NULL;
    oc_live *source =
        last && last->call && last->call->count ? oc_builder_find(b, last->call->items[0]) : NULL;
    if (is_written && source && !source->may_overlap && oc_rng_percent(b->rng, 25))
        return source;
    int latest = is_written ? 60 : 70;
    bool takes_latest = oc_rng_percent(b->rng, latest);
    for (guint i = 0, seen = 0; i < b->pool->len; i++) {
        oc_live *value = b->pool->pdata[i];
        if (!value->is_final && !(is_written && value->may_overlap) &&
            !(b->wants_floats && value->tensor->dtype != b->dtype) &&
            (takes_latest || oc_rng_below(b->rng, (int)++seen) == 0))
            chosen = value;
    }
    return chosen;
}

static oc_live *repeat_call(oc_builder *b, const oc_value *call, oc_live *first);

/* Its mask or index is computed anew, or written in between, or simply used twice. */
static void renew_operand(oc_builder *b, oc_value **operand)
{
    oc_live *value = oc_builder_find(b, *operand), *again = NULL;
    if (value && value->call && oc_rng_percent(b->rng, 70))
        again = repeat_call(b, value->call, NULL);
    else if (value && value->tensor && value->tensor->dtype == OC_BOOL &&
             oc_rng_percent(b->rng, 50))
        oc_builder_add_named(b, "aten.logical_not_.default", (oc_value *const[]){*operand, NULL});
    if (again && !again->is_final && oc_tensors_are_alike(again->tensor, value->tensor))
        *operand = again->spelling;
    for (int i = 0; *operand && (*operand)->kind == OC_VALUE_LIST && i < (*operand)->count; i++)
        renew_operand(b, &(*operand)->items[i]);
}

/* Makes a call again, on `first` if that is given. Tracing remembers results and sizes, and must
 * tell what is the same from what only looks so. */
static oc_live *repeat_call(oc_builder *b, const oc_value *call, oc_live *first)
{
    const oc_op_rule *fitted = oc_rulebook_find(b->generator->rules, call->text);
    if (!fitted)
        return NULL;
    oc_value **bound = oc_arena_array(b->c->arena, oc_value *, fitted->op->parameter_count);
    oc_call_bind(fitted->op, oc_value_copy(b->c->arena, call), bound, NULL);
    for (int p = 1; first && p < fitted->op->parameter_count; p++)
        renew_operand(b, &bound[p]);
    if (first)
        bound[0] = first->spelling;
    oc_live *result = oc_builder_add_call(b, fitted, bound);
    return result || !oc_op_has_tag(fitted->op, "dynamic_output_shape")
               ? result
               : oc_builder_add_opaque(b, fitted->op, bound);
}

static void echo(oc_builder *b, const oc_live *result)
{
    oc_builder_mark mark = oc_builder_save(b);
    oc_live *first = result->call->count ? oc_builder_find(b, result->call->items[0]) : NULL;
    oc_live *other = first ? oc_builder_supply(b, first->tensor, first, false) : NULL;
    if (!other || !repeat_call(b, result->call, other))
        oc_builder_restore(b, mark);
}

static void maybe_echo(oc_builder *b, const oc_live *result)
{
    const oc_op *op =
        result && result->call ? oc_catalog_find(b->generator->catalog, result->call->text) : NULL;
    if (op && oc_rng_percent(b->rng, oc_op_has_tag(op, "dynamic_output_shape") ? 70 : 4))
        echo(b, result);
}

/* A compiler that takes a call for a no-op hands on its operand, which shows once that changes. */
static void maybe_overwrite_source(oc_builder *b, const oc_live *result, oc_live *source)
{
    if (result && result->call && !result->is_final && result->storage != source->storage &&
        oc_tensors_are_alike(result->tensor, source->tensor) && oc_rng_percent(b->rng, 35))
        oc_builder_draw_part(b, OC_PART_OVERWRITE, source, false);
}

/* For a write through a view. */
static oc_live *narrow_down(oc_builder *b, oc_live *value)
{
    oc_builder_mark mark = oc_builder_save(b);
    oc_live *view = oc_rng_percent(b->rng, 40)
                        ? oc_builder_trim(b, value)
                        : oc_builder_draw_part(b, OC_PART_VIEW, value, false);
    if (view && !view->is_final && !view->may_overlap)
        return view;
    oc_builder_restore(b, mark);
    return value;
}

static void grow(oc_builder *b, const oc_theme *theme, bool may_write, int calls)
{
    oc_part part = oc_theme_draw_part(theme, may_write, b->rng);
    for (int left = 3 * calls; b->calls < calls && left > 0; left--) {
        bool writes = part >= OC_PART_OVERWRITE && part != OC_PART_OUT;
        oc_live *first = pick_value(b, writes);
        if (first && writes && oc_rng_percent(b->rng, 45))
            first = narrow_down(b, first);
        const oc_live *result = first ? oc_builder_draw_part(b, part, first, false) : NULL;
        maybe_echo(b, result);
        if (theme->shares_storage)
            maybe_overwrite_source(b, result, first);
        /* Calls of one kind are what compilers merge: two views, two reductions, two writes. */
        if (oc_rng_percent(b->rng, part == OC_PART_REDUCTION ? 55 : 85))
            part = oc_theme_draw_part(theme, may_write, b->rng);
    }
}

static bool add_on_live_value(oc_builder *b, const oc_op_rule *fitted, const oc_theme *theme)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        oc_live *first = pick_value(b, oc_op_writes(fitted->op));
        oc_live *result = first ? oc_builder_draw_call(b, fitted, first) : NULL;
        if (result) {
            maybe_echo(b, result);
            if (theme->shares_storage)
                maybe_overwrite_source(b, result, first);
            return true;
        }
    }
    return false;
}

/* For an operator that no live value suits, or that has no rule: its call as it was drawn alone. */
static bool add_as_drawn(oc_builder *b, const oc_op *op, const oc_case *single)
{
    const oc_op_rule *fitted = oc_rulebook_find(b->generator->rules, op->name);
    oc_value **bound = oc_arena_array(b->c->arena, oc_value *, op->parameter_count);
    g_autoptr(GPtrArray) tensors = oc_case_collect(single, OC_VALUE_TENSOR);
    if (tensors->len > 0)
        b->dtype = ((const oc_value *)tensors->pdata[0])->tensor->dtype;
    if (single->count != 1 || single->returns || oc_op_has_tag(op, "inplace_view") ||
        !oc_call_bind(op, oc_value_copy(b->c->arena, single->statements[0].value), bound, NULL))
        return false;
    b->keeps_dtypes = true;
    oc_builder_connect(b, op, bound, NULL);
    b->keeps_dtypes = false;
    oc_live *result = fitted ? oc_builder_add_call(b, fitted, bound) : NULL;
    if (!result && (!fitted || oc_op_has_tag(op, "dynamic_output_shape") ||
                    (op->return_count == 0 && !fitted->is_foreach)))
        result = oc_builder_add_opaque(b, op, bound);
    maybe_echo(b, result);
    return result != NULL;
}

static int draw_length(oc_rng *rng, int most)
{
    int length = FEWEST_CALLS + oc_rng_below(rng, oc_rng_percent(rng, 92) ? 4 : 16);
    return MIN(length, most);
}

oc_case *oc_grow_program(const oc_generator *generator, const oc_op *op, const oc_case *single,
                         oc_program_spec spec, oc_rng *rng)
{
    if (oc_op_has_tag(op, "nondeterministic_seeded"))
        return NULL;
    rng->is_systematic = false;
    const oc_op_rule *fitted = oc_rulebook_find(generator->rules, op->name);
    const oc_theme *theme = oc_theme_choose(op, fitted, spec, rng);
    g_autoptr(oc_case) c = oc_case_new();
    g_autoptr(GPtrArray) pool = g_ptr_array_new();
    oc_builder b = {generator, c, rng, OC_F32, !spec.is_resized, pool};
    b.dtype = spec.is_differentiable ? OC_F32 : oc_rng_pick(rng, theme->dtypes);
    b.wants_floats = spec.is_differentiable;
    b.identities = theme->identities;
    int length = draw_length(rng, spec.most_calls);
    add_first_input(&b, theme);
    grow(&b, theme, !spec.is_differentiable,
         oc_rng_below(rng, MIN(length, theme->most_before + 1)));
    oc_part part = oc_op_part(fitted);
    oc_live *latest =
        part < OC_PART_OVERWRITE && oc_rng_percent(rng, 25) ? pick_value(&b, false) : NULL;
    if (latest)
        oc_builder_draw_part(&b, part, latest, false);
    if (!fitted || !add_on_live_value(&b, fitted, theme)) {
        oc_builder_restore(&b, (oc_builder_mark){0});
        if (!add_as_drawn(&b, op, single))
            return NULL;
    }
    /* A view that is only returned is made again outside the graph, which tests little. */
    grow(&b, theme, !spec.is_differentiable, MAX(length, b.calls + oc_op_is_view(op)));
    bool fits = b.calls >= FEWEST_CALLS && b.calls <= spec.most_calls + FEWEST_CALLS;
    return fits && oc_builder_finish(&b) ? g_steal_pointer(&c) : NULL;
}

oc_case *oc_make_hazard(const oc_generator *generator, const oc_op *op, bool is_traced, oc_rng *rng)
{
    static const oc_dtype dtypes[] = {OC_F32, OC_F32, OC_F32, OC_I64, OC_I64, OC_F64, OC_I32};
    const oc_op_rule *fitted = oc_rulebook_find(generator->rules, op->name);
    if (oc_hazard_turns(fitted) == 0)
        return NULL;
    rng->is_systematic = false;
    g_autoptr(oc_case) c = oc_case_new();
    g_autoptr(GPtrArray) pool = g_ptr_array_new();
    oc_builder b = {generator, c, rng, oc_rng_pick(rng, dtypes), !is_traced, pool};
    return oc_hazard_add(&b, fitted, is_traced) && oc_builder_finish(&b) ? g_steal_pointer(&c)
                                                                         : NULL;
}
