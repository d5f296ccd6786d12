/* What in-place, out=, _copy and _foreach_ forms add to the rule of their base. */
#include "cases/generate/strides.h"
#include "cases/rules/apply.h"
#include "cases/rules/domain.h"
#include "cases/rules/promotion.h"

#include <string.h>

enum { ATTEMPTS_PER_ITEM = 12, LONGEST_DRAWN_LIST = 3, OUT_FEATURE = 62 };

const oc_term *oc_result_as_argument(oc_arena *arena, const oc_term *result)
{
    if (result->kind == OC_TERM_LIST) {
        oc_term *list = oc_term_new(arena, OC_TERM_LIST, result->count);
        for (int i = 0; i < list->count; i++)
            list->items[i] = oc_result_as_argument(arena, result->items[i]);
        return list;
    }
    if (result->kind != OC_TERM_OUTPUT)
        return result;
    const oc_term *dtype = result->items[OC_OUTPUT_DTYPE], *shape = result->items[OC_OUTPUT_SIZE];
    const oc_term *strides = result->items[OC_OUTPUT_STRIDES];
    int64_t size[OC_MAX_RANK];
    if (dtype->kind != OC_TERM_DTYPE || !oc_term_get_ints(shape, size))
        return &oc_unknown;
    oc_tensor *tensor =
        oc_value_tensor(arena, (oc_dtype)dtype->integer, shape->count, size)->tensor;
    tensor->layout.offset = result->items[OC_OUTPUT_OFFSET]->integer;
    /* A result with strides and no offset has a storage of its own. */
    bool has_offset = result->items[OC_OUTPUT_OFFSET]->kind != OC_TERM_UNKNOWN;
    bool has_strides = oc_term_is_text(strides, "contiguous") ||
                       (strides->kind == OC_TERM_LIST && strides->count == shape->count &&
                        has_offset && oc_term_get_ints(strides, tensor->layout.stride));
    return oc_term_tensor(arena, tensor, has_strides ? OC_COMPUTED : OC_COMPUTED_WITHOUT_STRIDES);
}

static const oc_term *without_placement(oc_arena *arena, const oc_term *result)
{
    if (result->kind != OC_TERM_LIST && result->kind != OC_TERM_OUTPUT)
        return result;
    oc_term *copy = oc_term_new(arena, result->kind, result->count);
    for (int i = 0; i < copy->count; i++)
        copy->items[i] = result->kind == OC_TERM_LIST ? without_placement(arena, result->items[i])
                                                      : result->items[i];
    if (result->kind == OC_TERM_OUTPUT)
        copy->items[OC_OUTPUT_STRIDES] = copy->items[OC_OUTPUT_OFFSET] = &oc_none;
    return copy;
}

static bool may_overlap(const oc_term *tensor)
{
    return tensor->integer != OC_COMPUTED_WITHOUT_STRIDES &&
           oc_layout_may_overlap(&tensor->tensor->layout);
}

/* The first return goes into `self`, which keeps its dtype and its layout. */
static const oc_term *write_in_place(oc_evaluation *e, const oc_term *self, const oc_term *result)
{
    if (self->kind != OC_TERM_TENSOR || result->count == 0 ||
        result->items[0]->kind != OC_TERM_OUTPUT)
        return &oc_unknown;
    const oc_term *computed = result->items[0], *dtype = computed->items[OC_OUTPUT_DTYPE];
    oc_term *output =
        oc_output_new(e->arena, oc_attribute(e, self, "dtype"), oc_attribute(e, self, "size"));
    if (oc_operate(e, OC_SIGN_EQUAL, output->items[OC_OUTPUT_SIZE],
                   computed->items[OC_OUTPUT_SIZE]) == &oc_false)
        return oc_halt(e, OC_INVALID, "the result must have the size of the tensor that takes it");
    if (dtype->kind == OC_TERM_DTYPE && !oc_can_cast((oc_dtype)dtype->integer, self->tensor->dtype))
        return oc_halt(e, OC_INVALID,
                       "the result must cast to the dtype of the tensor that takes it");
    if (may_overlap(self))
        return oc_halt(e, OC_INVALID, "a tensor that is written must not overlap itself");
    output->items[OC_OUTPUT_STRIDES] = oc_attribute(e, self, "stride");
    output->items[OC_OUTPUT_OFFSET] = oc_attribute(e, self, "offset");
    output->items[OC_OUTPUT_VALUES] = computed->items[OC_OUTPUT_VALUES];
    output->items[OC_OUTPUT_SURROGATE_GRADIENT] = computed->items[OC_OUTPUT_SURROGATE_GRADIENT];
    oc_term *returns = oc_term_new(e->arena, OC_TERM_LIST, 1);
    returns->items[0] = output;
    return returns;
}

