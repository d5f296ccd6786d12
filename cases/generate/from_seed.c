#include "cases/generate/from_seed.h"

#include "cases/generate/from_rule.h"
#include "cases/generate/scale.h"
#include "cases/generate/strides.h"
#include "cases/model/call.h"
#include "cases/notation/notation.h"
#include "cases/rules/apply.h"
#include "cases/rules/ruling.h"

enum { ATTEMPTS = 8, MOST_ELEMENTS = 1 << 17, KEEP_ALL = -1 };

typedef enum { UNCHANGED, LAYOUT, DTYPE, EDGE } change;

typedef struct {
    const oc_rulebook *rules;
    const oc_op *op;
    const oc_op_rule *fitted; /* or NULL */
    const oc_value *seed;
    oc_rng rng;
} nursery;

/* A private copy of the seed. `bound` and `tensors` point into the case. */
typedef struct {
    oc_case *c;
    oc_value **bound;
    GPtrArray *tensors;
} draft;

static void clear_draft(draft *d)
{
    oc_case_free(d->c);
    g_ptr_array_unref(d->tensors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(draft, clear_draft)

static oc_tensor *tensor_at(const draft *d, guint position)
{
    return ((oc_value *)d->tensors->pdata[position])->tensor;
}

static oc_tensor *any_tensor(nursery *n, const draft *d)
{
    return tensor_at(d, (guint)oc_rng_below(&n->rng, (int)d->tensors->len));
}

static oc_size_edge choose_edge(nursery *n, const draft *d)
{
    const oc_layout *layout = &any_tensor(n, d)->layout;
    if (layout->rank == 0)
        return (oc_size_edge){0};
    int64_t size = layout->size[oc_rng_below(&n->rng, layout->rank)];
    return (oc_size_edge){size, oc_rng_percent(&n->rng, 60)};
}

static void change_layout(nursery *n, const draft *d)
{
    oc_tensor *tensor = any_tensor(n, d);
    tensor->layout.offset = 0;
    oc_strides_apply(&n->rng, &tensor->layout,
                     oc_strides_choose(&n->rng, 0, oc_op_writes(n->op) || tensor->data));
}

/* Every tensor of one float dtype gets another. Only a rule can vouch for one that is no float. */
static void change_dtype(nursery *n, const draft *d)
{
    static const oc_dtype dtypes[] = {OC_F32, OC_F64, OC_BF16, OC_F16, OC_C64, OC_I64, OC_BOOL};
    enum { FLOATS = 4 };
    oc_dtype from = any_tensor(n, d)->dtype;
    oc_dtype to = dtypes[oc_rng_below(&n->rng, n->fitted ? G_N_ELEMENTS(dtypes) : FLOATS)];
    for (guint i = 0; i < d->tensors->len; i++) {
        oc_tensor *tensor = tensor_at(d, i);
        if (tensor->dtype != from || oc_dtype_describe(from)->class != OC_CLASS_FLOAT)
            continue;
        tensor->dtype = to;
        oc_tensor_clear_values(tensor);
        tensor->grad &= oc_dtype_describe(to)->class >= OC_CLASS_FLOAT;
        tensor->neg &= to != OC_BOOL;
    }
}

static draft make_draft(nursery *n, change wanted)
{
    oc_case *c = oc_case_new();
    oc_case_append(c, NULL, oc_value_copy(c->arena, n->seed));
    draft d = {c, oc_arena_array(c->arena, oc_value *, n->op->parameter_count),
               oc_case_collect(c, OC_VALUE_TENSOR)};
    oc_call_bind(n->op, c->statements[0].value, d.bound, NULL);
    if (d.tensors->len == 0)
        wanted = UNCHANGED;
    oc_size_edge edge = wanted == EDGE ? choose_edge(n, &d) : (oc_size_edge){0};
    oc_scale_arguments(c->arena, n->op, d.bound, edge, &n->rng);
    if (wanted == LAYOUT)
        change_layout(n, &d);
    else if (wanted == DTYPE)
        change_dtype(n, &d);
    return d;
}

static bool is_usable(const nursery *n, const oc_case *c)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++)
        if (oc_layout_numel(&((oc_value *)tensors->pdata[i])->tensor->layout) > MOST_ELEMENTS)
            return false;
    g_autoptr(oc_ruling) ruling = oc_rule_on(n->rules, c, 0, "cpu");
    return (ruling->validity == OC_VALID || ruling->validity == OC_UNDECIDED) &&
           oc_case_check_limits(c, NULL);
}

