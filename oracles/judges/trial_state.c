#include "oracles/judges/trial_state.h"

#include "cases/learn/distance.h"
#include "cases/notation/notation.h"
#include "oracles/judges/backends/declared.h"
#include "oracles/judges/dynamic/trace.h"
#include "oracles/judges/refusal.h"
#include "oracles/judges/rule_oracle.h"
#include "oracles/judges/skip_reason.h"

static const oc_observation *observe(oc_observer *observer, const oc_request *request)
{
    oc_trial *trial = (oc_trial *)observer;
    const oc_observation *observation = trial->source->observe(trial->source, request);
    trial->was_stopped |= observation->outcome == OC_NOT_RUN;
    trial->verdict->was_cut_short |=
        oc_observation_is_death(observation) || g_strcmp0(observation->exception, OC_TOO_SLOW) == 0;
    return observation;
}

oc_trial oc_trial_open(const oc_plan *plan, const oc_case *c, oc_observer *source)
{
    return (oc_trial){
        .observer = {observe},
        .source = source,
        .plan = plan,
        .c = c,
        .calls = oc_case_collect(c, OC_VALUE_CALL),
        .ruling = oc_rule_on(plan->rules, c, 0, "cpu"),
        .other_rulings = g_ptr_array_new_with_free_func((GDestroyNotify)oc_ruling_free),
        .is_judged = g_new0(bool, plan->targets->len),
        .verdict = oc_verdict_new(),
    };
}

void oc_trial_clear(oc_trial *trial)
{
    g_ptr_array_unref(trial->calls);
    oc_ruling_free(trial->ruling);
    g_ptr_array_unref(trial->other_rulings);
    g_free(trial->is_judged);
    oc_verdict_free(trial->verdict);
}

const oc_ruling *oc_trial_ruling(oc_trial *trial, const oc_request *claim)
{
    if (!claim->calls && g_str_equal(claim->target.device, "cpu"))
        return trial->ruling;
    oc_ruling *ruling = oc_rule_on(trial->plan->rules, trial->c, claim->calls,
                                   oc_device_type(claim->target.device));
    g_ptr_array_add(trial->other_rulings, ruling);
    return ruling;
}

static const oc_value *last_call(const oc_trial *trial, const oc_request *claim)
{
    guint calls = claim->calls ? (guint)claim->calls : trial->calls->len;
    return trial->calls->pdata[calls - 1];
}

const oc_op *oc_trial_last_op(const oc_trial *trial, const oc_request *claim)
{
    return oc_catalog_find(trial->plan->catalog, last_call(trial, claim)->text);
}

void oc_opinion_note_skip(oc_opinion *opinion, const char *reason, char *example)
{
    opinion->was_partly_judged = true;
    g_free(opinion->example);
    opinion->skip_reason = reason;
    opinion->example = example;
}

void oc_opinion_clear(oc_opinion *opinion)
{
    g_clear_pointer(&opinion->findings, g_ptr_array_unref);
    g_clear_pointer(&opinion->example, g_free);
}

bool oc_opinion_skip(oc_opinion *opinion, const char *reason, const oc_observation *cause)
{
    if (!opinion->skip_reason) {
        opinion->skip_reason = reason;
        opinion->example = oc_observation_print(cause);
    }
    return false;
}

const oc_observation *oc_trial_observe(oc_trial *trial, const oc_request *request)
{
    return trial->observer.observe(&trial->observer, request);
}

oc_request oc_eager_request(const oc_request *claim)
{
    bool is_on_cpu = claim->target.is_absent || claim->is_held_against_cpu;
    const char *device = is_on_cpu ? g_intern_static_string("cpu") : claim->target.device;
    return (oc_request){
        claim->c, {OC_LANE_EAGER, device}, .calls = claim->calls, .watched = claim->watched};
}

void oc_add_death(GPtrArray *findings, const oc_observation *dead)
{
    oc_claim claim = {dead->outcome == OC_HUNG ? OC_CHECK_HANG : OC_CHECK_CRASH,
                      .observed = oc_observation_print(dead)};
    oc_findings_add(findings, OC_NO_OUTPUT, claim)->detail = g_strdup(dead->stderr_tail);
}

oc_finding *oc_add_one_sided_error(GPtrArray *findings, const oc_observation *real,
                                   const oc_observation *claimed)
{
    const oc_observation *raised = real->outcome == OC_RAISED ? real : claimed;
    oc_claim claim = {raised == real ? OC_CHECK_ACCEPTS : OC_CHECK_REJECTS,
                      oc_observation_print(real),
                      oc_observation_fact(claimed, "traced") ? oc_trace_print(claimed)
                                                             : oc_observation_print(claimed)};
    oc_finding *finding = oc_findings_add(findings, OC_NO_OUTPUT, claim);
    finding->exception = g_strdup(raised->exception);
    finding->source = g_strdup(raised->source);
    return finding;
}

/* `accepts` needs an error that metadata alone decides. */
static const char *acceptance_skip_reason(oc_trial *trial, const oc_request *claim,
                                          const oc_observation *real)
{
    oc_request eager = oc_eager_request(claim);
    if (trial->ruling->validity == OC_INVALID_VALUES ||
        oc_values_are_to_blame(&trial->observer, &eager, real))
        return "eager refuses the values";
    return oc_dtype_is_to_blame(&trial->observer, &eager) ? OC_NO_KERNEL_FOR_DTYPE : NULL;
}