static const oc_term *apply_once(const oc_op_rule *fitted, const oc_parameter *parameters,
                                 oc_evaluation *e, const oc_term **arguments)
{
    const oc_term *result = oc_rule_run_clauses(fitted, parameters, e, arguments);
    if (result && fitted->is_copy)
        return without_placement(e->arena, result);
    if (result && fitted->is_in_place && !oc_op_has_tag(fitted->op, "inplace_view"))
        return write_in_place(e, arguments[0], result);
    return result;
}

static bool is_spread(const oc_parameter *parameter)
{
    return parameter->is_list && !oc_parameter_is_out(parameter);
}

/* Lists hold tensors of one size at each place, and a tensor that all places share is 0-dim. */
static void check_item_sizes(oc_evaluation *e, const oc_op *op, const oc_term **items)
{
    const oc_term *size = NULL;
    for (int p = 0; p < op->parameter_count; p++) {
        const oc_parameter *parameter = &op->parameters[p];
        if (parameter->type != OC_TYPE_TENSOR || oc_parameter_is_out(parameter))
            continue;
        const oc_term *own = items[p]->tensor ? oc_attribute(e, items[p], "size") : NULL;
        if (own && parameter->is_list && !size)
            size = own;
        if (!own || (parameter->is_list ? !oc_term_equal(own, size) : own->count > 0))
            oc_halt(e, OC_INVALID, "'%s' does not match the other tensors", parameter->name);
    }
}

static const oc_term *apply_to_item(const oc_op_rule *fitted, const oc_parameter *item_parameters,
                                    oc_evaluation *e, const oc_term **items)
{
    size_t bytes = sizeof(oc_term *) * (size_t)fitted->op->parameter_count;
    const oc_term **given = oc_arena_copy(e->arena, items, bytes);
    for (int attempt = 1;; attempt++) {
        const oc_term *result = apply_once(fitted, item_parameters, e, items);
        if (result)
            check_item_sizes(e, fitted->op, items);
        if (e->validity == OC_VALID)
            return result->count == 1 ? result->items[0] : &oc_unknown;
        if (!e->drawing || e->validity == OC_RULE_FAULT || attempt == ATTEMPTS_PER_ITEM)
            return NULL;
        e->validity = OC_VALID;
        e->drawing->rng->is_systematic = false;
        memcpy(items, given, bytes);
    }
}

static int count_items(oc_evaluation *e, const oc_op *op, const oc_term **arguments)
{
    int count = -1;
    for (int p = 0; p < op->parameter_count; p++) {
        if (!is_spread(&op->parameters[p]) || !arguments[p])
            continue;
        if (arguments[p]->kind != OC_TERM_LIST)
            oc_halt(e, OC_UNDECIDED, "'%s' is unknown", op->parameters[p].name);
        else if (arguments[p]->count == 0 || (count >= 0 && count != arguments[p]->count))
            oc_halt(e, OC_INVALID, "the lists must have one length, and not be empty");
        count = arguments[p]->count;
    }
    return count < 0 && e->drawing ? 1 + oc_rng_below(e->drawing->rng, LONGEST_DRAWN_LIST) : count;
}

static const oc_term *apply_to_each(const oc_op_rule *fitted, oc_evaluation *e,
                                    const oc_term **arguments)
{
    const oc_op *op = fitted->op;
    int count = count_items(e, op, arguments);
    if (e->validity != OC_VALID || count < 0)
        return oc_halt(e, OC_UNDECIDED, "no argument is a list");
    oc_parameter *item_parameters =
        oc_arena_copy(e->arena, op->parameters, sizeof(oc_parameter) * (size_t)op->parameter_count);
    for (int p = 0; p < op->parameter_count; p++) {
        item_parameters[p].is_list = false;
        if (is_spread(&op->parameters[p]) && !arguments[p])
            arguments[p] = oc_term_new(e->arena, OC_TERM_LIST, count);
    }
    oc_term *results = oc_term_new(e->arena, OC_TERM_LIST, count);
    const oc_term ***places = oc_arena_array(e->arena, const oc_term **, op->parameter_count);
    const oc_term **items = oc_arena_array(e->arena, const oc_term *, op->parameter_count);
    for (int i = 0; i < count; i++) {
        for (int p = 0; p < op->parameter_count; p++) {
            places[p] = is_spread(&op->parameters[p]) ? &arguments[p]->items[i] : &arguments[p];
            items[p] = *places[p];
        }
        if (!(results->items[i] = apply_to_item(fitted, item_parameters, e, items)))
            return NULL;
        for (int p = 0; p < op->parameter_count; p++)
            *places[p] = items[p];
        if (e->drawing) /* or every item would be the same */
            e->drawing->rng->is_systematic = false;
    }
    oc_term *returns = oc_term_new(e->arena, OC_TERM_LIST, 1);
    returns->items[0] = without_placement(e->arena, results);
    return returns;
}

