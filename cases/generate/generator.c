#include "cases/generate/generator.h"

#include "cases/generate/eager_recipes.h"
#include "cases/generate/edge_values.h"
#include "cases/generate/from_rule.h"
#include "cases/generate/from_schema.h"
#include "cases/generate/from_seed.h"
#include "cases/generate/gpu_edges.h"
#include "cases/generate/misuse.h"
#include "cases/generate/mutate.h"
#include "cases/generate/programs/near_miss.h"
#include "cases/generate/programs/program.h"
#include "cases/generate/symbols.h"
#include "cases/model/call.h"
#include "cases/model/limits.h"
#include "cases/notation/notation.h"
#include "cases/rules/ruling.h"

/* One case in ten is broken on purpose. Those take no place in the systematic plan. */
enum { BROKEN_PERIOD = 10, ATTEMPTS = 8 };
enum { SHORT_PROGRAM = 4, LONG_PROGRAM = 17, PROGRAMS_WITH_EDGE_VALUES = 4 /* percent */ };

/* A long size may be multiplied or squared, or give as many outputs. Such a case costs the time and
 * memory of a thousand. */
static bool is_bulky(const oc_case *c, const oc_term *returns)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++)
        if (oc_layout_numel(&((const oc_value *)tensors->pdata[i])->tensor->layout) >
            OC_BULKY_ELEMENTS)
            return true;
    return oc_limits_count_bytes(c) > OC_BULKY_BYTES || oc_returns_are_bulky(returns);
}

static bool is_trivial(const oc_case *c)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    const oc_layout *first =
        tensors->len ? &((const oc_value *)tensors->pdata[0])->tensor->layout : NULL;
    return first && (oc_layout_numel(first) < 3 || oc_layout_may_overlap(first));
}

static bool doubts_eager(oc_flavour flavour)
{
    return flavour == OC_FLAVOUR_RESPELLED || flavour == OC_FLAVOUR_DERIVATIVES;
}

const char *oc_case_device(const oc_generator *generator, const oc_case *c)
{
    guint count = generator->devices ? generator->devices->len : 0;
    for (guint i = 0; i <= count + 1; i++) {
        const char *device = i < count ? generator->devices->pdata[i] : i == count ? "cpu" : "cuda";
        g_autoptr(oc_ruling) ruling = oc_rule_on(generator->rules, c, 0, device);
        if (!oc_ruling_refuses(ruling))
            return device;
        if (!ruling->depends_on_device)
            break;
    }
    return "cpu";
}

static char *blame_rule(const oc_rule *rule, const char *what, const char *detail)
{
    g_autofree char *file = g_path_get_basename(rule->place.file);
    return g_strdup_printf("%s:%d: %s%s", file, rule->place.line, what, detail);
}

