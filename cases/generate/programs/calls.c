/* Draws a call on a live value. The rule draws the other arguments; its fresh tensors are then
 * replaced by live ones, and some numbers by those that make the call look like an identity. */
#include "cases/generate/from_rule.h"
#include "cases/generate/programs/builder.h"
#include "cases/generate/scale.h"
#include "cases/model/call.h"

#include <string.h>

enum { ATTEMPTS = 8 };

static bool has_default_values(const oc_value *value)
{
    return value && value->tensor && !value->tensor->fill && !value->tensor->data;
}

/* A computed mask has no known count, which is what tracing must not confuse with another's. */
static void compute_mask(oc_builder *b, oc_value **mask)
{
    oc_live *input = oc_builder_add_input(b, *mask), *computed = NULL;
    if (oc_rng_percent(b->rng, 75))
        computed = oc_builder_add_named(b, "aten.bitwise_not.default",
                                        (oc_value *const[]){input->spelling, NULL});
    *mask = (computed ? computed : input)->spelling;
}

static void connect_one(oc_builder *b, const oc_op *op, const oc_parameter *parameter,
                        oc_value **argument, oc_live **first)
{
    if (*argument && (*argument)->tensor && (*argument)->tensor->dtype == OC_BOOL && *first &&
        oc_op_has_tag(op, "dynamic_output_shape")) {
        compute_mask(b, argument);
        return;
    }
    if (!has_default_values(*argument))
        return;
    oc_tensor *wanted = (*argument)->tensor;
    bool is_out = oc_parameter_is_out(parameter);
    /* The rules draw operands of any dtype, and few live values would match those. */
    if (*first && !is_out && !b->keeps_dtypes && wanted->dtype != OC_BOOL &&
        (*first)->tensor->dtype != OC_BOOL && oc_rng_percent(b->rng, 90))
        wanted->dtype = (*first)->tensor->dtype;
    /* They also lean to broadcasting, and a write can overlap only a source of its own size. */
    if (*first && op->parameters[0].is_written && !b->keeps_dtypes && op->parameter_count <= 3 &&
        wanted->dtype == (*first)->tensor->dtype && (b->feeds_back || oc_rng_percent(b->rng, 70))) {
        const oc_layout *own = &(*first)->tensor->layout;
        wanted = oc_value_tensor(b->c->arena, wanted->dtype, own->rank, own->size)->tensor;
    }
    oc_live *value =
        oc_builder_supply(b, wanted, *first, *first && (is_out || op->parameters[0].is_written));
    value = value ? value : oc_builder_add_input(b, *argument);
    *argument = value->spelling;
    *first = *first ? *first : value;
}

oc_live *oc_builder_connect(oc_builder *b, const oc_op *op, oc_value **bound, oc_live *first)
{
    for (int p = 0; p < op->parameter_count; p++) {
        bool is_list = bound[p] && bound[p]->kind == OC_VALUE_LIST;
        for (int i = 0; i < (is_list ? bound[p]->count : 1); i++)
            connect_one(b, op, &op->parameters[p], is_list ? &bound[p]->items[i] : &bound[p],
                        &first);
    }
    return first;
}

/* The length of the dim that the call works along, or of any. */
static int64_t length_along(oc_builder *b, const oc_op *op, oc_value *const *bound,
                            const oc_layout *layout)
{
    for (int p = 0; p < op->parameter_count; p++) {
        const oc_value *dim = bound[p] ? bound[p] : op->parameters[p].default_value;
        if (oc_parameter_names_dims(&op->parameters[p]) && dim && dim->kind == OC_VALUE_INT &&
            dim->integer >= -layout->rank && dim->integer < layout->rank)
            return layout->size[(dim->integer + layout->rank) % layout->rank];
    }
    return layout->size[oc_rng_below(b->rng, layout->rank)];
}

