/* A guard is a leak only with a witness: a size that it alone turns away, at which nothing is
 * wrong. */
#include "cases/notation/notation.h"
#include "oracles/judges/dynamic/formula.h"
#include "oracles/judges/dynamic/guards.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/values/judge.h"

#include <math.h>

enum {
    NEAR_VISITS = 6,
    MOST_VISITS = 8,
    FEWEST_FITTED_SIZES = 4,
    TUNING_THRESHOLD = 1024,
    NOT_PINNED = -1,
};

/* Guards that hold at the same points, taken as one. */
typedef struct {
    oc_size_scan *scan;
    const oc_constraint *guard;
    uint64_t bits;
    GPtrArray *breakers; /* visited points that break these guards alone, and where eager runs */
} suspect;

static const oc_constraint *constraint_at(const oc_size_scan *scan, guint i)
{
    return &g_array_index(scan->constraints, oc_constraint, i);
}

static uint64_t find_equivalents(const oc_size_scan *scan, uint64_t bit)
{
    uint64_t same = ~(uint64_t)0, ever_broken = 0;
    for (guint i = 0; i < scan->points->len; i++) {
        uint64_t broken = ((const oc_point *)scan->points->pdata[i])->broken;
        same &= broken & bit ? broken : ~broken;
        ever_broken |= broken;
    }
    return same & ever_broken;
}

/* A symbol that the guards together leave no other value, and that this one has a hand in holding.
 */
static int find_pinned_symbol(const suspect *s)
{
    const oc_size_scan *scan = s->scan;
    for (int k = 0; k < (int)scan->home->bindings->len; k++) {
        bool is_held = false, is_pinned = true;
        for (guint i = 0; i < scan->points->len; i++) {
            const oc_point *point = scan->points->pdata[i];
            is_held |= point->moved == k && point->broken == s->bits;
            is_pinned &= point->broken || oc_point_value(point, k) == oc_point_value(scan->home, k);
        }
        if (is_held && is_pinned)
            return k;
    }
    return NOT_PINNED;
}

/* The nearest few, then the farthest, at which a formula that only fits by luck fails. */
static void visit_breakers(suspect *s, int pinned)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < s->scan->points->len; i++) {
        oc_point *point = s->scan->points->pdata[i];
        if (point->broken == s->bits && (pinned == NOT_PINNED || point->moved == pinned))
            g_ptr_array_add(candidates, point);
    }
    guint near = 0;
    for (; near < candidates->len && s->breakers->len < NEAR_VISITS; near++)
        if (oc_size_scan_visit(s->scan, candidates->pdata[near]))
            g_ptr_array_add(s->breakers, candidates->pdata[near]);
    for (guint i = candidates->len; i-- > near && s->breakers->len < MOST_VISITS;)
        if (oc_size_scan_visit(s->scan, candidates->pdata[i]))
            g_ptr_array_add(s->breakers, candidates->pdata[i]);
}

/* An operator such as is_contiguous answers with a number, which a guard may well be there for. */
static bool have_same_numbers(const oc_observation *a, const oc_observation *b)
{
    for (int i = 0; i < a->output_count; i++)
        if (g_strcmp0(a->outputs[i].number, b->outputs[i].number) != 0)
            return false;
    return true;
}

/* With no element in the result, any graph would pass for right. */
static bool has_elements(const oc_observation *observation)
{
    for (int i = 0; i < observation->output_count; i++)
        if (observation->outputs[i].dtype && !oc_layout_is_empty(&observation->outputs[i].layout))
            return true;
    return false;
}

static bool have_same_small_sizes(const oc_observation *a, const oc_observation *b)
{
    for (int i = 0; i < a->output_count; i++)
        for (int d = 0; d < a->outputs[i].layout.rank; d++)
            if (MIN(a->outputs[i].layout.size[d], 2) != MIN(b->outputs[i].layout.size[d], 2))
                return false;
    return true;
}

/* Whether `holds` of eager's results at home and at the point, for the case and for each call on
 * the way. The number of outputs must be the same at least. */
