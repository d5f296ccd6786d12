#include "oracles/trial.h"

#include "oracles/hearing.h"
#include "oracles/metadata.h"
#include "oracles/rule_oracle.h"

enum { MOST_CLAIMS = 2 };

static const oc_observation *observe(oc_observer *observer, const oc_request *request)
{
    oc_hearing *hearing = (oc_hearing *)observer;
    const oc_observation *observation = hearing->source->observe(hearing->source, request);
    hearing->was_stopped |= observation->outcome == OC_NOT_RUN;
    return observation;
}

/* The runs of a target that are held against eager. Alone, eager is held against itself. */
static int list_claims(const oc_plan *plan, const oc_case *c, oc_target target,
                       oc_request claims[MOST_CLAIMS])
{
    claims[0] = (oc_request){c, target, .repeat = target.lane == OC_LANE_EAGER};
    claims[1] = (oc_request){c, target, .python_dispatcher = true};
    if (target.lane == OC_LANE_EAGER)
        return g_array_index(plan->targets, oc_target, plan->targets->len - 1).lane ==
               OC_LANE_EAGER;
    return 1 + oc_lane_uses_dispatchers(target.lane);
}

void oc_trial_list_first_requests(const oc_plan *plan, const oc_case *c, GArray *requests)
{
    for (guint i = 0; i < plan->targets->len; i++) {
        oc_request claims[MOST_CLAIMS];
        int count = list_claims(plan, c, g_array_index(plan->targets, oc_target, i), claims);
        oc_request eager = oc_eager_request(claims);
        g_array_append_val(requests, eager);
        g_array_append_vals(requests, claims, (guint)count);
    }
}

static oc_opinion form_opinion(oc_hearing *hearing, const oc_request *claim)
{
    oc_opinion opinion = {oc_finding_list_new()};
    if (claim->target.is_absent) {
        oc_rule_oracle_stand_in(hearing, claim, &opinion);
        return opinion;
    }
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = oc_hearing_observe(hearing, &eager);
    const oc_observation *claimed = oc_hearing_observe(hearing, claim);
    if (oc_judge_outcomes(hearing, claim, real, claimed, &opinion))
        oc_metadata_compare(real, claimed, opinion.findings);
    return opinion;
}

/* A chain's defect belongs to the last call of its shortest failing prefix. */
static bool blame_prefix(oc_hearing *hearing, const oc_request *claim)
{
    oc_request prefix = *claim;
    for (prefix.calls = 1; prefix.calls < (int)hearing->calls->len; prefix.calls++) {
        g_auto(oc_opinion) opinion = form_opinion(hearing, &prefix);
        if (opinion.findings->len > 0) {
            oc_hearing_enter(hearing, &prefix, opinion.findings);
            return true;
        }
    }
    return false;
}

static void judge_claim(oc_hearing *hearing, const oc_request *claim)
{
    g_auto(oc_opinion) opinion = form_opinion(hearing, claim);
    bool is_earlier = (opinion.excuse || opinion.findings->len > 0) && blame_prefix(hearing, claim);
    if (opinion.excuse)
        oc_verdict_skip(hearing->verdict, claim->target, opinion.excuse,
                        g_steal_pointer(&opinion.example));
    if (!is_earlier)
        oc_hearing_enter(hearing, claim, opinion.findings);
    hearing->verdict->was_compared |= is_earlier || !opinion.excuse;
}

static void judge_eager(oc_hearing *hearing, oc_request eager)
{
    oc_verdict *verdict = hearing->verdict;
    const oc_observation *real = oc_hearing_observe(hearing, &eager);
    verdict->is_valid |= real->outcome == OC_RETURNED;
    if (real->outcome != OC_RETURNED && !verdict->refusal)
        verdict->refusal = oc_observation_print(real);
    if (g_str_equal(eager.target.device, "cpu"))
        oc_rule_oracle_audit(hearing, real);
    if (!oc_observation_is_death(real))
        return;
    for (eager.calls = 1; eager.calls < (int)hearing->calls->len; eager.calls++)
        if (oc_observation_is_death(oc_hearing_observe(hearing, &eager)))
            break;
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    oc_add_death(findings, real);
    oc_hearing_enter(hearing, &eager, findings);
    verdict->was_compared = true;
}

oc_verdict *oc_trial_judge(const oc_plan *plan, const oc_case *c, oc_observer *observer)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    g_autoptr(GPtrArray) judged_devices = g_ptr_array_new();
    g_autoptr(oc_ruling) ruling = oc_rule_on(plan->rules, c, 0, "cpu");
    g_autoptr(oc_verdict) verdict = oc_verdict_new();
    oc_hearing hearing = {{observe}, observer, false, plan, c, calls, ruling, verdict};
    for (guint i = 0; i < plan->targets->len; i++) {
        oc_request claims[MOST_CLAIMS];
        int count = list_claims(plan, c, g_array_index(plan->targets, oc_target, i), claims);
        oc_request eager = oc_eager_request(claims);
        if (!g_ptr_array_find(judged_devices, eager.target.device, NULL)) {
            g_ptr_array_add(judged_devices, (char *)eager.target.device);
            judge_eager(&hearing, eager);
        }
        for (int k = 0; k < count; k++)
            judge_claim(&hearing, &claims[k]);
    }
    return hearing.was_stopped ? NULL : g_steal_pointer(&verdict);
}