/* Either empty, for the operator to resize, or of the right size in any layout. */
static const oc_term *draw_out(oc_evaluation *e, const oc_term *output, bool is_empty)
{
    if (output->kind == OC_TERM_LIST) {
        oc_term *list = oc_term_new(e->arena, OC_TERM_LIST, output->count);
        for (int i = 0; i < list->count; i++)
            list->items[i] = draw_out(e, output->items[i], is_empty);
        return list;
    }
    bool has_dtype =
        output->kind == OC_TERM_OUTPUT && output->items[OC_OUTPUT_DTYPE]->kind == OC_TERM_DTYPE;
    const oc_term *dtype =
        has_dtype ? output->items[OC_OUTPUT_DTYPE] : oc_term_dtype(e->arena, OC_F32);
    const oc_term *size = oc_term_ints(e->arena, (int64_t[]){0}, 1);
    if (!is_empty && has_dtype && oc_result_as_argument(e->arena, output)->tensor)
        size = output->items[OC_OUTPUT_SIZE];
    const oc_term *tensor = oc_result_as_argument(e->arena, oc_output_new(e->arena, dtype, size));
    oc_rng *rng = e->drawing->rng;
    if (!oc_layout_is_empty(&tensor->tensor->layout))
        oc_strides_apply(rng, &tensor->tensor->layout,
                         oc_strides_choose(rng, OUT_FEATURE + 1, true));
    return tensor;
}

static void check_out(oc_evaluation *e, const oc_term *out, const oc_term *output)
{
    if (out->kind == OC_TERM_LIST && output->kind == OC_TERM_LIST) {
        if (out->count != output->count)
            oc_halt(e, OC_INVALID, "there must be one out tensor for each result");
        for (int i = 0; i < MIN(out->count, output->count); i++)
            check_out(e, out->items[i], output->items[i]);
        return;
    }
    if (output->kind == OC_TERM_NONE) /* nothing is written there */
        return;
    if (out->kind != OC_TERM_TENSOR || output->kind != OC_TERM_OUTPUT) {
        oc_halt(e, OC_UNDECIDED, "the rule does not say what the out tensor takes");
        return;
    }
    const oc_term *size = oc_attribute(e, out, "size"), *dtype = oc_attribute(e, out, "dtype");
    if (may_overlap(out))
        oc_halt(e, OC_INVALID, "an out tensor must not overlap itself");
    if (!oc_layout_is_empty(&out->tensor->layout) &&
        oc_operate(e, OC_SIGN_EQUAL, size, output->items[OC_OUTPUT_SIZE]) == &oc_false)
        oc_halt(e, OC_INVALID, "an out tensor must be empty or have the size of the result");
    /* Some operators cast to it, some take their dtype from it, and some refuse. */
    if (!oc_term_equal(dtype, output->items[OC_OUTPUT_DTYPE]))
        oc_halt(e, OC_UNDECIDED, "the out tensor has another dtype than the result");
}

static const oc_term *write_to_outs(const oc_op *op, oc_evaluation *e, const oc_term **arguments,
                                    const oc_term *result)
{
    int outs = 0;
    for (int p = 0; p < op->parameter_count; p++) {
        if (!oc_parameter_is_out(&op->parameters[p]))
            continue;
        const oc_term *output = outs < result->count ? result->items[outs] : &oc_unknown;
        outs++;
        if (arguments[p])
            check_out(e, arguments[p], output);
        else if (op->parameters[p].is_list != (output->kind == OC_TERM_LIST))
            return oc_halt(e, OC_UNDECIDED, "the number of results is unknown");
        else
            arguments[p] = draw_out(e, output, oc_rng_feature(e->drawing->rng, OUT_FEATURE, 2));
    }
    return outs ? without_placement(e->arena, result) : result;
}

const oc_term *oc_rule_apply(const oc_op_rule *fitted, oc_evaluation *e, const oc_term **arguments)
{
    const oc_op *op = fitted->op;
    e->place = fitted->rule->place;
    const oc_term *result = fitted->is_foreach ? apply_to_each(fitted, e, arguments)
                                               : apply_once(fitted, op->parameters, e, arguments);
    if (result)
        result = write_to_outs(op, e, arguments, result);
    if (e->validity != OC_VALID)
        return NULL;
    if (op->return_count == 0 || result->kind == OC_TERM_UNKNOWN)
        return result;
    /* One rule may serve an overload that returns only the first of its outputs, as max does. */
    if (result->count < op->return_count)
        return oc_halt(e, OC_RULE_FAULT, "%s has %d returns, and the rule gives %d", op->name,
                       op->return_count, result->count);
    oc_term *returns = oc_arena_copy(e->arena, result, sizeof *result);
    returns->count = op->return_count;
    return returns;
}
