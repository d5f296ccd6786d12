#include "cases/generate/programs/builder.h"

#include "cases/model/call.h"
#include "cases/rules/apply.h"
#include "cases/rules/ruling.h"

#include <string.h>

enum { MOST_LISTED = 200, MOST_ELEMENTS = 4096, MOST_RANK = 5, MOST_ITEMS = 3 };

oc_builder_mark oc_builder_save(const oc_builder *b)
{
    return (oc_builder_mark){b->c->count, b->calls, b->pool->len};
}

void oc_builder_restore(oc_builder *b, oc_builder_mark mark)
{
    b->c->count = mark.statements;
    b->calls = mark.calls;
    g_ptr_array_set_size(b->pool, (int)mark.values);
}

static oc_dtype_class class_of(const oc_tensor *tensor)
{
    return oc_dtype_describe(tensor->dtype)->class;
}

bool oc_tensors_are_alike(const oc_tensor *a, const oc_tensor *b)
{
    bool is_alike = a->dtype == b->dtype && a->layout.rank == b->layout.rank;
    for (int d = 0; is_alike && d < a->layout.rank; d++)
        is_alike = a->layout.size[d] == b->layout.size[d];
    return is_alike;
}

static bool is_same_spelling(const oc_value *a, const oc_value *b)
{
    if (a->kind == OC_VALUE_ITEM && b->kind == OC_VALUE_ITEM)
        return a->integer == b->integer && is_same_spelling(a->items[0], b->items[0]);
    return a->kind == OC_VALUE_NAME && b->kind == OC_VALUE_NAME && g_str_equal(a->text, b->text);
}

oc_live *oc_builder_find(const oc_builder *b, const oc_value *spelling)
{
    for (guint i = 0; spelling && i < b->pool->len; i++)
        if (is_same_spelling(((oc_live *)b->pool->pdata[i])->spelling, spelling))
            return b->pool->pdata[i];
    return NULL;
}

oc_live *oc_builder_root(const oc_builder *b, const oc_live *value)
{
    return b->pool->pdata[value->storage->root];
}

const oc_term *oc_builder_term(const oc_builder *b, const oc_live *value)
{
    return oc_term_tensor(b->c->arena, value->tensor,
                          value->knows_strides ? OC_COMPUTED : OC_COMPUTED_WITHOUT_STRIDES);
}

static oc_value *add_statement(oc_builder *b, oc_value *value)
{
    const char *name = oc_arena_printf(b->c->arena, "%c%d", value->tensor ? 'x' : 'v', b->c->count);
    oc_case_append(b->c, name, oc_value_copy(b->c->arena, value));
    b->c->statements[b->c->count - 1].value->keyword = NULL;
    return oc_value_text(b->c->arena, OC_VALUE_NAME, name);
}

/* Without a storage, it gets one of its own. */
static oc_live *add_live(oc_builder *b, oc_live value, bool is_exact)
{
    /* Compiled code keeps a half-precision intermediate in single precision. */
    bool is_half =
        value.tensor && (value.tensor->dtype == OC_F16 || value.tensor->dtype == OC_BF16);
    oc_storage own = {is_exact && !(is_half && value.call), (int)b->pool->len};
    value.storage = value.storage ? value.storage : oc_arena_copy(b->c->arena, &own, sizeof own);
    g_ptr_array_add(b->pool, oc_arena_copy(b->c->arena, &value, sizeof value));
    return b->pool->pdata[b->pool->len - 1];
}

/* No two are equal and none is zero, so no index is tied and a misplaced element shows. */
static oc_value *list_distinct_integers(oc_builder *b, int count)
{
    int places[MOST_LISTED], lowest = -oc_rng_below(b->rng, count + 1);
    for (int i = 0; i < count; i++)
        places[i] = i;
    oc_rng_shuffle(b->rng, places, count);
    oc_value *list = oc_value_list(b->c->arena, count);
    for (int i = 0; i < count; i++)
        list->items[i] = oc_value_int(b->c->arena, lowest + places[i] + (lowest + places[i] >= 0));
    return list;
}

oc_live *oc_builder_add_input(oc_builder *b, oc_value *value)
{
    oc_tensor *tensor = value->tensor;
    int64_t numel = oc_layout_numel(&tensor->layout);
    bool may_overlap = oc_layout_may_overlap(&tensor->layout);
    const oc_dtype_info *dtype = oc_dtype_describe(tensor->dtype);
    if (b->lists_values && !tensor->fill && !tensor->data && !may_overlap && numel > 1 &&
        numel <= MOST_LISTED && dtype->is_signed && dtype->bytes >= 4)
        tensor->data = list_distinct_integers(b, (int)numel);
    return add_live(b, (oc_live){add_statement(b, value), tensor, true, may_overlap}, true);
}

