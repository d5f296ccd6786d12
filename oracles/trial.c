#include "oracles/trial.h"

#include "cases/notation.h"
#include "oracles/blame.h"
#include "oracles/excuse.h"
#include "oracles/metadata.h"

typedef struct {
    oc_observer observer; /* first, so that the trial can stand in for it and notice a stop */
    oc_observer *source;
    bool was_stopped;
    const oc_plan *plan;
    const oc_case *c;
    GPtrArray *calls;
    oc_verdict *verdict;
} trial;

static void clear_skipped(void *skipped)
{
    g_free(((oc_skipped *)skipped)->example);
}

oc_verdict *oc_verdict_new(void)
{
    oc_verdict *verdict = g_new0(oc_verdict, 1);
    verdict->findings = oc_finding_list_new();
    verdict->skipped = g_array_new(false, false, sizeof(oc_skipped));
    g_array_set_clear_func(verdict->skipped, clear_skipped);
    return verdict;
}

void oc_verdict_free(oc_verdict *verdict)
{
    if (!verdict)
        return;
    g_ptr_array_unref(verdict->findings);
    g_array_unref(verdict->skipped);
    g_free(verdict->refusal);
    g_free(verdict);
}

void oc_verdict_skip(oc_verdict *verdict, oc_target target, const char *reason, char *example)
{
    for (guint i = 0; i < verdict->skipped->len; i++) {
        const oc_target *known = &g_array_index(verdict->skipped, oc_skipped, i).target;
        if (known->lane == target.lane && known->device == target.device) {
            g_free(example);
            return;
        }
    }
    oc_skipped skipped = {target, reason, example};
    g_array_append_val(verdict->skipped, skipped);
}

static const oc_observation *observe(oc_observer *observer, const oc_request *request)
{
    trial *t = (trial *)observer;
    const oc_observation *observation = t->source->observe(t->source, request);
    t->was_stopped |= observation->outcome == OC_NOT_RUN;
    return observation;
}

static oc_request eager_request(const oc_request *claim)
{
    return (oc_request){claim->c, {OC_LANE_EAGER, claim->target.device}, .calls = claim->calls};
}

/* The runs of a target that are held against eager. Alone, eager is held against itself. */
static int list_claims(const oc_plan *plan, const oc_case *c, oc_target target,
                       oc_request claims[2])
{
    if (target.lane == OC_LANE_EAGER) {
        claims[0] = (oc_request){c, target, .repeat = 1};
        return g_array_index(plan->targets, oc_target, plan->targets->len - 1).lane ==
               OC_LANE_EAGER;
    }
    claims[0] = (oc_request){c, target, .python_dispatcher = false};
    claims[1] = (oc_request){c, target, .python_dispatcher = true};
    return 2;
}

void oc_trial_list_first_requests(const oc_plan *plan, const oc_case *c, GArray *requests)
{
    for (guint i = 0; i < plan->targets->len; i++) {
        oc_request claims[2];
        int count = list_claims(plan, c, g_array_index(plan->targets, oc_target, i), claims);
        if (count == 0)
            continue;
        oc_request eager = eager_request(claims);
        g_array_append_val(requests, eager);
        g_array_append_vals(requests, claims, (guint)count);
    }
}

static bool has_died(const oc_observation *observation)
{
    return observation->outcome == OC_CRASHED || observation->outcome == OC_HUNG;
}

static void add_death(GPtrArray *findings, const oc_observation *dead)
{
    oc_finding *finding =
        oc_findings_add(findings, dead->outcome == OC_HUNG ? OC_KIND_HANG : OC_KIND_CRASH,
                        OC_NO_OUTPUT, g_strdup("a result or an error"), oc_observation_print(dead));
    finding->detail = g_strdup(dead->stderr_tail);
}

static void add_one_sided_error(GPtrArray *findings, const oc_observation *real,
                                const oc_observation *claimed)
{
    const oc_observation *raised = real->outcome == OC_RAISED ? real : claimed;
    oc_finding *finding =
        oc_findings_add(findings, raised == real ? OC_KIND_ACCEPTS : OC_KIND_REJECTS, OC_NO_OUTPUT,
                        oc_observation_print(real), oc_observation_print(claimed));
    finding->exception = g_strdup(raised->exception);
    finding->source = g_strdup(raised->source);
}

/* Appends what the claim gets wrong. Returns the reason where it cannot be judged, and then sets
 * `cause` to the observation that gave it. */
