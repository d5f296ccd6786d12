/* Learns what the tensors may hold. An index out of range need not raise, so whatever may be one is
 * kept in range. */
#include "cases/learn/model.h"
#include "cases/model/elements.h"

#include <math.h>

enum { MOST_READ = 1 << 16, WIDEST_ROW = 16 };

oc_extent oc_tensor_measure(const oc_tensor *tensor, int64_t first, int64_t step)
{
    oc_extent seen = {INFINITY, -INFINITY, true};
    for (int64_t i = first; i < MIN(oc_layout_numel(&tensor->layout), MOST_READ); i += step) {
        oc_value element = oc_tensor_element(tensor, 0, i);
        double number = oc_number_real(&element);
        if (isfinite(number))
            seen = (oc_extent){MIN(seen.least, number), MAX(seen.most, number),
                               seen.is_whole && number == floor(number)};
    }
    return seen;
}

/* NULL stands for the default values. */
static oc_reaction try_fill(const oc_model *model, const oc_leaf *leaf, oc_value *fill)
{
    g_autoptr(oc_arena) scratch = oc_arena_new();
    oc_value **bound = oc_model_turn(model, scratch, NULL, 0);
    oc_tensor *tensor = oc_leaf_in(leaf, bound)->tensor;
    oc_tensor_clear_values(tensor);
    tensor->fill = fill;
    return oc_model_ask(model, bound).reaction;
}

static bool takes_fill(const oc_model *model, const oc_leaf *leaf, double number)
{
    bool is_integer = oc_dtype_describe(leaf->value->tensor->dtype)->class == OC_CLASS_INT;
    return try_fill(model, leaf,
                    is_integer ? oc_value_int(model->arena, (int64_t)number)
                               : oc_value_float(model->arena, number)) == OC_TAKES;
}

/* `may_be_own` counts a size that the tensor itself has, as a permutation does. */
static bool may_index(const oc_knob *knob, int leaf, oc_extent seen, bool may_be_own)
{
    bool is_of_other = false, is_own = false;
    for (int i = 0; i < knob->place_count; i++)
        *(knob->places[i].leaf == leaf ? &is_own : &is_of_other) = true;
    return is_of_other && (!is_own || may_be_own) && knob->setting_count > 1 && seen.is_whole &&
           seen.least >= 0 && seen.most < (double)knob->settings[0]->integer;
}

static void raise_floors(oc_model *model, int leaf, oc_extent seen, bool may_be_own)
{
    if (seen.is_whole && seen.least >= 0 && seen.most >= 0 && seen.most < G_MAXINT)
        g_array_append_vals(model->index_limits, &(int64_t){(int64_t)seen.most + 1}, 1);
    for (oc_knob *knob = model->knobs; knob < model->knobs + model->knob_count; knob++)
        if (may_index(knob, leaf, seen, may_be_own))
            knob->floor = MAX(knob->floor, (int64_t)seen.most + 1);
}

static bool find_bound(oc_model *model, int index, oc_extent seen)
{
    oc_leaf *leaf = &model->leaves[index];
    for (oc_knob *knob = model->knobs; knob < model->knobs + model->knob_count; knob++) {
        double size = (double)knob->settings[0]->integer;
        if (may_index(knob, index, seen, true) && takes_fill(model, leaf, 0) &&
            takes_fill(model, leaf, size - 1) && !takes_fill(model, leaf, size)) {
            knob->floor = MAX(knob->floor, 1);
            leaf->bound = knob;
            return true;
        }
    }
    return false;
}

static void fix_sizes(oc_model *model, int leaf)
{
    for (oc_knob *knob = model->knobs; knob < model->knobs + model->knob_count; knob++)
        for (int i = 0; i < knob->place_count; i++)
            if (knob->places[i].leaf == leaf)
                knob->setting_count = 1;
}

static oc_holding learn_holding(oc_model *model, int index)
{
    oc_leaf *leaf = &model->leaves[index];
    const oc_tensor *tensor = leaf->value->tensor;
    oc_dtype_class class = oc_dtype_describe(tensor->dtype)->class;
    oc_extent seen = oc_tensor_measure(tensor, 0, 1);
    if (!oc_tensor_has_values(tensor) || seen.least > seen.most || class == OC_CLASS_COMPLEX)
        return OC_HOLDS_ANYTHING;
    leaf->least = seen.least;
    leaf->most = seen.most;
    int last = tensor->layout.rank - 1;
    int64_t width = last > 0 ? tensor->layout.size[last] : 0;
    if (width > 1 && width <= WIDEST_ROW && class != OC_CLASS_BOOL &&
        !oc_model_find_knob(model, OC_KNOB_SIZE, index, last)) {
        for (int64_t column = 0; column < width; column++)
            raise_floors(model, index, oc_tensor_measure(tensor, column, width), false);
        return OC_HOLDS_ROWS;
    }
    if (class != OC_CLASS_INT && try_fill(model, leaf, NULL) == OC_TAKES)
        return OC_HOLDS_ANYTHING;
    if (class == OC_CLASS_INT && find_bound(model, index, seen))
        return OC_HOLDS_INDICES;
    raise_floors(model, index, seen, true);
    if (class != OC_CLASS_BOOL && takes_fill(model, leaf, seen.least) &&
        takes_fill(model, leaf, seen.most))
        return OC_HOLDS_RANGE;
    fix_sizes(model, index);
    return OC_HOLDS_EXAMPLE;
}

void oc_learn_values(oc_model *model)
{
    for (int i = 0; i < model->leaf_count; i++)
        if (model->leaves[i].value->tensor)
            model->leaves[i].holds = learn_holding(model, i);
}
