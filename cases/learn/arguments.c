/* Learns the dtypes and layouts of tensors, and the other values that literals may have. */
#include "cases/generate/scale.h"
#include "cases/learn/model.h"

#include <math.h>

static void learn_dtypes(oc_model *model, oc_dtype dtype)
{
    oc_knob knob = {OC_KNOB_DTYPE, .setting_count = 1};
    knob.settings[0] = oc_value_int(model->arena, dtype);
    bool keeps_values = false;
    for (int i = 0; i < model->leaf_count; i++) {
        const oc_tensor *tensor = model->leaves[i].value->tensor;
        if (!tensor || tensor->dtype != dtype)
            continue;
        if (knob.place_count == OC_MOST_PLACES)
            return;
        knob.places[knob.place_count++] = (oc_place_in_call){i, OC_WHOLE};
        keeps_values |= model->leaves[i].holds != OC_HOLDS_ANYTHING;
    }
    const oc_dtype_info *own = oc_dtype_describe(dtype);
    for (oc_dtype other = 0; knob.place_count && other < OC_COMMON_DTYPE_COUNT; other++) {
        const oc_dtype_info *info = oc_dtype_describe(other);
        bool holds_them =
            info->class == own->class && (info->class != OC_CLASS_INT || info->bytes >= 4);
        if (!keeps_values || holds_them)
            oc_knob_offer(model, &knob, oc_value_int(model->arena, other), true);
    }
    oc_model_add_knob(model, &knob);
}

static bool refuses_gaps(const oc_model *model, const oc_leaf *leaf)
{
    g_autoptr(oc_arena) scratch = oc_arena_new();
    oc_value **bound = oc_model_turn(model, scratch, NULL, 0);
    oc_layout *layout = &oc_leaf_in(leaf, bound)->tensor->layout;
    for (int d = 0; d < layout->rank; d++)
        layout->stride[d] *= 2;
    return oc_model_ask(model, bound).reaction == OC_REFUSES;
}

static int first_rank(const oc_model *model)
{
    for (int i = 0; i < model->leaf_count; i++)
        if (model->leaves[i].value->tensor)
            return model->leaves[i].value->tensor->layout.rank;
    return 0;
}

/* An integer above the values of a tensor may be the size that they index. */
static int64_t least_for(const oc_model *model, int64_t own)
{
    int64_t least = CLAMP(own, 0, 1);
    for (guint i = 0; i < model->index_limits->len; i++)
        if (g_array_index(model->index_limits, int64_t, i) <= own)
            least = MAX(least, g_array_index(model->index_limits, int64_t, i));
    return least;
}

/* A kernel may well take a count of 0 or a negative scale, and make nonsense of it. So a number
 * keeps the sign that the example has. */
static void offer_numbers(oc_model *model, oc_knob *knob, const oc_parameter *parameter)
{
    const oc_value *own = knob->settings[0];
    if (own->kind == OC_VALUE_FLOAT && isfinite(own->real)) {
        const double tried[] = {own->real / 2, own->real * 2, 0.25, 1};
        for (size_t i = 0; i < G_N_ELEMENTS(tried); i++)
            oc_knob_offer(model, knob, oc_value_float(model->arena, tried[i]), false);
    } else if (own->kind == OC_VALUE_INT) {
        bool is_dim = oc_parameter_names_dims(parameter);
        int64_t rank = first_rank(model);
        for (int64_t n = is_dim ? -rank : least_for(model, own->integer); n < (is_dim ? rank : 5);
             n++)
            oc_knob_offer(model, knob, oc_value_int(model->arena, n), false);
    }
}

/* Whether the rule's later clauses will refer to the tensor. */
static bool leads_a_knob(const oc_model *model, int leaf)
{
    for (const oc_knob *knob = model->knobs; knob < model->knobs + model->knob_count; knob++)
        if (knob->places[0].leaf == leaf)
            return true;
    return false;
}

static void learn_literal(oc_model *model, int index)
{
    const oc_leaf *leaf = &model->leaves[index];
    const oc_parameter *parameter = &model->op->parameters[leaf->parameter];
    oc_knob knob = {OC_KNOB_LITERAL, 1, 1, {{index, OC_WHOLE}}, {leaf->value}};
    if (parameter->type == OC_TYPE_DEVICE || parameter->type == OC_TYPE_LAYOUT ||
        oc_model_find_knob(model, OC_KNOB_SIZE, index, OC_WHOLE) || leads_a_knob(model, index))
        return;
    if (leaf->item == OC_WHOLE ? parameter->is_optional : parameter->has_optional_items)
        oc_knob_offer(model, &knob, oc_value_new(model->arena, OC_VALUE_NONE), false);
    if (leaf->value->kind == OC_VALUE_BOOL)
        oc_knob_offer(model, &knob, oc_value_bool(model->arena, !leaf->value->integer), false);
    offer_numbers(model, &knob, parameter);
    for (guint i = 0; i <= model->others->len && parameter->type != OC_TYPE_TENSOR; i++) {
        const oc_value *other = i < model->others->len   ? oc_leaf_in(leaf, model->others->pdata[i])
                                : leaf->item == OC_WHOLE ? parameter->default_value
                                                         : NULL;
        if (other)
            oc_knob_offer(model, &knob, other, false);
    }
    oc_model_add_knob(model, &knob);
}

void oc_learn_arguments(oc_model *model)
{
    for (oc_dtype dtype = 0; dtype < OC_DTYPE_COUNT; dtype++)
        learn_dtypes(model, dtype);
    for (int i = 0; i < model->leaf_count; i++) {
        oc_leaf *leaf = &model->leaves[i];
        leaf->must_be_contiguous = leaf->value->tensor && refuses_gaps(model, leaf);
        learn_literal(model, i);
    }
}