bool oc_judge_outcomes(oc_trial *trial, const oc_request *claim, const oc_observation *real,
                       const oc_observation *claimed, oc_opinion *opinion)
{
    const char *skip_reason;
    if (oc_observation_is_death(real) || trial->was_stopped)
        return oc_opinion_skip(opinion, "eager did not finish", real);
    if (oc_observation_is_death(claimed)) {
        oc_add_death(opinion->findings, claimed);
        return false;
    }
    if (real->outcome == OC_RAISED && (skip_reason = oc_skip_reason(OC_LANE_EAGER, real)))
        return oc_opinion_skip(opinion, skip_reason, real);
    if (claimed->outcome == OC_RAISED &&
        (skip_reason = oc_skip_reason(claim->target.lane, claimed)))
        return oc_opinion_skip(opinion, skip_reason, claimed);
    if (real->outcome == claimed->outcome)
        return real->outcome == OC_RETURNED;
    if (real->outcome == OC_RAISED && (skip_reason = acceptance_skip_reason(trial, claim, real)))
        return oc_opinion_skip(opinion, skip_reason, real);
    oc_add_one_sided_error(opinion->findings, real, claimed);
    return false;
}

static bool is_about_metadata(oc_kind kind)
{
    return (kind >= OC_KIND_SIZE && kind <= OC_KIND_OFFSET) || kind == OC_KIND_REJECTS ||
           kind == OC_KIND_DATA_DEPENDENT || kind == OC_KIND_CRASH;
}

/* Everything but the decomp lane builds on fake tensors, so their wrong metadata can come out of a
 * later lane as any other wrong metadata or error. Compilation uses the Python dispatcher. */
static bool explains(const oc_finding *cause, const oc_lane *lane, const oc_finding *finding)
{
    if (oc_lane_compiles(lane) && g_strcmp0(cause->dispatcher, "default") == 0)
        return false;
    /* What fake tensors let pass, compiled code may still refuse when it runs. */
    if (finding->kind == OC_KIND_ACCEPTS && oc_lane_compiles(lane) && cause->dispatcher)
        return false;
    bool builds_on_it = cause->dispatcher && oc_lane_has(lane, OC_LANE_FAKES);
    oc_kind kind = oc_finding_general_kind(cause);
    return kind == finding->kind ||
           (builds_on_it && is_about_metadata(kind) && is_about_metadata(finding->kind));
}

void oc_trial_drop_consequences(const oc_trial *trial, oc_target earlier, const oc_lane *lane,
                                GPtrArray *findings)
{
    const GPtrArray *known = trial->verdict->findings;
    for (guint k = 0; k < known->len; k++) {
        const oc_finding *cause = known->pdata[k];
        if (!g_str_equal(cause->lane, earlier.lane->name) ||
            !g_str_equal(cause->device, oc_device_type(earlier.device)))
            continue;
        for (guint i = findings->len; i-- > 0;)
            if (explains(cause, lane, findings->pdata[i]))
                g_ptr_array_remove_index(findings, i);
    }
}

static void weigh(oc_trial *trial, const oc_request *claim, oc_finding *finding)
{
    oc_request eager = oc_eager_request(claim);
    const oc_request *own = oc_lane_doubts_eager(claim->target.lane) ? &eager : claim;
    if (finding->contract == OC_CONTRACT_UNKNOWN)
        oc_rule_oracle_weigh(oc_trial_ruling(trial, claim), oc_trial_observe(trial, &eager),
                             oc_trial_observe(trial, own), finding);
}

static void tell_distance(const oc_trial *trial, const oc_request *claim, oc_finding *finding)
{
    const oc_op *op = oc_trial_last_op(trial, claim);
    g_autofree char *words =
        op && !oc_rulebook_find(trial->plan->rules, op->name)
            ? oc_distance_in_words(op, trial->c, last_call(trial, claim),
                                   oc_seeds_of(trial->plan->examples, op->name))
            : NULL;
    if (words)
        oc_finding_add_detail(finding, words);
}

static void merge_dispatchers(oc_finding *known, const char *dispatcher)
{
    if (known->dispatcher && !g_str_equal(known->dispatcher, dispatcher)) {
        g_free(known->dispatcher);
        known->dispatcher = g_strdup("both");
    }
}

void oc_trial_enter(oc_trial *trial, const oc_request *claim, GPtrArray *findings)
{
    const char *dispatcher = claim->is_alternate ? "python" : "default";
    if (findings->len > 0 && oc_declared_gap(trial, claim))
        g_ptr_array_set_size(findings, 0);
    while (findings->len > 0) {
        g_autoptr(oc_finding) finding = g_ptr_array_steal_index(findings, 0);
        finding->op = g_strdup(last_call(trial, claim)->text);
        finding->lane = g_strdup(claim->target.lane->name);
        finding->device = g_strdup(oc_device_type(claim->target.device));
        oc_finding_identify(finding);
        oc_finding *known = oc_findings_find(trial->verdict->findings, finding->id);
        if (known) {
            merge_dispatchers(known, dispatcher);
            continue;
        }
        weigh(trial, claim, finding);
        tell_distance(trial, claim, finding);
        if (!finding->at_fault)
            finding->at_fault = g_strdup(
                oc_lane_doubts_eager(claim->target.lane) ? OC_LANE_EAGER->name : finding->lane);
        finding->claim.is_alternate = claim->is_alternate;
        finding->dispatcher =
            oc_lane_uses_dispatchers(claim->target.lane) ? g_strdup(dispatcher) : NULL;
        if (oc_lane_has(claim->target.lane, OC_LANE_DECOMPOSES) && claim->is_alternate)
            oc_finding_add_detail(finding, "The decomposition is Inductor's own.");
        finding->case_text = oc_case_print(trial->c);
        finding->variant = oc_case_variant(trial->c);
        g_ptr_array_add(trial->verdict->findings, g_steal_pointer(&finding));
    }
}
