/* Learns which dims and integers are tied, which are fixed, and what sizes the others take. */
#include "cases/generate/scale.h"
#include "cases/learn/model.h"

/* The subsets of more places than this are too many to try. */
enum { MOST_SEARCHED = 6, MOST_BATCH_DIMS = 3 };

/* Places that are equal in every example. A mask picks some of them. */
typedef struct {
    oc_model *model;
    oc_knob all;
    int64_t size;
} peers;

static int64_t size_at(const oc_value *value, int dim)
{
    if (value && value->tensor)
        return dim >= 0 && dim < value->tensor->layout.rank ? value->tensor->layout.size[dim] : -1;
    return value && value->kind == OC_VALUE_INT && dim == OC_WHOLE ? value->integer : -1;
}

static bool are_equal(const oc_model *model, oc_place_in_call a, oc_place_in_call b)
{
    const oc_leaf *left = &model->leaves[a.leaf], *right = &model->leaves[b.leaf];
    for (guint i = 0; i < model->others->len; i++) {
        oc_value *const *other = model->others->pdata[i];
        int64_t one = size_at(oc_leaf_in(left, other), a.dim),
                two = size_at(oc_leaf_in(right, other), b.dim);
        if (one > 1 && two > 1 && one != two)
            return false;
    }
    return size_at(left->value, a.dim) == size_at(right->value, b.dim);
}

static oc_knob knob_of(const peers *group, unsigned mask)
{
    oc_knob knob = {OC_KNOB_SIZE, .setting_count = 1};
    knob.settings[0] = oc_value_int(group->model->arena, group->size);
    for (int i = 0; i < group->all.place_count; i++)
        if (mask >> i & 1)
            knob.places[knob.place_count++] = group->all.places[i];
    return knob;
}

static oc_answer try_pair(const peers *group, unsigned first, int64_t first_size, unsigned second,
                          int64_t second_size)
{
    oc_knob knobs[] = {knob_of(group, first), knob_of(group, second)};
    oc_turn turns[] = {{&knobs[0], &(oc_value){OC_VALUE_INT, .integer = first_size}},
                       {&knobs[1], &(oc_value){OC_VALUE_INT, .integer = second_size}}};
    return oc_model_try(group->model, turns, 2);
}

/* Another size that these places take together, or 0. Never 1, which broadcasts. */
static int64_t find_move(const peers *group, unsigned mask)
{
    int64_t size = group->size;
    const int64_t moves[] = {MAX(size + 1, 2), size > 1 ? 2 * size : 0, size - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++)
        if (moves[i] > 1 && try_pair(group, mask, moves[i], 0, 0).reaction == OC_TAKES)
            return moves[i];
    return 0;
}

/* A bit for each tensor that has a dim among the places. */
static uint64_t tensors_of(const peers *group, unsigned mask)
{
    uint64_t tensors = 0;
    for (int i = 0; i < group->all.place_count; i++)
        if (mask >> i & 1 && group->all.places[i].dim != OC_WHOLE)
            tensors |= 1ULL << group->all.places[i].leaf % 64;
    return tensors;
}

/* A kernel that checks nothing takes any two sizes, and reads past the shorter tensor. So places in
 * two arguments stay tied unless each shows in the result. */
static bool are_independent(const peers *group, unsigned part, unsigned rest, int64_t moved)
{
    int64_t other = group->size > 1 ? group->size : moved + 1;
    oc_answer one = try_pair(group, part, other, rest, moved);
    oc_answer two = one.reaction == OC_TAKES ? try_pair(group, part, moved, rest, other) : one;
    if (two.reaction != OC_TAKES || tensors_of(group, part) == tensors_of(group, rest))
        return two.reaction == OC_TAKES;
    uint64_t together = try_pair(group, part, moved, rest, moved).result_sizes;
    return one.result_sizes != together && two.result_sizes != together;
}

/* The last dim of a later operand, such as the 4 of a list of boxes, that nothing depends on. */
static bool is_unchecked_width(const peers *group, const oc_knob *knob, unsigned mask)
{
    const oc_model *model = group->model;
    oc_place_in_call place = knob->places[0];
    return knob->place_count == 1 && place.dim > 0 && place.leaf > 0 &&
           place.dim == model->leaves[place.leaf].value->tensor->layout.rank - 1 &&
           try_pair(group, mask, knob->settings[1]->integer, 0, 0).result_sizes ==
               oc_model_try(model, NULL, 0).result_sizes;
}

static void split(const peers *group, unsigned mask, int64_t moved)
{
    int count = __builtin_popcount(mask);
    for (int taken = 1; taken <= (count > MOST_SEARCHED ? 1 : count / 2); taken++)
        for (unsigned part = mask; part; part = (part - 1) & mask)
            if (__builtin_popcount(part) == taken &&
                are_independent(group, part, mask & ~part, moved)) {
                split(group, part, moved);
                split(group, mask & ~part, moved);
                return;
            }
    oc_knob knob = knob_of(group, mask);
    knob.settings[knob.setting_count++] = oc_value_int(group->model->arena, moved);
    /* Integers alone are for oc_learn_arguments. */
    knob.floor = knob.places[knob.place_count - 1].dim == OC_WHOLE;
    if (tensors_of(group, mask) && !is_unchecked_width(group, &knob, mask))
        oc_model_add_knob(group->model, &knob);
}

