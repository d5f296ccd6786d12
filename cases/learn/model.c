#include "cases/learn/model.h"

#include "cases/model/call.h"
#include "cases/model/elements.h"
#include "cases/notation/notation.h"

#include <string.h>

enum { MOST_REPEATED = 4096 };

/* A knob may move one use of a symbol and leave the others. */
static void make_static(oc_value *value)
{
    value->symbol = 0;
    for (int d = 0; value->tensor && d < value->tensor->layout.rank; d++)
        value->tensor->symbol[d] = 0;
    for (int i = 0; i < value->count; i++)
        make_static(value->items[i]);
}

static oc_value **bind(const oc_model *model, const oc_value *example)
{
    const oc_op *op = model->op;
    oc_value **bound = oc_arena_array(model->arena, oc_value *, op->parameter_count);
    oc_value *call = oc_value_copy(model->arena, example);
    make_static(call);
    oc_call_bind(op, call, bound, NULL);
    for (int p = 0; p < op->parameter_count; p++)
        if (!bound[p])
            bound[p] = oc_value_copy(model->arena, op->parameters[p].default_value);
    return bound;
}

oc_model *oc_model_new(const oc_op *op, const oc_value *example, oc_kernel *kernel)
{
    oc_model *model = g_new(oc_model, 1);
    *model = (oc_model){oc_arena_new(), op, kernel, .others = g_ptr_array_new()};
    model->index_limits = g_array_new(false, false, sizeof(int64_t));
    model->bound = bind(model, example);
    int room = 0;
    for (int p = 0; p < op->parameter_count; p++)
        room += MAX(model->bound[p]->count, 1);
    model->leaves = oc_arena_array(model->arena, oc_leaf, room);
    for (int p = 0; p < op->parameter_count; p++) {
        const oc_value *argument = model->bound[p];
        if (argument->kind != OC_VALUE_LIST)
            model->leaves[model->leaf_count++] = (oc_leaf){p, OC_WHOLE, argument};
        for (int i = 0; i < argument->count; i++)
            model->leaves[model->leaf_count++] = (oc_leaf){p, i, argument->items[i]};
    }
    return model;
}

void oc_model_free(oc_model *model)
{
    if (!model)
        return;
    g_ptr_array_unref(model->others);
    g_array_unref(model->index_limits);
    oc_arena_free(model->arena);
    g_free(model);
}

void oc_model_add_other(oc_model *model, const oc_value *example)
{
    g_ptr_array_add(model->others, bind(model, example));
}

oc_value *oc_leaf_in(const oc_leaf *leaf, oc_value *const *bound)
{
    oc_value *argument = bound[leaf->parameter];
    if (leaf->item == OC_WHOLE)
        return argument;
    return leaf->item < argument->count ? argument->items[leaf->item] : NULL;
}

const oc_knob *oc_model_add_knob(oc_model *model, const oc_knob *knob)
{
    if (knob->setting_count < 2 || model->knob_count == OC_MOST_KNOBS)
        return NULL;
    model->knobs[model->knob_count] = *knob;
    return &model->knobs[model->knob_count++];
}

const oc_knob *oc_model_find_knob(const oc_model *model, oc_knob_kind kind, int leaf, int dim)
{
    for (const oc_knob *knob = model->knobs; knob < model->knobs + model->knob_count; knob++)
        for (int i = 0; knob->kind == kind && knob->setting_count > 1 && i < knob->place_count; i++)
            if (knob->places[i].leaf == leaf && knob->places[i].dim == dim)
                return knob;
    return NULL;
}

static void repeat_first_dim(oc_arena *arena, oc_tensor *tensor, int times)
{
    int64_t size[OC_MAX_RANK * 2];
    int rank = 0;
    for (int d = 0; d < tensor->layout.rank; d++)
        for (int k = 0; k < (d ? 1 : times); k++)
            size[rank++] = k ? MIN(tensor->layout.size[d], 2) : tensor->layout.size[d];
    const oc_tensor *shaped = oc_value_tensor(arena, tensor->dtype, rank, size)->tensor;
    tensor->layout = shaped->layout;
    tensor->symbol = shaped->symbol;
}

static void apply(oc_arena *arena, const oc_turn *turn, oc_value *value, int dim)
{
    int64_t number = turn->setting->integer;
    if (turn->knob->kind == OC_KNOB_LITERAL || (turn->knob->kind == OC_KNOB_SIZE && dim < 0))
        *value = *oc_value_copy(arena, turn->setting);
    else if (turn->knob->kind == OC_KNOB_SIZE)
        value->tensor->layout.size[dim] = number;
    else if (turn->knob->kind == OC_KNOB_BATCH)
        repeat_first_dim(arena, value->tensor, (int)number);
    else
        value->tensor->dtype = (oc_dtype)number;
}

static int64_t size_of(const oc_knob *knob, const oc_turn *turns, int count)
{
    for (int i = 0; i < count; i++)
        if (turns[i].knob == knob)
            return turns[i].setting->integer;
    return knob->settings[0]->integer;
}

