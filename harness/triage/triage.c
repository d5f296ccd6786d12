#include "harness/triage/triage.h"

#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "harness/replay/replay.h"
#include "harness/triage/experiment.h"
#include "harness/triage/oddity.h"
#include "harness/triage/origin.h"
#include "harness/triage/relatives.h"
#include "harness/workers/stop.h"
#include "oracles/judges/values/judge.h"
#include "oracles/judges/values/witness.h"
#include "oracles/lanes/respelling.h"
#include "reports/repro/checks.h"

#include <string.h>

enum { MOST_DERIVED_OUTPUTS = 4 };

typedef struct {
    const oc_subject *subject;
    oc_observer *observer;
    const oc_finding *finding;
    oc_target target;
    bool may_compile, wants_compiler;
    bool is_direct;   /* the public calls are the very overloads of the case */
    char *private_op; /* one that no public call reaches */
    bool was_spelled;
    oc_triage shown; /* latent, where it took extreme values */
} inquiry;

static bool is_settled(const inquiry *q)
{
    return q->wants_compiler ||
           (q->shown.impact != OC_IMPACT_UNTRIAGED && q->shown.impact != OC_IMPACT_LATENT);
}

static const json_t *spell(inquiry *q, const oc_case *c, const char *device)
{
    oc_request request = {c, {&oc_lane_of_spelling, device}};
    const oc_observation *reply = q->observer->observe(q->observer, &request);
    const char *private_op = json_string_value(oc_observation_fact(reply, "private"));
    if (private_op && !q->private_op)
        q->private_op = g_strdup(private_op);
    return oc_observation_fact(reply, "public");
}

static const json_t *last_call(const json_t *calls)
{
    const json_t *listed = json_object_get(calls, "calls");
    return json_array_get(listed, json_array_size(listed) - 1);
}

static bool has_flag(const json_t *call, const char *flag)
{
    return json_is_true(json_object_get(call, flag));
}

static void try_demo(inquiry *q, oc_bench bench, oc_demo demo)
{
    q->wants_compiler |= !q->may_compile && oc_way_compiles(demo.way);
    if (is_settled(q))
        return;
    g_autofree char *text = oc_case_print(bench.c);
    demo.case_text = text;
    oc_outcome_of_experiment outcome = oc_experiment_run(&bench, demo);
    oc_triage *seen = &outcome.seen;
    json_auto_t *held = oc_demo_parse(seen->demo, &demo);
    if (!held)
        return;
    oc_extremity extremity =
        demo.symptom == OC_KIND_VALUE ? oc_case_extremity(bench.c) : OC_ORDINARY;
    if (extremity == OC_EXTREME || (extremity != OC_ORDINARY && !outcome.is_right_answer_finite)) {
        seen->impact = OC_IMPACT_LATENT;
        seen->note = g_strdup("The public call shows it only for infinite, NaN or huge inputs.");
    } else if (q->finding->kind == OC_KIND_REJECTS && seen->impact == OC_IMPACT_WRONG_RESULT) {
        /* A call that returns has not run the line that raises. */
        seen->impact = OC_IMPACT_LATENT;
        seen->note = g_strdup("The public call does not raise. Another defect spoils its result.");
    }
    seen->public_name = g_strdup(json_string_value(json_object_get(last_call(demo.calls), "name")));
    seen->oddity = oc_oddity(q->finding, bench.c, &demo) +
                   (outcome.is_right_answer_finite ? 0 : OC_ODDITY_OF_NAN);
    oc_triage_clear(&q->shown);
    q->shown = *seen;
}

/* Makes the demonstration return one leaf of what `plain` has returned. */
static const oc_output *pick_leaf(oc_bench *bench, oc_demo *demo, const oc_observation *plain,
                                  int leaf)
{
    if (plain->outcome != OC_RETURNED || leaf >= plain->output_count || !plain->outputs[leaf].dtype)
        return NULL;
    const oc_output *picked = &plain->outputs[leaf];
    g_autofree char *size = oc_claim_integers(picked->layout.size, picked->layout.rank);
    demo->size = g_intern_string(size);
    demo->pick = oc_leaf_path(plain, leaf);
    demo->returns_several = false;
    demo->is_complex = *picked->dtype == 'c';
    bench->picked_slot = picked->slot;
    return picked;
}

