#include "oracles/judges/trial.h"

#include "cases/model/resize.h"
#include "oracles/judges/backends/backend.h"
#include "oracles/judges/cross_device.h"
#include "oracles/judges/dynamic/guards.h"
#include "oracles/judges/eager/derivatives.h"
#include "oracles/judges/eager/equivalence.h"
#include "oracles/judges/eager/fault.h"
#include "oracles/judges/eager/respellings.h"
#include "oracles/judges/execution.h"
#include "oracles/judges/lane_steps.h"
#include "oracles/judges/later_calls.h"
#include "oracles/judges/lost_check.h"
#include "oracles/judges/memory.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/reference.h"
#include "oracles/judges/rule_oracle.h"
#include "oracles/judges/values/sharing.h"

enum { MOST_CLAIMS = 2 };

static oc_target target_at(const oc_plan *plan, guint i)
{
    return g_array_index(plan->targets, oc_target, i);
}

const char *oc_plan_breakdown(const oc_plan *plan, const oc_lane *lane)
{
    return plan->breakdowns ? g_hash_table_lookup(plan->breakdowns, lane) : NULL;
}

oc_plan oc_plan_for_targets(const oc_plan *plan, const GArray *targets)
{
    oc_plan other = *plan;
    other.targets = targets;
    other.leading_tracks = 0;
    other.leading_lane = NULL;
    other.skips_compilers = false;
    return other;
}

static bool leads(const oc_plan *plan, const oc_lane *lane)
{
    if (plan->leading_lane)
        return lane == plan->leading_lane;
    if (plan->skips_compilers && oc_lane_compiles(lane))
        return false;
    return !plan->leading_tracks || plan->leading_tracks & lane->tracks;
}

/* The name of the first operator in the case that `fits`, or NULL. */
static const char *find_op(const oc_plan *plan, const oc_case *c, bool (*fits)(const oc_op *op))
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    for (guint i = 0; i < calls->len; i++) {
        const oc_op *op = oc_catalog_find(plan->catalog, ((const oc_value *)calls->pdata[i])->text);
        if (op && fits(op))
            return op->name;
    }
    return NULL;
}

static bool has_dynamic_output(const oc_op *op)
{
    return oc_op_has_tag(op, "dynamic_output_shape") || oc_op_has_tag(op, "data_dependent_output");
}

static bool asks_for_gradients(const oc_case *c)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++)
        if (((const oc_value *)tensors->pdata[i])->tensor->grad)
            return true;
    return false;
}

/* Without its kind of symbol, a dynamic lane would only repeat the fake lane. */
static bool has_work(const oc_plan *plan, const oc_case *c, const oc_lane *lane)
{
    if (lane->symbol)
        return oc_case_has_symbols(c, lane->symbol) ||
               (lane->symbol == 'u' && !oc_case_has_symbols(c, 's') &&
                find_op(plan, c, has_dynamic_output));
    return lane->output == OC_YIELDS_DERIVATIVES ? asks_for_gradients(c) : lane != OC_LANE_EAGER;
}

/* Where no lane has work, each runs all the same; eager is then held against itself. */
static bool is_due(const oc_plan *plan, const oc_case *c, const oc_lane *lane)
{
    if (!leads(plan, lane) || has_work(plan, c, lane))
        return leads(plan, lane);
    for (guint i = 0; i < plan->targets->len; i++) {
        const oc_lane *other = target_at(plan, i).lane;
        if (leads(plan, other) &&
            (has_work(plan, c, other) || (lane == OC_LANE_EAGER && other != lane)))
            return false;
    }
    return true;
}

static bool has_other_answer(const oc_plan *plan, const oc_case *c, const char *device)
{
    g_autoptr(oc_ruling) own = oc_rule_on(plan->rules, c, 0, oc_device_type(device));
    g_autoptr(oc_ruling) usual = own->validity == OC_VALID && own->depends_on_device
                                     ? oc_rule_on(plan->rules, c, 0, "cpu")
                                     : NULL;
    return usual && own->returns->count > 0 && oc_rulings_differ(usual, own);
}