/* `limit` is what indices must stay below, or 0. */
static void refill(oc_arena *arena, oc_tensor *tensor, const oc_tensor *example, int64_t limit)
{
    const oc_dtype_info *now = oc_dtype_describe(tensor->dtype),
                        *was = oc_dtype_describe(example->dtype);
    int64_t count = oc_layout_numel(&tensor->layout), had = oc_layout_numel(&example->layout);
    tensor->grad &= now->class >= OC_CLASS_FLOAT;
    tensor->conj = tensor->neg = false;
    tensor->layout.offset = 0;
    oc_layout_set_default_strides(&tensor->layout);
    if (now->class != was->class || count == 0 || had == 0) {
        oc_tensor_clear_values(tensor);
    } else if (tensor->data || (limit && oc_tensor_has_values(example))) {
        oc_value *list = oc_value_list(arena, count > MOST_REPEATED ? 1 : (int)count);
        for (int i = 0; i < list->count; i++) {
            oc_value element = oc_tensor_element(example, 0, i % had);
            element.integer = limit ? element.integer % limit : element.integer;
            list->items[i] = oc_value_copy(arena, &element);
        }
        oc_tensor_clear_values(tensor);
        if (list->count == count)
            tensor->data = list;
        else if (now->class <= OC_CLASS_INT)
            tensor->fill = list->items[0];
    }
}

static bool values_fit_dtype(const oc_value *tensor)
{
    g_autoptr(oc_arena) scratch = oc_arena_new();
    g_autoptr(GString) text = g_string_new(NULL);
    oc_value_print(text, tensor);
    return oc_value_parse(scratch, text->str, NULL) != NULL;
}

oc_value **oc_model_turn(const oc_model *model, oc_arena *arena, const oc_turn *turns, int count)
{
    oc_value **bound = oc_arena_array(arena, oc_value *, model->op->parameter_count);
    for (int p = 0; p < model->op->parameter_count; p++)
        bound[p] = oc_value_copy(arena, model->bound[p]);
    /* The later kinds take away dims and tensors that the earlier ones name. */
    for (oc_knob_kind kind = OC_KNOB_SIZE; kind <= OC_KNOB_LITERAL; kind++)
        for (const oc_turn *turn = turns; turn < turns + count; turn++)
            for (int i = 0; turn->knob->kind == kind && i < turn->knob->place_count; i++) {
                oc_place_in_call place = turn->knob->places[i];
                apply(arena, turn, oc_leaf_in(&model->leaves[place.leaf], bound), place.dim);
            }
    for (const oc_leaf *leaf = model->leaves; leaf < model->leaves + model->leaf_count; leaf++) {
        const oc_value *value = oc_leaf_in(leaf, bound);
        if (!value->tensor)
            continue;
        refill(arena, value->tensor, leaf->value->tensor,
               leaf->bound ? size_of(leaf->bound, turns, count) : 0);
        if (leaf->holds == OC_HOLDS_ANYTHING &&
            value->tensor->dtype != leaf->value->tensor->dtype && !values_fit_dtype(value))
            oc_tensor_clear_values(value->tensor);
    }
    return bound;
}

static bool spell_alike(const oc_value *a, const oc_value *b)
{
    g_autoptr(GString) left = g_string_new(NULL), right = g_string_new(NULL);
    oc_value_print(left, a);
    oc_value_print(right, b);
    return g_string_equal(left, right);
}

oc_case *oc_model_case(const oc_model *model, oc_value *const *bound)
{
    oc_case *c = oc_case_new();
    const oc_op *op = model->op;
    oc_value **given = oc_arena_array(c->arena, oc_value *, op->parameter_count);
    for (int p = 0; p < op->parameter_count; p++) {
        const oc_value *usual = op->parameters[p].default_value;
        given[p] = usual && !bound[p]->tensor && spell_alike(usual, bound[p]) ? NULL : bound[p];
    }
    oc_case_append(c, NULL, oc_call_build(c->arena, op, given));
    return c;
}

oc_answer oc_model_ask(const oc_model *model, oc_value *const *bound)
{
    g_autoptr(oc_case) c = oc_model_case(model, bound);
    /* A case that is too large, or whose values do not fit their dtype, could not be replayed. */
    g_autofree char *text = oc_case_print(c);
    g_autoptr(oc_case) read = oc_case_parse(text, NULL);
    return read ? model->kernel->call(model->kernel, c) : (oc_answer){OC_REFUSES};
}

oc_answer oc_model_try(const oc_model *model, const oc_turn *turns, int count)
{
    g_autoptr(oc_arena) scratch = oc_arena_new();
    return oc_model_ask(model, oc_model_turn(model, scratch, turns, count));
}

bool oc_knob_offer(const oc_model *model, oc_knob *knob, const oc_value *setting, bool may_die)
{
    for (int i = 0; i < knob->setting_count; i++)
        if (!knob->settings[i]->tensor && spell_alike(knob->settings[i], setting))
            return true;
    oc_reaction reaction = oc_model_try(model, &(oc_turn){knob, setting}, 1).reaction;
    bool is_taken = reaction == OC_TAKES || (may_die && reaction == OC_DIES);
    if (is_taken && knob->setting_count < OC_MOST_SETTINGS)
        knob->settings[knob->setting_count++] = setting;
    return is_taken;
}