/* Lets the rule draw the values of tensors, and the whole argument `freed` unless it is KEEP_ALL.
 */
static oc_case *redraw(nursery *n, const draft *d, int freed)
{
    g_autoptr(oc_case) c = oc_case_new();
    int count = n->op->parameter_count;
    const oc_term **terms = oc_arena_array(c->arena, const oc_term *, count);
    oc_value **values = oc_arena_array(c->arena, oc_value *, count);
    for (int p = 0; p < count; p++) {
        const oc_parameter *parameter = &n->op->parameters[p];
        values[p] = oc_value_copy(c->arena, d->bound[p]);
        if (p != freed)
            terms[p] = values[p] ? oc_parameter_widen(c->arena, parameter,
                                                      oc_term_from_literal(c->arena, values[p]))
                                 : oc_parameter_default(c->arena, parameter);
    }
    oc_value *call =
        oc_draw_call(c->arena, &n->rng, &(oc_call_spec){n->fitted, terms, values}).call;
    if (!call)
        return NULL;
    oc_case_append(c, NULL, call);
    return is_usable(n, c) ? g_steal_pointer(&c) : NULL;
}

static bool governs_values(const oc_op_rule *fitted)
{
    for (int i = 0; fitted && i < fitted->rule->clause_count; i++)
        if (fitted->rule->clauses[i].kind == OC_CLAUSE_VALUES)
            return true;
    return false;
}

static oc_case *grow(nursery *n, change wanted)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        g_auto(draft) d = make_draft(n, wanted);
        if (!is_usable(n, d.c))
            continue;
        oc_case *revalued = governs_values(n->fitted) ? redraw(n, &d, KEEP_ALL) : NULL;
        return revalued ? revalued : g_steal_pointer(&d.c);
    }
    return NULL;
}

/* A size that follows from others by a formula, as a convolution's output does, is beyond scaling.
 * The rule knows the formula, so it draws one argument anew: the last that makes the call valid. */
static oc_case *repair(nursery *n, change wanted)
{
    g_auto(draft) d = make_draft(n, wanted);
    oc_case *c = NULL;
    for (int p = n->op->parameter_count - 1; n->fitted && !c && p >= 0; p--) {
        const oc_parameter *parameter = &n->op->parameters[p];
        bool is_size = parameter->type == OC_TYPE_INT && parameter->is_list &&
                       (g_str_has_suffix(parameter->name, "size") ||
                        g_str_has_suffix(parameter->name, "sizes") ||
                        g_str_has_suffix(parameter->name, "shape"));
        if (d.bound[p] && (parameter->type == OC_TYPE_TENSOR || is_size))
            c = redraw(n, &d, p);
    }
    return c;
}

static bool allows_seed(const nursery *n)
{
    g_autoptr(oc_case) c = oc_case_new();
    oc_case_append(c, NULL, oc_value_copy(c->arena, n->seed));
    g_autoptr(oc_ruling) ruling = oc_rule_on(n->rules, c, 0, "cpu");
    return !oc_ruling_refuses(ruling);
}

oc_case *oc_generate_from_seed(const oc_generator *generator, const oc_op *op, int64_t nth)
{
    static const change changes[] = {LAYOUT, LAYOUT, LAYOUT, DTYPE, DTYPE, EDGE, EDGE, UNCHANGED};
    const GPtrArray *seeds = oc_seeds_of(generator->seeds, op->name);
    g_autofree char *stream = g_strconcat("seeds of ", op->name, NULL);
    nursery n = {generator->rules, op, oc_rulebook_find(generator->rules, op->name),
                 .rng = oc_rng_for(generator->seed, stream, nth)};
    n.rng.is_systematic = false;
    n.seed = seeds->pdata[(n.rng.op_key % seeds->len + (uint64_t)nth) % seeds->len];
    /* A rule that was learnt from another seed knows nothing of this one. */
    if (oc_rule_is_learnt(n.fitted) && !allows_seed(&n)) {
        n.rules = NULL;
        n.fitted = NULL;
    }
    /* With many seeds, a short run would otherwise never get past the first turns. */
    bool is_first_turn = nth < seeds->len && (nth < ATTEMPTS || nth % 2);
    change wanted = is_first_turn ? UNCHANGED : oc_rng_pick(&n.rng, changes);
    oc_case *c = grow(&n, wanted);
    if (!c && wanted != UNCHANGED)
        c = grow(&n, UNCHANGED);
    if (!c)
        c = repair(&n, wanted);
    return c || wanted == UNCHANGED ? c : repair(&n, UNCHANGED);
}