static bool at_every_call(oc_size_scan *scan, const oc_point *point,
                          bool (*holds)(const oc_observation *, const oc_observation *))
{
    oc_request here = oc_eager_request(scan->claim), there = here;
    there.c = point->c;
    /* A program may return only some results of its last call, whose number then shows nowhere. */
    int end = here.calls ? here.calls : (int)scan->trial->calls->len + (here.c->returns != NULL);
    for (here.calls = there.calls = 1; here.calls < end; there.calls = ++here.calls) {
        const oc_observation *a = oc_trial_observe(scan->trial, &here),
                             *b = oc_trial_observe(scan->trial, &there);
        if (a->outcome != OC_RETURNED || b->outcome != OC_RETURNED || !oc_same_structure(a, b) ||
            !holds(a, b))
            return false;
    }
    return oc_same_structure(scan->home->real, point->real) && holds(scan->home->real, point->real);
}

/* Eq(x, 0), Ne(x, 1) and their like, where x is no remainder. */
static bool asks_for_zero_or_one(const json_t *tree)
{
    const json_t *left = json_array_get(tree, 1), *right = json_array_get(tree, 2);
    if (json_is_integer(left) && !json_is_integer(right)) {
        left = right;
        right = json_array_get(tree, 1);
    }
    return (oc_expression_is(tree, "Equality") || oc_expression_is(tree, "Unequality")) &&
           json_is_integer(right) && (uint64_t)json_integer_value(right) <= 1 &&
           !oc_expression_is(left, "Mod") && !oc_expression_is(left, "PythonMod");
}

static bool is_broken_at(const oc_constraint *constraint, const oc_point *point)
{
    int64_t holds;
    return oc_expression_evaluate(constraint->tree, point->bindings, &holds) == OC_EVALUATED &&
           !holds;
}

/* The claim itself, or for a compiled lane the tracing that it starts with. */
static oc_request tracing_request(const oc_request *claim)
{
    if (!oc_lane_compiles(claim->target.lane))
        return *claim;
    return (oc_request){claim->c,
                        {oc_lane_for_tracing('s'), claim->target.device},
                        .is_alternate = true,
                        .calls = claim->calls};
}

static bool derives_small_size(const oc_observation *traced, const oc_point *home,
                               const oc_point *point)
{
    const json_t *sizes = oc_observation_fact(traced, "derived_sizes");
    for (size_t i = 0; i < json_array_size(sizes); i++) {
        const json_t *tree = json_object_get(json_array_get(sizes, i), "tree");
        int64_t here, there;
        if (tree && oc_expression_evaluate(tree, home->bindings, &here) == OC_EVALUATED &&
            oc_expression_evaluate(tree, point->bindings, &there) == OC_EVALUATED &&
            MIN(here, 2) != MIN(there, 2))
            return true;
    }
    return false;
}

/* A size inside a decomposition, such as s0//2, shows in no graph, and where it is 1 the guard may
 * just read Eq(s0, 2). The trace made at the point still names it, and serves other sizes too. */
static bool sets_apart_small_size(const suspect *s, const oc_point *point)
{
    oc_request there = tracing_request(s->scan->claim);
    there.c = point->c;
    there.watched = "";
    const oc_observation *traced = oc_trial_observe(s->scan->trial, &there);
    g_autoptr(GArray) constraints = oc_trace_constraints(traced);
    bool is_small_at_home = derives_small_size(traced, s->scan->home, point),
         is_general = s->breakers->len == 1;
    for (guint i = 0; i < constraints->len; i++) {
        const oc_constraint *constraint = &g_array_index(constraints, oc_constraint, i);
        is_small_at_home |=
            asks_for_zero_or_one(constraint->tree) && is_broken_at(constraint, s->scan->home);
    }
    for (guint k = 0; k < s->breakers->len; k++) {
        bool is_admitted = s->breakers->pdata[k] != point;
        for (guint i = 0; i < constraints->len; i++)
            is_admitted &=
                !is_broken_at(&g_array_index(constraints, oc_constraint, i), s->breakers->pdata[k]);
        is_general |= is_admitted;
    }
    return is_small_at_home && is_general;
}

static const oc_point *witness_pin(suspect *s, int symbol)
{
    const oc_observation *real = s->scan->home->real;
    if (s->breakers->len < FEWEST_FITTED_SIZES)
        return NULL;
    g_autoptr(GPtrArray) points = g_ptr_array_copy(s->breakers, NULL, NULL);
    g_ptr_array_add(points, s->scan->home);
    for (int output = 0; output < real->output_count; output++)
        for (int dim = 0; dim < real->outputs[output].layout.rank; dim++)
            if (!oc_size_has_formula(points, symbol, output, dim))
                return NULL;
    for (guint i = 0; i < s->breakers->len; i++)
        if (at_every_call(s->scan, s->breakers->pdata[i], have_same_small_sizes) &&
            !sets_apart_small_size(s, s->breakers->pdata[i]))
            return s->breakers->pdata[i];
    return NULL;
}