/* The places outside the largest set that can move are fixed. */
static void learn_group(const peers *group)
{
    int count = group->all.place_count;
    unsigned all = (1U << count) - 1;
    for (int kept = count; kept >= (count > MOST_SEARCHED ? count - 1 : 1); kept--)
        for (unsigned mask = all; mask; mask--) {
            bool is_due = __builtin_popcount(mask) == kept && tensors_of(group, mask);
            int64_t moved = is_due ? find_move(group, mask) : 0;
            if (moved) {
                split(group, mask, moved);
                return;
            }
        }
}

/* Dims come first. An integer below 2 is mostly a mode, a stride or a padding. */
static GArray *list_places(const oc_model *model)
{
    GArray *places = g_array_new(false, false, sizeof(oc_place_in_call));
    for (int i = 0; i < model->leaf_count; i++) {
        const oc_tensor *tensor = model->leaves[i].value->tensor;
        for (int d = 0; tensor && d < tensor->layout.rank; d++)
            g_array_append_vals(places, &(oc_place_in_call){i, d}, 1);
    }
    for (int i = 0; i < model->leaf_count; i++) {
        const oc_parameter *parameter = &model->op->parameters[model->leaves[i].parameter];
        if (size_at(model->leaves[i].value, OC_WHOLE) > 1 && parameter->type == OC_TYPE_INT &&
            !oc_parameter_names_dims(parameter))
            g_array_append_vals(places, &(oc_place_in_call){i, OC_WHOLE}, 1);
    }
    return places;
}

void oc_learn_ties(oc_model *model)
{
    g_autoptr(GArray) places = list_places(model);
    while (places->len > 0) {
        oc_place_in_call first = g_array_index(places, oc_place_in_call, 0);
        peers group = {model, .size = size_at(model->leaves[first.leaf].value, first.dim)};
        int count = 0;
        for (guint i = 0; i < places->len; i++) {
            oc_place_in_call place = g_array_index(places, oc_place_in_call, i);
            if (!are_equal(model, first, place))
                continue;
            if (count++ < OC_MOST_PLACES)
                group.all.places[group.all.place_count++] = place;
            g_array_remove_index(places, i--);
        }
        if (count <= OC_MOST_PLACES && first.dim != OC_WHOLE)
            learn_group(&group);
    }
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static void learn_range(oc_model *model, oc_knob *knob)
{
    int64_t size = knob->settings[0]->integer, least = size, step = size;
    const int64_t tried[] = {0, 1, 2, 3, 4, 5, 6, 8, 17, size + 1, 2 * size, 3 * size};
    bool is_taken[G_N_ELEMENTS(tried)];
    for (size_t i = 0; i < G_N_ELEMENTS(tried); i++) {
        is_taken[i] = tried[i] >= knob->floor &&
                      oc_knob_offer(model, knob, oc_value_int(model->arena, tried[i]), true);
        least = is_taken[i] ? MIN(least, tried[i]) : least;
        step = is_taken[i] ? common_divisor(step, tried[i]) : step;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tried) && step; i++)
        if (!is_taken[i] && tried[i] > least && tried[i] % step == 0)
            step = 0;
    knob->step = step;
}

static void learn_batch(oc_model *model, const oc_knob *first_dims)
{
    oc_knob batch = *first_dims;
    batch.kind = OC_KNOB_BATCH;
    batch.step = 0;
    batch.setting_count = 1;
    batch.settings[0] = oc_value_int(model->arena, 1);
    for (int i = 0; i < batch.place_count; i++) {
        const oc_leaf *leaf = &model->leaves[batch.places[i].leaf];
        if (batch.places[i].dim != 0 || leaf->item != OC_WHOLE ||
            leaf->value->tensor->layout.rank + MOST_BATCH_DIMS > OC_MAX_RANK)
            return;
    }
    for (int i = 0; i < model->leaf_count; i++)
        if (model->leaves[i].bound == first_dims || first_dims->floor > 0)
            return;
    for (int dims = 0; dims <= MOST_BATCH_DIMS; dims++)
        oc_knob_offer(model, &batch, oc_value_int(model->arena, dims), false);
    oc_model_add_knob(model, &batch);
}

void oc_learn_sizes(oc_model *model)
{
    int count = model->knob_count;
    for (int i = 0; i < count; i++)
        if (model->knobs[i].setting_count > 1)
            learn_range(model, &model->knobs[i]);
    int first = 0;
    while (first < model->leaf_count && !model->leaves[first].value->tensor)
        first++;
    const oc_knob *first_dims = oc_model_find_knob(model, OC_KNOB_SIZE, first, 0);
    if (first_dims)
        learn_batch(model, first_dims);
}