/* A factor of 0 or 1, or bounds that take in a whole dim. */
static void neutralise(oc_builder *b, const oc_op *op, oc_value **bound, const oc_layout *layout)
{
    int64_t length = layout->rank ? length_along(b, op, bound, layout) : 1;
    for (int p = 0; p < op->parameter_count; p++) {
        const oc_parameter *parameter = &op->parameters[p];
        const char *name = parameter->name;
        if (parameter->is_list || strstr(name, "dim") || oc_rng_percent(b->rng, 12))
            continue;
        if (parameter->type == OC_TYPE_SCALAR)
            bound[p] = oc_value_int(b->c->arena, oc_rng_below(b->rng, 2));
        else if (parameter->type == OC_TYPE_INT)
            bound[p] =
                oc_value_int(b->c->arena, strstr(name, "step") ? 1
                                          : strstr(name, "start") || strstr(name, "offset") ||
                                                  strstr(name, "index")
                                              ? 0
                                              : length + oc_rng_percent(b->rng, 20));
    }
}

/* The view that X_scatter writes into is X with the same arguments. */
static oc_live *add_matching_view(oc_builder *b, const oc_op *scatter, oc_value *const *bound)
{
    const char *suffix = strstr(scatter->name, "_scatter.");
    g_autofree char *name =
        suffix ? g_strdup_printf("%.*s.default", (int)(suffix - scatter->name), scatter->name)
               : NULL;
    g_autoptr(GPtrArray) views = name ? oc_catalog_overloads(b->generator->catalog, name) : NULL;
    for (guint i = 0; views && i < views->len; i++) {
        const oc_op_rule *view = oc_rulebook_find(b->generator->rules, views->pdata[i]);
        if (!view || !oc_op_is_view(view->op))
            continue;
        oc_value **own = oc_arena_array(b->c->arena, oc_value *, view->op->parameter_count);
        for (int p = 0; p < view->op->parameter_count; p++) {
            int same = oc_op_find_parameter(scatter, view->op->parameters[p].name);
            own[p] = same < 0 ? NULL : bound[same];
        }
        oc_live *added = oc_builder_add_call(b, view, own);
        if (added)
            return added;
    }
    return NULL;
}

static oc_value **draw_arguments(oc_builder *b, const oc_op_rule *fitted, const oc_live *first)
{
    oc_arena *arena = b->c->arena;
    const oc_op *op = fitted->op;
    const oc_term **terms = oc_arena_array(arena, const oc_term *, op->parameter_count);
    oc_value **values = oc_arena_array(arena, oc_value *, op->parameter_count);
    terms[0] = oc_builder_term(b, first);
    values[0] = oc_value_copy(arena, first->spelling);
    if (op->parameters[0].is_list) {
        int count =
            fitted->is_foreach ? 1 + oc_rng_percent(b->rng, 25) : 2 + oc_rng_below(b->rng, 2);
        oc_term *list = oc_term_new(arena, OC_TERM_LIST, count);
        values[0] = oc_value_list(arena, count);
        for (int i = 0; i < count; i++) {
            const oc_layout *layout = &first->tensor->layout;
            list->items[i] = terms[0];
            values[0]->items[i] =
                i ? oc_value_tensor(arena, first->tensor->dtype, layout->rank, layout->size)
                  : first->spelling;
        }
        terms[0] = list;
    }
    oc_drawn_call drawn =
        oc_draw_call(arena, b->rng, &(oc_call_spec){fitted, terms, values, .is_hasty = true});
    return drawn.call && oc_call_bind(op, drawn.call, values, NULL) ? values : NULL;
}

/* A call that takes strides needs a storage whose layout the rules know. A copy has one, which
 * differs from that of its source if that is a part of something. */