static oc_case *draw_valid(const oc_generator *generator, const oc_op_rule *fitted,
                           const char *device, oc_rng *rng, char **fault)
{
    g_autofree char *complaint = NULL;
    bool may_be_long =
        generator->flavour != OC_FLAVOUR_DYNAMIC && generator->flavour != OC_FLAVOUR_UNBACKED &&
        generator->flavour != OC_FLAVOUR_MISUSED && generator->flavour != OC_FLAVOUR_DERIVATIVES &&
        generator->flavour != OC_FLAVOUR_DYNAMIC_PROGRAMS;
    bool wants_floats = generator->flavour == OC_FLAVOUR_COMPILED_GRADIENTS ||
                        (generator->flavour == OC_FLAVOUR_PLAIN && rng->index % 2 == 0);
    int64_t long_size = may_be_long ? oc_draw_long_size(rng) : 0;
    if (may_be_long && !g_str_equal(device, "cpu"))
        long_size = oc_draw_gpu_size(rng, long_size);
    bool may_be_trivial = true;
    if (doubts_eager(generator->flavour)) {
        oc_eager_recipe recipe = oc_eager_recipe_for(generator, fitted->op, rng->index);
        may_be_trivial = recipe.may_be_trivial;
        rng->is_systematic &= may_be_trivial;
        wants_floats = recipe.wants_floats;
        long_size = recipe.long_size ? recipe.long_size : long_size;
    }
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        g_autoptr(oc_case) c = oc_case_new();
        oc_call_spec spec = {fitted, .long_size = long_size, .wants_floats = wants_floats,
                             .device = device};
        oc_drawn_call drawn = oc_draw_call(c->arena, rng, &spec);
        if (drawn.fault) {
            *fault = g_strdup(drawn.fault);
            return NULL;
        }
        if (!drawn.call)
            break;
        oc_case_append(c, NULL, drawn.call);
        /* A rule gives up on its returns where they are too many to list. */
        if (long_size && (drawn.returns->kind == OC_TERM_UNKNOWN ||
                          !oc_case_check_limits(c, NULL) || is_bulky(c, drawn.returns))) {
            long_size = attempt < ATTEMPTS / 2 ? long_size : 0;
            continue;
        }
        if (!may_be_trivial && attempt < ATTEMPTS / 2 && is_trivial(c))
            continue;
        /* Default values follow from a tensor's position, which is only known now. */
        g_autoptr(oc_ruling) ruling = oc_rule_on(generator->rules, c, 0, device);
        g_autoptr(GError) excess = NULL;
        if ((ruling->validity == OC_VALID || ruling->validity == OC_UNDECIDED) &&
            oc_case_check_limits(c, &excess))
            return g_steal_pointer(&c);
        g_free(complaint);
        complaint = excess ? blame_rule(fitted->rule, "draws too large a case: ", excess->message)
                           : g_strdup_printf("%s: refuses what the rule draws", ruling->reason);
    }
    *fault = complaint ? g_steal_pointer(&complaint)
                       : blame_rule(fitted->rule, "no valid arguments could be drawn", "");
    return NULL;
}

/* NULL where no small change makes the case invalid. */
static oc_case *break_one_constraint(const oc_generator *generator, const oc_case *valid,
                                     const char *device, oc_rng *rng)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        g_autoptr(oc_case) c = oc_case_copy(valid);
        oc_mutate_argument(c, rng);
        g_autoptr(oc_ruling) ruling = oc_rule_on(generator->rules, c, 0, device);
        if (ruling->validity == OC_INVALID && oc_case_check_limits(c, NULL) &&
            !is_bulky(c, ruling->returns))
            return g_steal_pointer(&c);
    }
    return NULL;
}

static int64_t seed_of(const oc_generator *generator)
{
    return generator->seed ^ (int64_t)generator->flavour << 56;
}

static const char *device_in_turn(const oc_generator *generator, const oc_op *op, int64_t index)
{
    oc_rng rng = oc_rng_for(generator->seed, op->name, INT64_MAX / 4 + index);
    const GPtrArray *devices = generator->devices;
    return devices ? devices->pdata[oc_rng_below(&rng, (int)devices->len)] : "cpu";
}

/* Sets `*device` to another where the rule allows nothing on that one. */
static oc_case *draw_somewhere(const oc_generator *generator, const oc_op_rule *fitted,
                               const char **device, oc_rng *rng, char **fault)
{
    oc_case *c = draw_valid(generator, fitted, *device, rng, fault);
    const char *other = g_str_equal(*device, "cuda") ? "cpu" : "cuda";
    g_autofree char *other_fault = NULL;
    if (c || !(c = draw_valid(generator, fitted, other, rng, &other_fault)))
        return c;
    g_clear_pointer(fault, g_free);
    *device = other;
    return c;
}

static oc_case *make_single(const oc_generator *generator, const oc_op *op, int64_t index,
                            const char **device, const char **fault)
{
    const oc_op_rule *fitted = oc_rulebook_find(generator->rules, op->name);
    /* A learnt rule cannot say what a kernel ought to refuse. */
    bool may_break =
        generator->flavour == OC_FLAVOUR_STATIC && fitted && !oc_rule_is_learnt(fitted);
    bool is_broken = may_break && index % BROKEN_PERIOD == BROKEN_PERIOD - 1;
    int64_t place_in_plan = may_break ? index - index / BROKEN_PERIOD : index;
    oc_rng rng =
        oc_rng_for(seed_of(generator), op->name, is_broken ? INT64_MAX - index : place_in_plan);
    g_autofree char *rule_fault = NULL;
    g_autoptr(oc_case) c =
        fitted ? draw_somewhere(generator, fitted, device, &rng, &rule_fault) : NULL;
    oc_case *broken = c && is_broken ? break_one_constraint(generator, c, *device, &rng) : NULL;
    if (!c)
        c = oc_generate_from_schema(op, &rng);
    *fault = c ? oc_arena_text(c->arena, rule_fault) : NULL;
    return broken ? broken : g_steal_pointer(&c);
}