void oc_builder_add_alias(oc_builder *b, const oc_live *base)
{
    const oc_layout *whole = &base->tensor->layout;
    int64_t numel = oc_layout_numel(whole);
    bool is_flat = numel == oc_layout_storage(whole) && oc_rng_percent(b->rng, 15);
    oc_value *value = oc_value_tensor(b->c->arena, base->tensor->dtype, is_flat ? 1 : whole->rank,
                                      is_flat ? &numel : whole->size);
    oc_layout *part = &value->tensor->layout;
    for (int d = 0; !is_flat && d < part->rank; d++)
        part->stride[d] = whole->stride[d];
    int dim = oc_rng_below(b->rng, part->rank), step = oc_rng_percent(b->rng, 20) ? 2 : 1;
    int64_t length = part->size[dim];
    part->size[dim] = oc_rng_between(b->rng, 1, (length + step - 1) / step);
    int64_t start = oc_rng_between(b->rng, 0, length - 1 - (part->size[dim] - 1) * step);
    part->offset = whole->offset + start * part->stride[dim];
    part->stride[dim] *= step;
    value->tensor->base = base->spelling->text;
    oc_live view = {add_statement(b, value), value->tensor, true, base->may_overlap,
                    .storage = base->storage};
    add_live(b, view, true);
}

/* How the rules are to see live values. */
typedef enum { AS_KNOWN, AS_MODELLED, AS_INTEGERS } viewpoint;

static const oc_term *term_of(const oc_builder *b, const oc_value *value, viewpoint view)
{
    oc_arena *arena = b->c->arena;
    const oc_live *live = oc_builder_find(b, value);
    oc_tensor *tensor = live ? live->tensor : value->tensor;
    if (tensor && view == AS_INTEGERS && class_of(tensor) == OC_CLASS_FLOAT) {
        tensor = oc_arena_copy(arena, tensor, sizeof *tensor);
        tensor->dtype = OC_I64;
    }
    if (live && view == AS_KNOWN)
        return oc_builder_term(b, live);
    if (tensor)
        return oc_term_tensor(arena, tensor,
                              !live && (tensor->fill || tensor->data) ? 0 : OC_COMPUTED);
    if (value->kind != OC_VALUE_LIST)
        return oc_term_from_scalar(arena, value);
    oc_term *list = oc_term_new(arena, OC_TERM_LIST, value->count);
    for (int i = 0; i < value->count; i++)
        list->items[i] = term_of(b, value->items[i], view);
    return list;
}

/* The call's returns, or NULL unless the rule finds it valid. */
static const oc_term *predict(const oc_builder *b, const oc_op_rule *fitted, oc_value *const *bound,
                              viewpoint view)
{
    oc_arena *arena = b->c->arena;
    const oc_op *op = fitted->op;
    const oc_term **terms = oc_arena_array(arena, const oc_term *, op->parameter_count);
    for (int p = 0; p < op->parameter_count; p++) {
        terms[p] = bound[p]
                       ? oc_parameter_widen(arena, &op->parameters[p], term_of(b, bound[p], view))
                       : oc_parameter_default(arena, &op->parameters[p]);
        if (!terms[p])
            return NULL;
    }
    return oc_rule_apply(fitted, &(oc_evaluation){arena, .device = "cpu"}, terms);
}

static const oc_term *first_output(const oc_term *returns)
{
    while (returns && returns->kind == OC_TERM_LIST)
        returns = returns->count ? returns->items[0] : NULL;
    return returns && returns->kind == OC_TERM_OUTPUT ? returns : NULL;
}

typedef struct {
    GPtrArray *read, *written; /* of oc_live */
    bool is_exact, is_row_major;
} operands;

static bool is_row_major(const oc_layout *layout)
{
    int64_t inner = 0;
    for (int d = layout->rank; d-- > 0;) {
        if (layout->size[d] > 1 && layout->stride[d] <= inner)
            return false;
        inner = layout->size[d] > 1 ? layout->stride[d] : inner;
    }
    return true;
}

static void gather(const oc_builder *b, const oc_value *value, bool is_written, operands *found)
{
    oc_live *live = oc_builder_find(b, value);
    if (live) {
        g_ptr_array_add(is_written ? found->written : found->read, live);
        found->is_exact &= live->storage->is_exact;
        found->is_row_major &= live->knows_strides && is_row_major(&live->tensor->layout);
    } else if (value && value->tensor) {
        found->is_row_major &= is_row_major(&value->tensor->layout);
    }
    for (int i = 0; value && value->kind == OC_VALUE_LIST && i < value->count; i++)
        gather(b, value->items[i], is_written, found);
}