static oc_live *give_own_storage(oc_builder *b, oc_live *value)
{
    if (!value->call && value == oc_builder_root(b, value) && oc_rng_percent(b->rng, 50))
        return value;
    oc_live *part = oc_rng_percent(b->rng, 60) ? oc_builder_trim(b, value) : NULL;
    oc_value *format = oc_value_text(b->c->arena, OC_VALUE_CONSTANT, "contiguous_format");
    return oc_builder_add_named(b, "aten.clone.default",
                                (oc_value *const[]){(part ? part : value)->spelling, format, NULL});
}

/* Most calls in real code leave out what they can. */
static void use_defaults(const oc_op *op, oc_value **bound)
{
    for (int p = 0; p < op->parameter_count; p++)
        if (op->parameters[p].default_value && op->parameters[p].type != OC_TYPE_TENSOR)
            bound[p] = NULL;
}

oc_live *oc_builder_draw_call(oc_builder *b, const oc_op_rule *fitted, oc_live *first)
{
    const oc_op *op = fitted->op;
    oc_builder_mark mark = oc_builder_save(b);
    if (oc_op_find_parameter(op, "storage_offset") >= 0)
        first = give_own_storage(b, first);
    bool takes_tensor =
        first && op->parameter_count > 0 && op->parameters[0].type == OC_TYPE_TENSOR;
    oc_value **bound = takes_tensor ? draw_arguments(b, fitted, first) : NULL;
    if (!bound) {
        oc_builder_restore(b, mark);
        return NULL;
    }
    if (oc_rng_percent(b->rng, b->identities))
        neutralise(b, op, bound, &first->tensor->layout);
    else if (oc_op_is_fused(fitted) && oc_rng_percent(b->rng, 35))
        use_defaults(op, bound);
    oc_live *view = oc_rng_percent(b->rng, 45) ? add_matching_view(b, op, bound) : NULL;
    if (view)
        bound[1] = view->spelling;
    /* The rule has vouched for the call with the mask that it drew. */
    int calls = b->calls;
    oc_builder_connect(b, op, bound, first);
    oc_live *result = oc_builder_add_call(b, fitted, bound);
    if (!result && b->calls > calls && oc_op_has_tag(op, "dynamic_output_shape") &&
        !oc_op_writes(op))
        result = oc_builder_add_opaque(b, op, bound);
    if (!result)
        oc_builder_restore(b, mark);
    return result;
}

/* A result that rounds can hide a small error, and shuts out the calls that would magnify one. A
 * single number leaves little for later calls to do. */
static bool is_welcome(oc_builder *b, const oc_live *result, const oc_live *first, oc_part part)
{
    bool rounds = first->storage->is_exact && !result->is_final && !result->storage->is_exact;
    if (part == OC_PART_POINTWISE && rounds)
        return oc_rng_percent(b->rng, 25);
    if (part == OC_PART_MASKING)
        return result->is_final;
    return result->is_final || oc_layout_numel(&result->tensor->layout) > 1 ||
           oc_rng_percent(b->rng, b->calls > 1 ? 40 : 8);
}

oc_live *oc_builder_draw_part(oc_builder *b, oc_part part, oc_live *first, bool keeps_type)
{
    const GPtrArray *ops = b->generator->program_ops->by_part[part];
    oc_builder_mark mark = oc_builder_save(b);
    /* Operands are made by calls, whose operands are made by calls. */
    if (ops->len == 0 || b->depth == 2)
        return NULL;
    b->depth++;
    oc_live *result = NULL;
    for (int attempt = 0; !result && attempt < ATTEMPTS; attempt++) {
        result = oc_builder_draw_call(b, ops->pdata[oc_rng_below(b->rng, (int)ops->len)], first);
        bool fits =
            result && (!keeps_type ||
                       (!result->is_final && oc_tensors_are_alike(result->tensor, first->tensor)));
        if (fits && (part >= OC_PART_OVERWRITE || is_welcome(b, result, first, part)))
            break;
        oc_builder_restore(b, mark);
        result = NULL;
    }
    b->depth--;
    return result;
}