/* Replaces the case by a variation, unless that is NULL or the rules like it less. */
static bool vary(const oc_generator *generator, const char *device, oc_case **c, oc_case *variation)
{
    g_autoptr(oc_case) other = variation;
    if (!other || !oc_case_check_limits(other, NULL))
        return false;
    g_autoptr(oc_ruling) ruling = oc_rule_on(generator->rules, other, 0, device);
    if (oc_ruling_refuses(ruling) || ruling->validity == OC_RULE_FAULT ||
        is_bulky(other, ruling->returns))
        return false;
    other = *c;
    *c = variation;
    return true;
}

static oc_case *with_edge_values(const oc_case *c, oc_rng *rng)
{
    oc_case *other = oc_case_copy(c);
    oc_add_edge_values(other, rng);
    return other;
}

static oc_case *misuse(const oc_generator *generator, oc_case *valid, const oc_op *op, oc_rng *rng)
{
    if (oc_rule_is_learnt(oc_rulebook_find(generator->rules, op->name)))
        return valid;
    g_autoptr(oc_case) c = oc_case_copy(valid);
    oc_misuse(c, op, rng);
    if (!oc_case_check_limits(c, NULL))
        return valid;
    g_autoptr(oc_ruling) ruling = oc_rule_on(generator->rules, c, 0, "cpu");
    if (is_bulky(c, ruling->returns))
        return valid;
    oc_case_free(valid);
    return g_steal_pointer(&c);
}

static void ask_for_gradients(oc_case *c, oc_rng *rng)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        tensor->grad = oc_dtype_describe(tensor->dtype)->class == OC_CLASS_FLOAT &&
                       (i == 0 || oc_rng_percent(rng, 40));
    }
}

static const struct {
    int programs, edge_values, gradients, symbols; /* in percent */
    char letter;
} recipes[] = {
    [OC_FLAVOUR_STATIC] = {0, 25, 0, 0},
    [OC_FLAVOUR_DYNAMIC] = {10, 0, 0, 100, 's'},
    [OC_FLAVOUR_UNBACKED] = {10, 0, 0, 100, 'u'},
    [OC_FLAVOUR_COMPILED] = {60, 30, 20, 15, 's'},
    [OC_FLAVOUR_COMPILED_STATIC] = {0, 30, 0, 0},
    [OC_FLAVOUR_COMPILED_DYNAMIC] = {50, 10, 10, 100, 's'},
    [OC_FLAVOUR_COMPILED_GRADIENTS] = {60, 20, 100, 0},
    [OC_FLAVOUR_VALUES] = {0, 40, 0, 0},
    [OC_FLAVOUR_PLAIN] = {0, 0, 0, 0},
    [OC_FLAVOUR_PROGRAMS] = {100, 0, 0, 0},
    [OC_FLAVOUR_NEAR_MISSES] = {100, 0, 0, 0},
    [OC_FLAVOUR_DYNAMIC_PROGRAMS] = {100, 0, 0, 100, 's'},
    [OC_FLAVOUR_HAZARDS] = {100, 0, 0, 0},
};

static oc_case *maybe_near_miss(const oc_generator *generator, const oc_op *op, int64_t index)
{
    oc_rng rng = oc_rng_for(seed_of(generator), op->name, INT64_MAX / 2 + index);
    const oc_case *program = generator->flavour == OC_FLAVOUR_NEAR_MISSES && generator->pool
                                 ? oc_program_pool_draw(generator->pool, op->name, &rng)
                                 : NULL;
    return program ? oc_near_miss_of(generator, program, &rng) : NULL;
}