static int find_own_leaf(const oc_finding *finding, const oc_observation *plain)
{
    for (int i = 0; i < plain->output_count; i++)
        if (plain->outputs[i].slot == finding->output)
            return i;
    return 0;
}

/* The backward pass is tried second, which keeps a script without it short. */
static void try_with_backward(inquiry *q, const oc_bench *bench, oc_demo demo)
{
    bool has_gradients = false;
    g_autoptr(GPtrArray) tensors = oc_case_collect(bench->c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++)
        has_gradients |= ((const oc_value *)tensors->pdata[i])->tensor->grad;
    const oc_claim *claim = &q->finding->claim;
    if (!demo.has_backward && claim->role != OC_ROLE_GRADIENT && claim->check != OC_CHECK_BACKWARD)
        try_demo(q, *bench, demo);
    demo.has_backward = true;
    if (has_gradients)
        try_demo(q, *bench, demo);
}

static void try_derivatives(inquiry *q, oc_bench bench, oc_demo demo, const oc_observation *plain)
{
    g_autoptr(oc_case) wide = oc_relative_in_float64(bench.c);
    bench.c = wide;
    demo.way = OC_WAY_DERIVED;
    for (int leaf = 0; leaf < MIN(plain->output_count, MOST_DERIVED_OUTPUTS); leaf++) {
        const oc_output *picked = pick_leaf(&bench, &demo, plain, leaf);
        bool has_derivative = picked && oc_ruling_promises_derivative(bench.ruling, picked->slot);
        for (demo.direction = 0; has_derivative && demo.direction < OC_DIRECTION_COUNT;
             demo.direction++)
            try_demo(q, bench, demo);
    }
}

static void try_other_case(inquiry *q, const oc_bench *bench, oc_demo demo, const oc_case *other,
                           const char *device)
{
    const json_t *calls = other ? spell(q, other, device) : NULL;
    g_autofree char *text = calls ? oc_case_print(other) : NULL;
    demo.way = OC_WAY_OTHER_CASE;
    demo.other_text = text;
    demo.other_calls = json_equal(calls, demo.calls) ? NULL : calls;
    q->is_direct &= !other || calls;
    if (calls)
        try_with_backward(q, bench, demo);
}

static void doubt_eager(inquiry *q, oc_bench bench, oc_demo demo, const oc_observation *plain)
{
    const oc_finding *finding = q->finding;
    oc_family family = oc_respelling_family(demo.respelling = finding->claim.respelling);
    if (family >= OC_FAMILY_BACKWARD) {
        try_derivatives(q, bench, demo, plain);
    } else if (family == OC_FAMILY_FORM) {
        g_autoptr(oc_case) other =
            oc_relative_form(q->subject->catalog, bench.c, demo.respelling, plain);
        try_other_case(q, &bench, demo, other, bench.device);
    } else if (oc_repro_is_cross_device(finding)) {
        demo.other_device = demo.device;
        demo.device = g_intern_static_string("cpu");
        if ((demo.calls = spell(q, bench.c, demo.device)))
            try_other_case(q, &bench, demo, bench.c, bench.device);
    } else {
        demo.way = family                                   ? OC_WAY_RESPELLED
                   : finding->kind == OC_KIND_UNINITIALIZED ? OC_WAY_FILLED_MEMORY
                                                            : OC_WAY_NONE;
        if (family >= OC_FAMILY_ELEMENTS && family <= OC_FAMILY_VMAP)
            pick_leaf(&bench, &demo, plain, find_own_leaf(finding, plain));
        try_with_backward(q, &bench, demo);
    }
}

static void try_consumers(inquiry *q, oc_bench bench, oc_demo demo, const oc_observation *plain)
{
    g_autoptr(oc_case) differentiable = oc_relative_with_gradient(bench.c, 0);
    oc_bench of_backward = bench;
    oc_demo backward = demo;
    const oc_output *picked = pick_leaf(&bench, &demo, plain, find_own_leaf(q->finding, plain));
    /* A user can view flat only what eager has made contiguous. */
    demo.consumer = OC_CONSUMER_VIEW;
    if (picked && q->finding->kind == OC_KIND_STRIDE && oc_layout_is_contiguous(&picked->layout))
        try_demo(q, bench, demo);
    demo.consumer = OC_CONSUMER_ADD;
    if (picked)
        try_demo(q, bench, demo);
    of_backward.c = differentiable;
    backward.has_backward = true;
    if (differentiable && !demo.has_backward)
        try_demo(q, of_backward, backward);
}

