#include "cases/learn/learn.h"

#include "cases/generate/from_schema.h"
#include "cases/generate/scale.h"
#include "cases/model/call.h"
#include "cases/model/limits.h"

enum { GUESSES = 200, SCALINGS = 4, SMALL_BYTES = 256 << 10, MOST_OTHERS = 16 };
enum { MOST_JOINT_TRIALS = 400, TAKEN_IN_A_ROW = 30 };

static bool is_taken(const oc_model *model)
{
    return oc_model_try(model, NULL, 0).reaction == OC_TAKES;
}

/* Scaling drops listed values, of which the first rows still fit. */
static void keep_rows(const oc_model *model, oc_value *const *scaled)
{
    for (const oc_leaf *leaf = model->leaves; leaf < model->leaves + model->leaf_count; leaf++) {
        const oc_tensor *was = leaf->value->tensor;
        oc_tensor *now = was && was->data ? oc_leaf_in(leaf, scaled)->tensor : NULL;
        if (!now || now->fill || oc_layout_numel(&now->layout) > was->data->count)
            continue;
        now->data = oc_value_copy(model->arena, was->data);
        now->data->count = (int)oc_layout_numel(&now->layout);
    }
}

/* A smaller relative makes hundreds of calls cheap, and keeps what is learnt small. */
static oc_model *start(const oc_op *op, const oc_value *example, oc_kernel *kernel)
{
    g_autoptr(oc_model) model = oc_model_new(op, example, kernel);
    if (!is_taken(model))
        return NULL;
    g_autoptr(oc_case) whole = oc_model_case(model, model->bound);
    for (int i = 0; i < SCALINGS && oc_limits_count_bytes(whole) > SMALL_BYTES; i++) {
        oc_rng rng = oc_rng_for(0, op->name, i);
        oc_value **bound = oc_model_turn(model, model->arena, NULL, 0);
        oc_scale_arguments(model->arena, op, bound, (oc_size_edge){0}, &rng);
        keep_rows(model, bound);
        g_autoptr(oc_model) small =
            oc_model_new(op, oc_call_build(model->arena, op, bound), kernel);
        if (is_taken(small))
            return g_steal_pointer(&small);
    }
    return g_steal_pointer(&model);
}

/* A call teaches more the more tensors it has, and the more dims of several elements. */
static int promise_of(const oc_value *value)
{
    int promise = 0;
    if (value->tensor && !oc_layout_is_empty(&value->tensor->layout)) {
        promise = 8;
        for (int d = 0; d < MIN(value->tensor->layout.rank, 3); d++)
            promise += value->tensor->layout.size[d] > 1;
    }
    for (int i = 0; i < value->count; i++)
        promise += promise_of(value->items[i]);
    return promise;
}

static oc_model *start_from_best(const oc_op *op, const GPtrArray *calls, oc_kernel *kernel)
{
    oc_model *best = NULL;
    int best_promise = -1;
    for (guint i = 0; i < calls->len; i++) {
        int promise = promise_of(calls->pdata[i]);
        oc_model *model = promise > best_promise ? start(op, calls->pdata[i], kernel) : NULL;
        if (model) {
            oc_model_free(best);
            best = model;
            best_promise = promise;
        }
    }
    return best;
}

static oc_model *start_from_guess(const oc_op *op, oc_kernel *kernel)
{
    g_autoptr(oc_arena) arena = oc_arena_new();
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    for (int i = 0; i < GUESSES; i++) {
        oc_rng rng = oc_rng_for(0, op->name, i);
        g_autoptr(oc_case) c = oc_generate_from_schema(op, &rng);
        /* Many kernels return from an empty call before they look at it. */
        if (c && (promise_of(c->statements[0].value) > 0 || i == GUESSES - 1))
            g_ptr_array_add(calls, oc_value_copy(arena, c->statements[0].value));
    }
    oc_model *model = start_from_best(op, calls, kernel);
    if (model)
        model->is_guessed = true;
    return model;
}

static void find_knobs(oc_model *model)
{
    oc_learn_ties(model);
    oc_learn_values(model);
    oc_learn_sizes(model);
    oc_learn_arguments(model);
}

static void withdraw(oc_knob *knob, const oc_value *setting)
{
    int64_t least = setting->integer;
    int kept = 0;
    for (int i = 0; i < knob->setting_count; i++) {
        least = MIN(least, knob->settings[i]->integer);
        if (knob->settings[i] != setting)
            knob->settings[kept++] = knob->settings[i];
    }
    knob->setting_count = kept;
    knob->step = least == setting->integer ? knob->step : 0;
}

/* Settings that work alone may not work together, as a kernel size and a small image do not. */
static void try_together(oc_model *model)
{
    oc_rng rng = oc_rng_for(0, model->op->name, INT64_MAX);
    for (int trial = 0, taken = 0; trial < MOST_JOINT_TRIALS && taken < TAKEN_IN_A_ROW; trial++) {
        oc_turn turns[OC_MOST_KNOBS];
        int order[OC_MOST_KNOBS], count = 0;
        for (int i = 0; i < model->knob_count; i++)
            order[i] = i;
        oc_rng_shuffle(&rng, order, model->knob_count);
        for (int i = 0; i < model->knob_count; i++) {
            const oc_knob *knob = &model->knobs[order[i]];
            int setting = oc_rng_below(&rng, knob->setting_count);
            if (setting > 0)
                turns[count++] = (oc_turn){knob, knob->settings[setting]};
        }
        int kept = count;
        while (kept > 0 && oc_model_try(model, turns, kept).reaction == OC_REFUSES)
            kept--;
        taken = kept == count ? taken + 1 : 0;
        if (kept < count)
            withdraw(&model->knobs[turns[kept].knob - model->knobs], turns[kept].setting);
    }
}

oc_model *oc_learn_around(const oc_op *op, const oc_value *example, oc_kernel *kernel)
{
    oc_model *model = start(op, example, kernel);
    if (model)
        find_knobs(model);
    return model;
}

oc_model *oc_learn(const oc_op *op, const GPtrArray *examples, oc_kernel *kernel)
{
    oc_model *model = examples ? start_from_best(op, examples, kernel) : NULL;
    for (guint i = 0; model && i < MIN(examples->len, MOST_OTHERS); i++)
        oc_model_add_other(model, examples->pdata[i]);
    if (!model && !(model = start_from_guess(op, kernel)))
        return NULL;
    find_knobs(model);
    try_together(model);
    return model;
}