oc_case *oc_generate(const oc_generator *generator, const oc_op *op, int64_t index,
                     const char **fault)
{
    *fault = NULL;
    oc_case *c = maybe_near_miss(generator, op, index);
    if (c)
        return c;
    /* Seeds take the even indices, and leave the odd ones the whole sequence of a run without. */
    if (oc_seeds_of(generator->seeds, op->name)) {
        c = index % 2 ? NULL : oc_generate_from_seed(generator, op, index / 2);
        index = index / 2 + (index % 2 ? 0 : G_MAXINT32);
    }
    const char *device = device_in_turn(generator, op, index);
    c = c ? c : make_single(generator, op, index, &device, fault);
    if (!c || *fault)
        return c;
    oc_rng rng = oc_rng_for(~seed_of(generator), op->name, index);
    oc_flavour flavour = generator->flavour;
    if (flavour == OC_FLAVOUR_MISUSED)
        return misuse(generator, c, op, &rng);
    if (!g_str_equal(device, "cpu"))
        vary(generator, device, &c, oc_with_gpu_edges(op, c, &rng));
    if (doubts_eager(flavour)) {
        oc_eager_recipe recipe = oc_eager_recipe_for(generator, op, index);
        vary(generator, device, &c, oc_eager_recipe_retype(&recipe, c));
        vary(generator, device, &c, oc_eager_recipe_refill(&recipe, c, &rng));
        oc_eager_recipe_ask_for_gradients(&recipe, op, c, &rng);
        return c;
    }
    /* Such an operator brings its own unbacked sizes, and programs are what tests them. */
    bool makes_sizes = recipes[flavour].programs && oc_op_has_tag(op, "dynamic_output_shape");
    bool has_gradients = oc_rng_percent(&rng, recipes[flavour].gradients) && !oc_op_writes(op);
    bool has_symbols = oc_rng_percent(
        &rng, makes_sizes && flavour == OC_FLAVOUR_UNBACKED ? 30 : recipes[flavour].symbols);
    /* A program with dynamic sizes is compiled alone, and so is each step of its reduction. */
    oc_program_spec spec = {has_symbols ? SHORT_PROGRAM : LONG_PROGRAM, has_gradients, has_symbols,
                            .is_traced = flavour == OC_FLAVOUR_DYNAMIC_PROGRAMS};
    bool is_program = false;
    bool wants_hazard = flavour == OC_FLAVOUR_HAZARDS || (spec.is_traced && index % 3 != 2);
    for (int attempt = 0; wants_hazard && !is_program && attempt < ATTEMPTS; attempt++)
        is_program =
            vary(generator, device, &c, oc_make_hazard(generator, op, spec.is_traced, &rng));
    if (oc_rng_percent(&rng, MAX(recipes[flavour].programs, makes_sizes ? 40 : 0)))
        for (int attempt = 0; !is_program && attempt < ATTEMPTS / 2; attempt++)
            is_program = vary(generator, device, &c, oc_grow_program(generator, op, c, spec, &rng));
    if (oc_rng_percent(&rng, is_program ? PROGRAMS_WITH_EDGE_VALUES : recipes[flavour].edge_values))
        vary(generator, device, &c, with_edge_values(c, &rng));
    if (has_gradients)
        ask_for_gradients(c, &rng);
    if (has_symbols)
        oc_add_symbols(c, recipes[flavour].letter, is_program && oc_rng_percent(&rng, 50),
                       generator->rules, device, generator->catalog, &rng);
    return c;
}

oc_case *oc_generate_descendant(const oc_generator *generator, const oc_case *parent, oc_rng *rng)
{
    oc_case *c = oc_near_miss_of(generator, parent, rng);
    if (!c)
        return NULL;
    oc_flavour flavour = generator->flavour;
    const oc_op *op = oc_catalog_find(generator->catalog, oc_case_op(c));
    if (flavour == OC_FLAVOUR_MISUSED)
        return misuse(generator, c, op, rng);
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    if (calls->len == 1 && oc_rng_percent(rng, recipes[flavour].edge_values))
        vary(generator, "cpu", &c, with_edge_values(c, rng));
    if (oc_rng_percent(rng, recipes[flavour].symbols))
        oc_add_symbols(c, recipes[flavour].letter, oc_rng_percent(rng, 50), generator->rules, "cpu",
                       generator->catalog, rng);
    return c;
}