static operands list_operands(const oc_builder *b, const oc_op *op, oc_value *const *bound)
{
    operands found = {g_ptr_array_new(), g_ptr_array_new(), true, true};
    for (int p = 0; p < op->parameter_count; p++)
        gather(b, bound[p], op->parameters[p].is_written, &found);
    return found;
}

static void operands_clear(operands *found)
{
    g_ptr_array_unref(found->read);
    g_ptr_array_unref(found->written);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(operands, operands_clear)

/* Eager leaves it to the order of its loop what a write does to an operand that it overlaps. */
static bool is_race(const operands *found)
{
    for (guint w = 0; w < found->written->len; w++) {
        const oc_live *target = found->written->pdata[w];
        bool races = target->may_overlap || oc_layout_is_empty(&target->tensor->layout);
        for (guint r = 0; r < found->read->len; r++)
            races |= ((const oc_live *)found->read->pdata[r])->storage == target->storage;
        for (guint other = 0; other < w; other++)
            races |= ((const oc_live *)found->written->pdata[other])->storage == target->storage;
        if (races)
            return true;
    }
    return false;
}

static bool is_of_use(const oc_builder *b, const oc_tensor *result, const oc_live *viewed)
{
    int64_t numel = oc_layout_numel(&result->layout);
    oc_dtype dtype = result->dtype;
    /* The bits of a float would show the sign of a zero. */
    if (viewed && dtype != viewed->tensor->dtype &&
        (class_of(result) != OC_CLASS_INT || class_of(viewed->tensor) != OC_CLASS_INT))
        return false;
    return numel > 0 && numel <= MOST_ELEMENTS && result->layout.rank <= MOST_RANK &&
           (dtype == b->dtype || dtype == OC_BOOL || dtype == OC_I32 || dtype == OC_I64 ||
            dtype == OC_F32 || dtype == OC_F64);
}

static bool has_only_floats(const oc_term *returns)
{
    for (int i = 0; returns->kind == OC_TERM_LIST && i < returns->count; i++)
        if (!has_only_floats(returns->items[i]))
            return false;
    return returns->kind != OC_TERM_OUTPUT ||
           oc_dtype_describe((oc_dtype)returns->items[OC_OUTPUT_DTYPE]->integer)->class ==
               OC_CLASS_FLOAT;
}

/* An operator that gives integers for integers does not round. */
static bool keeps_exactness(const oc_builder *b, const oc_op_rule *fitted, oc_value *const *bound)
{
    const oc_term *output = first_output(predict(b, fitted, bound, AS_INTEGERS));
    return output && !has_only_floats(output) && !strstr(fitted->op->name, "avg");
}

typedef struct {
    const oc_value *call;
    const oc_live *viewed;
    bool is_exact, is_row_major;
} origin;

static oc_live *add_result(oc_builder *b, oc_value *spelling, const oc_term *known,
                           const oc_term *modelled, origin from)
{
    const oc_term *honest = oc_result_as_argument(b->c->arena, known);
    const oc_term *model = oc_result_as_argument(b->c->arena, modelled);
    oc_live value = {spelling, model->tensor, .call = from.call};
    value.is_final =
        !model->tensor || !honest->tensor || !g_str_equal(oc_output_uniqueness(known), "exact");
    value.storage = from.viewed ? from.viewed->storage : NULL;
    if (value.is_final)
        return add_live(b, value, false);
    value.knows_strides = honest->integer == OC_COMPUTED || (!from.viewed && from.is_row_major);
    value.may_overlap =
        oc_layout_may_overlap(&value.tensor->layout) || (from.viewed && from.viewed->may_overlap);
    return add_live(b, value, from.is_exact || class_of(value.tensor) <= OC_CLASS_INT);
}

/* Returns the first of them. */
static oc_live *add_results(oc_builder *b, oc_value *spelling, const oc_term *known,
                            const oc_term *modelled, origin from)
{
    if (known->kind == OC_TERM_OUTPUT)
        return known->items[OC_OUTPUT_AUXILIARY]->integer
                   ? NULL
                   : add_result(b, spelling, known, modelled, from);
    oc_live *first = NULL;
    for (int i = 0; known->kind == OC_TERM_LIST && i < MIN(known->count, MOST_ITEMS); i++) {
        oc_value *item = oc_value_list(b->c->arena, 1);
        *item = (oc_value){OC_VALUE_ITEM, .integer = i, .count = 1, .items = item->items};
        item->items[0] = spelling;
        const oc_term *model = i < modelled->count ? modelled->items[i] : known->items[i];
        oc_live *added = add_results(b, item, known->items[i], model, from);
        first = first ? first : added;
    }
    return first;
}

/* Returns the name of its result, or NULL if it writes. */
static oc_value *write_call(oc_builder *b, const oc_op *op, oc_value *const *bound,
                            const operands *found, bool is_exact)
{
    oc_value **copies = oc_arena_array(b->c->arena, oc_value *, op->parameter_count);
    for (int p = 0; p < op->parameter_count; p++)
        copies[p] = oc_value_copy(b->c->arena, bound[p]);
    oc_value *name = add_statement(b, oc_call_build(b->c->arena, op, copies));
    b->calls++;
    for (guint i = 0; i < found->read->len; i++)
        ((oc_live *)found->read->pdata[i])->is_read = true;
    for (guint i = 0; i < found->written->len; i++) {
        oc_live *target = found->written->pdata[i];
        target->is_read = true;
        target->storage->is_exact &=
            class_of(target->tensor) <= OC_CLASS_INT ||
            (is_exact && oc_dtype_describe(target->tensor->dtype)->bytes >= 4);
        oc_builder_root(b, target)->is_read = false;
    }
    if (found->written->len == 0 && op->return_count > 0)
        return name;
    b->c->statements[b->c->count - 1].name = NULL;
    return NULL;
}

/* Such a call sees where its operand's elements lie, and what lies between them. */
static bool may_take_strides(const oc_builder *b, const oc_live *first)
{
    return first && first->knows_strides && first == oc_builder_root(b, first) &&
           oc_layout_is_contiguous(&first->tensor->layout);
}

oc_live *oc_builder_add_call(oc_builder *b, const oc_op_rule *fitted, oc_value *const *bound)
{
    const oc_op *op = fitted->op;
    g_auto(operands) found = list_operands(b, op, bound);
    const oc_live *first = op->parameter_count ? oc_builder_find(b, bound[0]) : NULL;
    const oc_term *returns = predict(b, fitted, bound, AS_KNOWN), *output = first_output(returns);
    if (!output || is_race(&found) ||
        (oc_op_find_parameter(op, "storage_offset") >= 0 && !may_take_strides(b, first)) ||
        (!found.is_exact && (oc_op_is_discontinuous(op) || !has_only_floats(returns))))
        return NULL;
    origin from = {NULL, oc_op_is_view(op) ? first : NULL,
                   found.is_exact && keeps_exactness(b, fitted, bound), found.is_row_major};
    const oc_tensor *result = oc_result_as_argument(b->c->arena, output)->tensor;
    const oc_term *model = from.viewed ? predict(b, fitted, bound, AS_MODELLED) : returns;
    bool is_loose = !g_str_equal(oc_output_uniqueness(output), "exact");
    /* Eager shares storage there, and the schema tells the compiler that it does not. */
    bool is_secret_view = !from.viewed && found.written->len == 0 &&
                          output->items[OC_OUTPUT_OFFSET]->kind != OC_TERM_NONE;
    if (!model || is_secret_view || (result && !is_of_use(b, result, from.viewed)) ||
        (is_loose && found.written->len > 0))
        return NULL;
    oc_value *name = write_call(b, op, bound, &found, from.is_exact);
    if (!name)
        return found.written->len ? found.written->pdata[0] : NULL;
    from.call = b->c->statements[b->c->count - 1].value;
    bool is_one = op->return_count == 1;
    return add_results(b, name, is_one ? returns->items[0] : returns,
                       is_one ? model->items[0] : model, from);
}

oc_live *oc_builder_add_named(oc_builder *b, const char *op, oc_value *const *arguments)
{
    const oc_op_rule *fitted = oc_rulebook_find(b->generator->rules, op);
    if (!fitted)
        return NULL;
    oc_value **bound = oc_arena_array(b->c->arena, oc_value *, fitted->op->parameter_count);
    for (int p = 0; p < fitted->op->parameter_count && arguments[p]; p++)
        bound[p] = arguments[p];
    return oc_builder_add_call(b, fitted, bound);
}

oc_live *oc_builder_add_opaque(oc_builder *b, const oc_op *op, oc_value *const *bound)
{
    g_auto(operands) found = list_operands(b, op, bound);
    if (is_race(&found) || !found.is_exact)
        return NULL;
    oc_value *name = write_call(b, op, bound, &found, false);
    if (!name)
        return found.written->len ? found.written->pdata[0] : NULL;
    const oc_value *call = b->c->statements[b->c->count - 1].value;
    return add_live(b, (oc_live){name, .is_final = true, .call = call}, false);
}