/* Whether the same sizes are 0, 1 or more inside two runs of a traced graph. */
static bool keeps_small_sizes(const oc_observation *a, const oc_observation *b)
{
    const json_t *own = oc_observation_fact(a, "inner_sizes"),
                 *other = oc_observation_fact(b, "inner_sizes");
    for (size_t i = 0; i < json_array_size(own); i++)
        if (MIN(json_integer_value(json_array_get(own, i)), 2) !=
            MIN(json_integer_value(json_array_get(other, i)), 2))
            return false;
    return true;
}

static bool replays_rightly(oc_size_scan *scan, const oc_point *point)
{
    const oc_observation *replayed = oc_size_scan_replay(scan, point);
    if (replayed->outcome != OC_RETURNED)
        return false;
    g_autoptr(GPtrArray) differences = oc_finding_list_new();
    oc_metadata_compare(point->real, replayed, differences);
    return differences->len == 0 && oc_values_roughly_agree(point->ruling, point->real, replayed);
}

/* Compiled code may call the real kernel and come out right where the traced metadata is wrong, so
 * the symbolic lane is asked for that. */
static bool is_traced_rightly(const oc_size_scan *scan, const oc_point *point)
{
    oc_size_scan tracing = *scan;
    oc_request symbolic = tracing_request(scan->claim);
    if (oc_lane_compiles(scan->claim->target.lane)) {
        tracing.claim = &symbolic;
        tracing.traced = oc_trial_observe(scan->trial, &symbolic);
        if (tracing.traced->outcome != OC_RETURNED)
            return true;
    }
    g_autoptr(GPtrArray) differences = oc_finding_list_new();
    return oc_compare_trace_at(&tracing, point, differences) && differences->len == 0;
}

/* s > 8 also does the work of s >= 8 beside it, so a size that needs the weaker guard needs it too.
 */
static bool is_needed_for_weaker_guards(const suspect *s)
{
    uint64_t independent = 0;
    const GPtrArray *points = s->scan->points;
    for (guint i = 0; i < points->len; i++) {
        uint64_t broken = ((const oc_point *)points->pdata[i])->broken;
        independent |= broken & s->bits ? 0 : broken;
    }
    for (guint i = 0, visits = 0; i < points->len && visits < NEAR_VISITS; i++) {
        oc_point *point = points->pdata[i];
        if (!(point->broken & s->bits) || point->broken == s->bits || point->broken & independent ||
            !oc_size_scan_visit(s->scan, point))
            continue;
        visits++;
        if (!is_traced_rightly(s->scan, point) || !replays_rightly(s->scan, point))
            return true;
    }
    return false;
}

/* A negative argument, such as a pad that crops, asks for another operation than a positive one. */
static bool keeps_signs(const oc_size_scan *scan, const oc_point *point)
{
    for (int k = 0; k < (int)point->bindings->len; k++)
        if ((oc_point_value(point, k) < 0) != (oc_point_value(scan->home, k) < 0))
            return false;
    return true;
}

static const oc_point *witness_guard(suspect *s)
{
    oc_size_scan *scan = s->scan;
    /* The cheap test at every size comes before any graph is traced. */
    for (guint i = 0; i < s->breakers->len; i++)
        if (!is_traced_rightly(scan, s->breakers->pdata[i]))
            return NULL;
    if (s->breakers->len == 0 || !has_elements(scan->home->real) ||
        !replays_rightly(scan, scan->home))
        return NULL;
    const oc_point *witness = NULL;
    for (guint i = 0; i < s->breakers->len; i++) {
        const oc_point *point = s->breakers->pdata[i];
        if (!replays_rightly(scan, point))
            return NULL;
        if (!witness && keeps_signs(scan, point) &&
            at_every_call(scan, point, have_same_small_sizes) &&
            keeps_small_sizes(oc_size_scan_replay(scan, scan->home),
                              oc_size_scan_replay(scan, point)) &&
            !sets_apart_small_size(s, point))
            witness = point;
    }
    return witness && !is_needed_for_weaker_guards(s) ? witness : NULL;
}

