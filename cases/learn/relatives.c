#include "cases/learn/relatives.h"

#include "cases/generate/seeds.h"
#include "cases/generate/strides.h"
#include "cases/learn/learn.h"
#include "cases/model/call.h"
#include "cases/rules/ruling.h"

enum { MOST_LITERALS = 2, MOST_SYMBOLS = 4, PAST_A_VECTOR = 17 };

typedef struct {
    const oc_rulebook *rules;
    GHashTable *seen;
    GPtrArray *compiled, *others;
    const oc_listed_case *example;
    const oc_model *model;
    bool compiles_static;
} family;

/* Takes over the case. */
static void keep(family *f, oc_case *c, bool is_compiled)
{
    if (!g_hash_table_add(f->seen, oc_case_print(c))) {
        oc_case_free(c);
        return;
    }
    oc_listed_case listed = {c, g_strdup(f->example->origin), !is_compiled};
    g_ptr_array_add(is_compiled ? f->compiled : f->others, g_memdup2(&listed, sizeof listed));
}

static void offer(family *f, oc_value *const *bound, bool is_compiled)
{
    g_autoptr(oc_case) c = oc_model_case(f->model, bound);
    c->flags = oc_arena_text(c->arena, f->example->c->flags);
    g_autoptr(oc_ruling) ruling = oc_rule_on(f->rules, c, 0, "cpu");
    if (!oc_ruling_refuses(ruling) && oc_model_ask(f->model, bound).reaction != OC_REFUSES)
        keep(f, g_steal_pointer(&c), is_compiled);
}

static void lay_out(const oc_model *model, oc_value *const *bound, int leaf, oc_strides_style style)
{
    oc_tensor *tensor = oc_leaf_in(&model->leaves[leaf], bound)->tensor;
    if (!tensor || model->leaves[leaf].must_be_contiguous)
        return;
    oc_layout *layout = &tensor->layout;
    int order[OC_MAX_RANK];
    for (int d = 0; d < layout->rank; d++) {
        order[d] = layout->rank - 1 - d;
        layout->stride[d] *= 2;
    }
    if (style == OC_STRIDES_CHANNELS_LAST && layout->rank > 2)
        oc_strides_pack_channels_last(layout);
    else if (style != OC_STRIDES_SLICED && layout->rank > 1)
        oc_strides_pack(layout, order);
    else
        layout->offset = 1;
}

/* The equiv lane tries each tensor in more layouts. These are for the lanes that predict strides.
 */
static void vary_layouts(family *f)
{
    static const oc_strides_style styles[] = {OC_STRIDES_PERMUTED, OC_STRIDES_CHANNELS_LAST,
                                              OC_STRIDES_SLICED};
    const oc_model *model = f->model;
    for (size_t s = 0; s < G_N_ELEMENTS(styles); s++) {
        oc_value **bound = oc_model_turn(model, model->arena, NULL, 0);
        for (int leaf = 0; leaf < model->leaf_count; leaf++)
            lay_out(model, bound, leaf, styles[s]);
        offer(f, bound, s == 0 && f->compiles_static);
    }
    for (int leaf = 0; leaf < model->leaf_count; leaf++) {
        oc_value **bound = oc_model_turn(model, model->arena, NULL, 0);
        lay_out(model, bound, leaf, OC_STRIDES_PERMUTED);
        if (model->leaves[leaf].value->tensor)
            offer(f, bound, false);
    }
}

/* A call in another class of dtypes, or of another rank, may be none that its author means. */
static bool is_wanted(const oc_knob *knob, int index)
{
    int64_t own = knob->settings[0]->integer, other = knob->settings[index]->integer;
    if (knob->kind == OC_KNOB_SIZE)
        return index == 1 || other <= 1 || other == PAST_A_VECTOR;
    if (knob->kind == OC_KNOB_DTYPE)
        return oc_dtype_describe((oc_dtype)own)->class == oc_dtype_describe((oc_dtype)other)->class
               && other >= OC_I32;
    return knob->kind == OC_KNOB_LITERAL &&
           (index <= MOST_LITERALS || index == knob->setting_count - 1);
}

static void turn_knobs(family *f)
{
    const oc_model *model = f->model;
    for (const oc_knob *knob = model->knobs; knob < model->knobs + model->knob_count; knob++)
        for (int i = 1; i < knob->setting_count; i++) {
            oc_turn turn = {knob, knob->settings[i]};
            if (is_wanted(knob, i))
                offer(f, oc_model_turn(model, model->arena, &turn, 1), false);
        }
}

/* PyTorch pins a size of 0 or 1, so those move first. */
static void make_dynamic(family *f)
{
    const oc_model *model = f->model;
    oc_turn turns[MOST_SYMBOLS];
    int count = 0;
    for (const oc_knob *knob = model->knobs; knob < model->knobs + model->knob_count; knob++)
        if (knob->kind == OC_KNOB_SIZE && knob->setting_count > 1 && count < MOST_SYMBOLS)
            turns[count++] = (oc_turn){knob, knob->settings[knob->settings[0]->integer < 2]};
    while (count > 0 && oc_model_try(model, turns, count).reaction == OC_REFUSES)
        count--;
    oc_value **bound = oc_model_turn(model, model->arena, turns, count);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < turns[i].knob->place_count; k++) {
            oc_place_in_call place = turns[i].knob->places[k];
            const oc_leaf *leaf = &model->leaves[place.leaf];
            oc_value *value = oc_leaf_in(leaf, bound);
            if (value->tensor)
                value->tensor->symbol[place.dim] = i + 1;
            else if (model->op->parameters[leaf->parameter].takes_symbols)
                value->symbol = i + 1;
        }
    if (count > 0)
        offer(f, bound, true);
}

static void add_family(family *f, const oc_catalog *catalog, oc_kernel *kernel)
{
    const oc_case *c = f->example->c;
    g_autoptr(oc_seeds) seeds = oc_seeds_new();
    const oc_op *op = oc_catalog_find(catalog, oc_case_op(c));
    bool is_call = oc_seeds_add(seeds, catalog, c, NULL) && oc_seeds_programs(seeds)->len == 0;
    g_autoptr(oc_model) model =
        is_call ? oc_learn_around(op, oc_seeds_of(seeds, op->name)->pdata[0], kernel) : NULL;
    guint before = f->compiled->len;
    if ((f->model = model))
        make_dynamic(f);
    keep(f, oc_case_copy(c), f->compiles_static || f->compiled->len == before);
    if (!model)
        return;
    offer(f, oc_model_turn(model, model->arena, NULL, 0), false);
    vary_layouts(f);
    turn_knobs(f);
}

GPtrArray *oc_list_relatives(const GPtrArray *examples, const oc_catalog *catalog,
                             const oc_rulebook *rules, oc_kernel *kernel, bool compiles_static)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    family f = {rules, seen, oc_case_list_new(), oc_case_list_new(),
                .compiles_static = compiles_static};
    for (guint i = 0; i < examples->len; i++) {
        f.example = examples->pdata[i];
        add_family(&f, catalog, kernel);
    }
    /* The slow ones start first, and share graphs. */
    g_ptr_array_extend_and_steal(f.compiled, f.others);
    return f.compiled;
}