static bool takes_part(const oc_plan *plan, const oc_case *c, oc_target target)
{
    return oc_is_held_against_cpu(target) ||
           (is_due(plan, c, target.lane) &&
            (!target.needs_other_answer || has_other_answer(plan, c, target.device)));
}

/* The runs of a target that are held against eager. */
static int list_claims(const oc_plan *plan, const oc_case *c, oc_target target,
                       oc_request claims[MOST_CLAIMS])
{
    claims[0] = (oc_request){c, target, .repeat = target.lane == OC_LANE_EAGER};
    claims[1] = (oc_request){c, target, .is_alternate = true};
    if (oc_is_held_against_cpu(target))
        claims[0] = (oc_request){c, target, .is_held_against_cpu = true};
    if (oc_lane_has(target.lane, OC_LANE_BUILDS_KERNELS) && oc_lane_is_torch_compile(target.lane))
        claims[0].watched = find_op(plan, c, oc_op_constrains_strides);
    return target.lane->alternate ? 2 : 1;
}

static void list_respellings(const oc_plan *plan, const oc_request *claim, oc_observer *observer,
                             GArray *requests)
{
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = observer->observe(observer, &eager);
    g_autoptr(oc_ruling) ruling =
        oc_rule_on(plan->rules, claim->c, 0, oc_device_type(claim->target.device));
    if (real->outcome != OC_RETURNED || oc_ruling_refuses(ruling))
        return;
    g_autoptr(GPtrArray) respellings = oc_respellings_list(plan, claim, real);
    for (guint i = 0; i < respellings->len; i++) {
        oc_request respelled = oc_respelled_request(claim, respellings->pdata[i]);
        g_array_append_val(requests, respelled);
    }
}

void oc_trial_list_requests(const oc_plan *plan, const oc_case *c, oc_observer *observer,
                            GArray *requests)
{
    for (guint i = 0; i < plan->targets->len; i++) {
        oc_target target = target_at(plan, i);
        oc_request claims[MOST_CLAIMS];
        int count = list_claims(plan, c, target, claims);
        oc_request eager = oc_eager_request(claims);
        if (!takes_part(plan, c, target))
            continue;
        g_array_append_val(requests, eager);
        bool waits_for_eager = oc_lane_waits_for_eager(target.lane);
        if (oc_plan_breakdown(plan, target.lane))
            continue;
        if (observer && target.lane->output == OC_YIELDS_RESPELLINGS)
            list_respellings(plan, claims, observer, requests);
        if (oc_lane_doubts_eager(target.lane))
            continue;
        claims->may_raise = observer && oc_lost_check_is_possible(plan, claims, observer);
        bool follows_eager = waits_for_eager && observer &&
                             !oc_execution_skip_reason(claims, observer->observe(observer, &eager));
        if (!waits_for_eager || claims->may_raise || follows_eager)
            g_array_append_vals(requests, claims, (guint)count);
        oc_request later[OC_MOST_LATER_CALLS];
        count = follows_eager ? oc_later_calls_list(plan, claims, observer, later) : 0;
        g_array_append_vals(requests, later, (guint)count);
    }
}

static void judge_fake(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = oc_trial_observe(trial, &eager);
    const oc_observation *claimed = oc_trial_observe(trial, claim);
    if (!oc_judge_outcomes(trial, claim, real, claimed, opinion))
        return;
    oc_metadata_compare(real, claimed, opinion->findings);
    if (opinion->findings->len == 0)
        oc_judge_sharing(real, claimed, opinion->findings);
}

static oc_opinion form_opinion(oc_trial *trial, const oc_request *claim)
{
    oc_opinion opinion = {oc_finding_list_new()};
    const oc_lane *lane = claim->target.lane;
    if (claim->target.is_absent)
        oc_rule_oracle_stand_in(trial, claim, &opinion);
    else if (claim->is_held_against_cpu)
        oc_judge_against_cpu(trial, claim, &opinion);
    else if (lane->output == OC_YIELDS_METADATA)
        judge_fake(trial, claim, &opinion);
    else if (lane->output == OC_YIELDS_TRACE)
        oc_judge_tracing(trial, claim, &opinion);
    else if (lane->output == OC_YIELDS_RESPELLINGS)
        oc_judge_equivalence(trial, claim, &opinion);
    else if (lane->output == OC_YIELDS_DERIVATIVES)
        oc_judge_derivatives(trial, claim, &opinion);
    else if (oc_lane_has(lane, OC_LANE_SPECIFIES))
        oc_judge_reference(trial, claim, &opinion);
    else
        oc_judge_execution(trial, claim, &opinion);
    if (trial->plan->recording)
        oc_allow_for_recording(trial, claim, &opinion);
    opinion.conformity = oc_judge_backend(trial, claim, &opinion);
    return opinion;
}