/* The options that --config gives the backend. */
static json_t *list_options(const inquiry *q)
{
    json_t *options = json_object(), *value;
    const char *key;
    json_object_foreach (json_object_get(q->subject->settings->stored, "config"), key, value)
        if (g_str_has_prefix(key, "backend."))
            json_object_set(options, key + strlen("backend."), value);
    return options;
}

static void doubt_compiler(inquiry *q, const oc_bench *bench, oc_demo demo,
                           const oc_observation *plain)
{
    const oc_finding *finding = q->finding;
    oc_kind kind = finding->kind;
    bool is_unbacked = oc_case_has_symbols(bench->c, 'u');
    json_auto_t *options = oc_lane_has(q->target.lane, OC_LANE_FOREIGN) ? list_options(q) : NULL;
    demo.options = options;
    if (oc_lane_has(q->target.lane, OC_LANE_EXPORTS | OC_LANE_FOREIGN))
        demo.lane = q->target.lane->name;
    if (oc_lane_has(q->target.lane, OC_LANE_EXPORTS)) {
        demo.way = OC_WAY_EXPORTED;
        if (!demo.has_backward)
            try_demo(q, *bench, demo);
        return;
    }
    if (finding->witness && kind != OC_KIND_PATH && kind != OC_KIND_DATA_DEPENDENT &&
        !is_unbacked) {
        demo.way = kind == OC_KIND_GUARD_LEAK ? OC_WAY_NEVER_RECOMPILED : OC_WAY_CALLED_AGAIN;
        demo.other_text = finding->witness;
        try_demo(q, *bench, demo);
        return;
    }
    /* By default Dynamo breaks its graph at a size that depends on data. */
    demo.way = OC_WAY_COMPILED;
    if (!is_unbacked)
        try_with_backward(q, bench, demo);
    bool has_out = json_object_get(json_object_get(last_call(demo.calls), "kwargs"), "out");
    if (kind >= OC_KIND_SIZE && kind <= OC_KIND_OFFSET && !is_unbacked && !has_out)
        try_consumers(q, *bench, demo, plain);
    demo.way = OC_WAY_EXPORTED;
    bool may_show =
        kind <= OC_KIND_STRUCTURE || kind == OC_KIND_REJECTS || kind == OC_KIND_DATA_DEPENDENT;
    if (may_show && !demo.lane && !demo.has_backward &&
        (is_unbacked || !oc_case_has_symbols(bench->c, 's')))
        try_demo(q, *bench, demo);
}

static bool is_of_eager_alone(const oc_finding *finding)
{
    /* What eager does against its schema harms only those who trust the schema. */
    return finding->claim.respelling ||
           (oc_finding_lane(finding) == OC_LANE_EAGER && finding->kind != OC_KIND_ALIAS &&
            finding->kind != OC_KIND_MUTATION);
}

static void weigh_values(const inquiry *q, oc_trial *trial, oc_bench *bench)
{
    oc_request eager = oc_eager_request(&(oc_request){bench->c, q->target}), again = eager;
    again.has_other_luck = true;
    bench->ruling = trial->ruling;
    if (oc_finding_is_death(q->finding))
        return;
    bench->ruling = oc_trial_ruling_on_values(trial, &eager);
    const oc_observation *real = oc_trial_observe(trial, &eager),
                         *other = oc_trial_observe(trial, &again);
    bench->is_repeatable = real->outcome == OC_RETURNED && other->outcome == OC_RETURNED &&
                           !oc_observation_fact(real, "drew") &&
                           oc_values_roughly_agree(bench->ruling, real, other);
}