/* Such a guard may be there for the metadata of a value that the chain goes on to reduce. */
static bool is_from_earlier_call(const suspect *s)
{
    oc_request earlier = *s->scan->claim;
    earlier.calls = (earlier.calls ? earlier.calls : (int)s->scan->trial->calls->len) - 1;
    if (earlier.calls == 0)
        return false;
    g_autoptr(GArray) constraints =
        oc_trace_constraints(oc_trial_observe(s->scan->trial, &earlier));
    for (guint i = 0; i < constraints->len; i++)
        if (json_equal(g_array_index(constraints, oc_constraint, i).tree, s->guard->tree))
            return true;
    return false;
}

static bool is_tuning_threshold(const suspect *s, const oc_point *witness)
{
    g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(int64_t));
    oc_expression_list_constants(s->guard->tree, bounds);
    /* A bound may have been divided through; a witness far away still shows it. */
    if (bounds->len == 0 || witness->distance >= TUNING_THRESHOLD)
        g_array_append_val(bounds, witness->distance);
    for (guint i = 0; i < bounds->len; i++) {
        int64_t bound = g_array_index(bounds, int64_t, i);
        bool is_from_case = bound > -TUNING_THRESHOLD && bound < TUNING_THRESHOLD;
        for (guint k = 0; k < s->scan->constants->len; k++)
            is_from_case |=
                fabs((double)g_array_index(s->scan->constants, int64_t, k) - (double)bound) <= 1;
        if (!is_from_case)
            return true;
    }
    return false;
}

static void add_leak(const suspect *s, const oc_point *witness, bool is_pin, GPtrArray *findings)
{
    oc_claim claim = {is_pin ? OC_CHECK_PIN : OC_CHECK_GUARD_LEAK, NULL, g_strdup(s->guard->text),
                      oc_point_print(s->scan, witness)};
    g_autofree char *result = oc_observation_print(witness->real);
    g_autofree char *made =
        s->guard->source ? g_strdup_printf(", made at %s,", s->guard->source) : g_strdup("");
    oc_finding *finding = oc_findings_add(findings, OC_NO_OUTPUT, claim);
    finding->source = g_strdup(s->guard->source);
    finding->witness = oc_case_print(witness->c);
    g_autofree char *why =
        is_pin ? g_strdup_printf("; one formula fits eager's sizes there and at %u more values",
                                 s->breakers->len)
               : g_strdup(", just as traced");
    bool is_threshold = !is_pin && is_tuning_threshold(s, witness);
    finding->contract = is_threshold ? OC_CONTRACT_OUT : OC_CONTRACT_UNKNOWN;
    finding->detail = g_strdup_printf(
        "Guard %s%s turns away %s, where eager gives %s%s.%s", s->guard->text, made, claim.place,
        result, why, is_threshold ? " The bound looks like a tuning threshold." : "");
}

static int compare_contracts(const void *a, const void *b)
{
    return (int)(*(oc_finding *const *)a)->contract - (int)(*(oc_finding *const *)b)->contract;
}

static bool keeps_structure(const suspect *s)
{
    for (guint i = 0; i < s->breakers->len; i++)
        if (!at_every_call(s->scan, s->breakers->pdata[i], have_same_numbers))
            return false;
    return true;
}

void oc_find_leaks(oc_size_scan *scan, oc_opinion *opinion)
{
    GPtrArray *findings = opinion->findings;
    uint64_t done = 0;
    for (guint i = 0; i < scan->constraints->len; i++) {
        uint64_t bit = (uint64_t)1 << i;
        if (done & bit || !g_str_equal(constraint_at(scan, i)->kind, "guard"))
            continue;
        g_autoptr(GPtrArray) breakers = g_ptr_array_new();
        suspect s = {scan, constraint_at(scan, i), find_equivalents(scan, bit), breakers};
        done |= s.bits;
        if (!(s.bits & bit) || asks_for_zero_or_one(s.guard->tree))
            continue;
        int pinned = find_pinned_symbol(&s);
        visit_breakers(&s, pinned);
        if (!keeps_structure(&s))
            continue;
        const oc_point *witness =
            pinned == NOT_PINNED ? witness_guard(&s) : witness_pin(&s, pinned);
        if (witness && is_from_earlier_call(&s))
            opinion->suspects_earlier_call = true;
        else if (witness)
            add_leak(&s, witness, pinned != NOT_PINNED, findings);
    }
    /* All leaks of a case share an id, and a threshold must not stand for the others. */
    g_ptr_array_sort(findings, compare_contracts);
}