static const char *hold_against_eager(trial *t, const oc_request *claim, GPtrArray *findings,
                                      const oc_observation **cause)
{
    oc_request eager = eager_request(claim);
    const oc_observation *real = observe(&t->observer, &eager);
    const oc_observation *claimed = observe(&t->observer, claim);
    const char *excuse;
    *cause = real;
    if (has_died(real) || t->was_stopped)
        return "eager did not finish";
    if (has_died(claimed)) {
        add_death(findings, claimed);
        return NULL;
    }
    if (real->outcome == OC_RAISED && (excuse = oc_excuse(OC_LANE_EAGER, real)))
        return excuse;
    if (claimed->outcome == OC_RAISED && (excuse = oc_excuse(claim->target.lane, claimed))) {
        *cause = claimed;
        return excuse;
    }
    if (real->outcome == OC_RETURNED && claimed->outcome == OC_RETURNED)
        oc_metadata_compare(real, claimed, findings);
    else if (real->outcome == claimed->outcome)
        return NULL;
    else if (real->outcome == OC_RAISED && oc_values_are_to_blame(&t->observer, &eager, real))
        return "eager refuses the values";
    else if (real->outcome == OC_RAISED && oc_dtype_is_to_blame(&t->observer, &eager))
        return "no kernel for the dtype";
    else
        add_one_sided_error(findings, real, claimed);
    return NULL;
}

/* Completes the findings that the first `calls` calls showed, and moves them to the verdict. */
static void enter(trial *t, GPtrArray *findings, const oc_request *claim, int calls)
{
    const char *dispatcher = claim->python_dispatcher ? "python" : "default";
    while (findings->len > 0) {
        g_autoptr(oc_finding) finding = g_ptr_array_steal_index(findings, 0);
        finding->op = g_strdup(((const oc_value *)t->calls->pdata[calls - 1])->text);
        finding->lane = g_strdup(oc_lane_names[claim->target.lane]);
        finding->device = g_strdup(oc_device_type(claim->target.device));
        oc_finding_identify(finding);
        oc_finding *known = oc_findings_find(t->verdict->findings, finding->id);
        if (known) {
            if (known->dispatcher && !g_str_equal(known->dispatcher, dispatcher)) {
                g_free(known->dispatcher);
                known->dispatcher = g_strdup("both");
            }
            continue;
        }
        finding->dispatcher = claim->target.lane == OC_LANE_EAGER ? NULL : g_strdup(dispatcher);
        finding->case_text = oc_case_print(t->c);
        finding->variant = oc_case_variant(t->c);
        g_ptr_array_add(t->verdict->findings, g_steal_pointer(&finding));
    }
}

static void judge_claim(trial *t, const oc_request *claim)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    const oc_observation *cause;
    const char *excuse = hold_against_eager(t, claim, findings, &cause);
    if (excuse) {
        oc_verdict_skip(t->verdict, claim->target, excuse, oc_observation_print(cause));
        return;
    }
    t->verdict->was_compared = true;
    /* A chain's defect belongs to the last call of its shortest failing prefix. */
    oc_request prefix = *claim;
    for (prefix.calls = 1; findings->len > 0 && prefix.calls < (int)t->calls->len; prefix.calls++) {
        g_autoptr(GPtrArray) earlier = oc_finding_list_new();
        hold_against_eager(t, &prefix, earlier, &cause);
        if (earlier->len > 0) {
            enter(t, earlier, claim, prefix.calls);
            return;
        }
    }
    enter(t, findings, claim, (int)t->calls->len);
}

static void judge_eager(trial *t, const char *device)
{
    oc_request eager = {t->c, {OC_LANE_EAGER, device}};
    const oc_observation *real = observe(&t->observer, &eager);
    t->verdict->is_valid |= real->outcome == OC_RETURNED;
    if (real->outcome != OC_RETURNED && !t->verdict->refusal)
        t->verdict->refusal = oc_observation_print(real);
    if (!has_died(real))
        return;
    for (eager.calls = 1; eager.calls < (int)t->calls->len; eager.calls++)
        if (has_died(observe(&t->observer, &eager)))
            break;
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    add_death(findings, real);
    enter(t, findings, &eager, eager.calls);
    t->verdict->was_compared = true;
}

oc_verdict *oc_trial_judge(const oc_plan *plan, const oc_case *c, oc_observer *observer)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    g_autoptr(oc_verdict) verdict = oc_verdict_new();
    trial t = {{observe}, observer, false, plan, c, calls, verdict};
    for (guint i = 0; i < plan->targets->len; i++) {
        oc_target target = g_array_index(plan->targets, oc_target, i);
        judge_eager(&t, target.device);
        oc_request claims[2];
        int count = list_claims(plan, c, target, claims);
        for (int k = 0; k < count; k++)
            judge_claim(&t, &claims[k]);
    }
    return t.was_stopped ? NULL : g_steal_pointer(&verdict);
}