static void judge_target(oc_trial *trial, guint index);

/* A defect belongs to the first lane that shows it, so the earlier ones now get their turn. */
static void drop_what_shows_earlier(oc_trial *trial, oc_target target, GPtrArray *findings)
{
    for (guint i = 0; findings->len > 0 && i < trial->plan->targets->len; i++) {
        oc_target earlier = target_at(trial->plan, i);
        if (!oc_lane_builds_on(target.lane, earlier.lane) || earlier.device != target.device)
            continue;
        if (has_work(trial->plan, trial->c, earlier.lane))
            judge_target(trial, i);
        oc_trial_drop_consequences(trial, earlier, target.lane, findings);
    }
}

/* A lane that is right has no defect to report, where another lane is there to report eager's. */
static void drop_what_eager_shows_alone(oc_trial *trial, oc_target target, GPtrArray *findings)
{
    const GPtrArray *known = trial->verdict->findings;
    for (guint t = 0; t < trial->plan->targets->len && !trial->plan->leading_lane; t++) {
        oc_target doubter = target_at(trial->plan, t);
        if (doubter.lane->output != OC_YIELDS_RESPELLINGS || doubter.device != target.device ||
            doubter.lane == target.lane)
            continue;
        for (guint i = findings->len; i-- > 0;) {
            if (!((const oc_finding *)findings->pdata[i])->claim.blames_eager)
                continue;
            judge_target(trial, t);
            bool is_shown = false;
            for (guint k = 0; k < known->len; k++)
                is_shown |= oc_finding_lane(known->pdata[k]) == doubter.lane &&
                            ((const oc_finding *)known->pdata[k])->kind == OC_KIND_VALUE;
            if (is_shown)
                g_ptr_array_remove_index(findings, i);
        }
    }
}

static void keep_own_findings(oc_trial *trial, const oc_request *claim, GPtrArray *findings)
{
    drop_what_shows_earlier(trial, claim->target, findings);
    oc_fault_assign(trial, claim, findings);
    drop_what_eager_shows_alone(trial, claim->target, findings);
    oc_lane_steps_blame(trial, claim, form_opinion, findings);
}

/* A chain's defect belongs to the last call of its shortest failing prefix. */
static bool blame_prefix(oc_trial *trial, const oc_request *claim)
{
    if (trial->plan->takes_programs_whole && oc_lane_compiles(claim->target.lane))
        return false;
    oc_request prefix = *claim;
    for (prefix.calls = 1; prefix.calls < (int)trial->calls->len; prefix.calls++) {
        g_auto(oc_opinion) opinion = form_opinion(trial, &prefix);
        keep_own_findings(trial, &prefix, opinion.findings);
        if (opinion.findings->len > 0) {
            oc_trial_enter(trial, &prefix, opinion.findings);
            return true;
        }
    }
    return false;
}

static void judge_claim(oc_trial *trial, const oc_request *claim, oc_comparisons *count)
{
    g_auto(oc_opinion) opinion = form_opinion(trial, claim);
    if (opinion.is_idle)
        return;
    count->tried++;
    count->compared += !opinion.skip_reason && trial->verdict->is_valid;
    if (oc_target_has_table(claim->target) && opinion.findings->len == 0 &&
        opinion.conformity != OC_NOT_TRIED)
        oc_verdict_note(trial->verdict, claim->target, opinion.conformity, 0);
    bool was_judged = !opinion.skip_reason || opinion.was_partly_judged;
    keep_own_findings(trial, claim, opinion.findings);
    /* A call that cannot be traced must not hide those before it; compiling them would cost too
     * much. */
    bool may_hide = !was_judged && !oc_lane_waits_for_eager(claim->target.lane);
    bool is_earlier = (may_hide || opinion.suspects_earlier_call || opinion.findings->len > 0) &&
                      blame_prefix(trial, claim);
    if (opinion.skip_reason)
        oc_verdict_skip(trial->verdict, claim->target, opinion.skip_reason,
                        g_steal_pointer(&opinion.example));
    if (!is_earlier)
        oc_trial_enter(trial, claim, opinion.findings);
    trial->verdict->was_compared |= is_earlier || was_judged;
}