static void try_case(inquiry *q, const oc_case *c)
{
    const json_t *calls = spell(q, c, q->target.device), *call = last_call(calls);
    if (!calls)
        return;
    /* A backward operator is reached through the gradient of a forward one's first argument. */
    const json_t *first = json_array_get(json_object_get(call, "args"), 0);
    bool is_backward = has_flag(call, "backward");
    g_autoptr(oc_case) tried =
        is_backward ? oc_relative_with_gradient(
                          c, (guint)json_integer_value(json_object_get(first, "input")))
                    : oc_case_copy(c);
    if (!tried)
        return;
    q->was_spelled = true;
    q->is_direct = has_flag(call, "direct") && !is_backward;
    g_auto(oc_trial) trial = oc_trial_open(&q->subject->plan, c, q->observer);
    oc_bench bench = {q->observer, q->finding, c, q->target.device};
    weigh_values(q, &trial, &bench);
    bench.c = tried;
    g_autofree char *text = oc_case_print(tried);
    oc_demo demo = {.case_text = text,
                    .device = q->finding->device,
                    .calls = calls,
                    .size = "[]",
                    .pick = "",
                    .path = "",
                    .first_element = OC_WHOLE};
    const oc_observation *plain = oc_experiment_observe(&bench, &demo, OC_FIRST_WAY);
    if (!plain)
        return;
    demo.has_backward = is_backward;
    demo.returns_several = plain->outcome == OC_RETURNED && strchr("([", *plain->structure);
    if (is_of_eager_alone(q->finding))
        doubt_eager(q, bench, demo, plain);
    else
        doubt_compiler(q, &bench, demo, plain);
}

/* Latent is what the experiments would have shown if it were there. */
static void conclude(inquiry *q, const oc_case *c)
{
    const oc_finding *finding = q->finding;
    /* Such a lane has already run what the public call runs; but users get a negative bit only on a
     * tensor with gaps. */
    const char *respelling = finding->claim.respelling;
    bool is_proven =
        q->is_direct && !(respelling && strstr(respelling, "negated")) &&
        (is_of_eager_alone(finding) ||
         (oc_finding_is_wrong_value(finding) &&
          oc_lane_has(q->target.lane, OC_LANE_BUILDS_KERNELS | OC_LANE_EXPORTS | OC_LANE_FOREIGN)));
    /* No experiment runs the user's reference. */
    is_proven |= oc_lane_has(q->target.lane, OC_LANE_SPECIFIES);
    bool is_tested = q->was_spelled ? !is_proven : q->private_op != NULL;
    q->shown.impact = is_tested ? OC_IMPACT_LATENT : OC_IMPACT_UNTRIAGED;
    q->shown.oddity = oc_oddity(finding, c, NULL);
    if (q->was_spelled)
        q->shown.note =
            g_strdup(is_proven ? "A public call reaches it, but no short script shows it."
                               : "The public call that reaches it shows nothing.");
    else if (q->private_op)
        q->shown.note =
            g_strdup_printf("No public call reaches %s with these arguments.", q->private_op);
    else
        q->shown.note = g_strdup("The search for a public call did not finish.");
}

static void inquire(inquiry *q, oc_finding *finding, const oc_case *c)
{
    const oc_catalog *catalog = q->subject->catalog;
    oc_origin_locate(q->observer, catalog, c, q->target, finding);
    if (q->target.is_absent || q->subject->plan.recording) {
        q->shown.note = g_strdup("The experiments need the device.");
        return;
    }
    oc_request eager = oc_eager_request(&(oc_request){c, q->target});
    g_autoptr(oc_observation) none = oc_observation_new(OC_NOT_RUN, "not run");
    g_autoptr(GPtrArray) cases = oc_relatives_list(
        catalog, finding, c,
        oc_finding_is_death(finding) ? none : q->observer->observe(q->observer, &eager));
    for (guint i = 0; i < cases->len && !is_settled(q); i++)
        try_case(q, cases->pdata[i]);
    if (q->wants_compiler)
        q->shown.oddity = oc_oddity(finding, c, NULL);
    else if (q->shown.impact == OC_IMPACT_UNTRIAGED)
        conclude(q, c);
}

bool oc_triage_finding(const oc_subject *subject, oc_worker *worker, oc_finding *finding,
                       bool may_compile, GError **error)
{
    g_autoptr(GArray) targets = oc_replay_targets(subject, finding);
    g_autoptr(oc_case) c = oc_case_parse(finding->case_text, error);
    if (!c || targets->len == 0)
        return c != NULL;
    inquiry q = {subject, oc_worker_observer(worker), finding, g_array_index(targets, oc_target, 0),
                 may_compile};
    inquire(&q, finding, c);
    g_free(q.private_op);
    oc_worker_forget(worker);
    if (!oc_worker_is_sound(worker, error) || oc_stop_was_requested()) {
        oc_triage_clear(&q.shown);
        return false;
    }
    q.shown.awaits_compiler = q.wants_compiler;
    q.shown.site = g_steal_pointer(&finding->triage.site);
    q.shown.kernels = g_steal_pointer(&finding->triage.kernels);
    oc_triage_clear(&finding->triage);
    finding->triage = q.shown;
    return true;
}