static void judge_target(oc_trial *trial, guint index)
{
    if (trial->is_judged[index])
        return;
    trial->is_judged[index] = true;
    oc_target target = target_at(trial->plan, index);
    oc_comparisons count = {target};
    const char *breakdown = oc_plan_breakdown(trial->plan, target.lane);
    if (breakdown) {
        oc_verdict_skip(trial->verdict, target, "the toolchain does not work", g_strdup(breakdown));
        return;
    }
    oc_request claims[MOST_CLAIMS];
    for (int k = 0, listed = list_claims(trial->plan, trial->c, target, claims); k < listed; k++)
        judge_claim(trial, &claims[k], &count);
    /* A lane that is only asked about another's finding would stop counting once that is fixed. */
    if (is_due(trial->plan, trial->c, target.lane) || oc_is_held_against_cpu(target))
        g_array_append_val(trial->verdict->comparisons, count);
}

/* Eager's deaths count whichever lanes were asked for; its schema is the eager lane's business. */
static void judge_eager(oc_trial *trial, oc_request eager, bool is_asked_for)
{
    oc_verdict *verdict = trial->verdict;
    const oc_observation *real = oc_trial_observe(trial, &eager);
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    verdict->is_valid |= real->outcome == OC_RETURNED;
    if (real->outcome != OC_RETURNED && !verdict->refusal)
        verdict->refusal = oc_observation_print(real);
    /* Rules do not try to know every mistake that this track makes, such as a scalar's range. */
    bool is_audited = g_str_equal(eager.target.device, "cpu") ||
                      (oc_device_kind_of(eager.target.device).has_driver && !verdict->rule.allows);
    if (is_audited && trial->plan->leading_tracks != 1U << OC_TRACK_REFUSALS)
        oc_rule_oracle_audit(trial, oc_trial_ruling(trial, &eager), real);
    if (real->outcome == OC_RETURNED && is_asked_for)
        oc_judge_schema(trial, real, findings);
    if (oc_observation_is_death(real)) {
        for (eager.calls = 1; eager.calls < (int)trial->calls->len; eager.calls++)
            if (oc_observation_is_death(oc_trial_observe(trial, &eager)))
                break;
        oc_add_death(findings, real);
    }
    verdict->was_compared |= findings->len > 0;
    oc_trial_enter(trial, &eager, findings);
    if (!trial->plan->recording && !oc_observation_is_death(real))
        oc_judge_memory(trial, &eager, is_asked_for);
}

oc_verdict *oc_trial_judge(const oc_plan *plan, const oc_case *c, oc_observer *observer)
{
    g_auto(oc_trial) trial = oc_trial_open(plan, c, observer);
    g_autoptr(GPtrArray) judged_devices = g_ptr_array_new();
    for (guint i = 0; i < plan->targets->len; i++) {
        oc_target target = target_at(plan, i);
        oc_request eager = oc_eager_request(&(oc_request){c, target});
        if (!g_ptr_array_find(judged_devices, eager.target.device, NULL)) {
            g_ptr_array_add(judged_devices, (char *)eager.target.device);
            judge_eager(&trial, eager, target.lane == OC_LANE_EAGER);
        }
        if (takes_part(plan, c, target))
            judge_target(&trial, i);
        else if (target.lane == OC_LANE_EAGER && leads(plan, target.lane))
            g_array_append_vals(trial.verdict->comparisons,
                                &(oc_comparisons){target, 1, trial.verdict->is_valid}, 1);
    }
    return trial.was_stopped ? NULL : g_steal_pointer(&trial.verdict);
}
