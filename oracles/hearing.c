#include "oracles/hearing.h"

#include "cases/notation.h"
#include "oracles/blame.h"
#include "oracles/excuse.h"
#include "oracles/rule_oracle.h"

void oc_opinion_clear(oc_opinion *opinion)
{
    g_clear_pointer(&opinion->findings, g_ptr_array_unref);
    g_clear_pointer(&opinion->example, g_free);
}

bool oc_opinion_excuse(oc_opinion *opinion, const char *reason, const oc_observation *cause)
{
    if (!opinion->excuse) {
        opinion->excuse = reason;
        opinion->example = oc_observation_print(cause);
    }
    return false;
}

const oc_observation *oc_hearing_observe(oc_hearing *hearing, const oc_request *request)
{
    return hearing->observer.observe(&hearing->observer, request);
}

oc_request oc_eager_request(const oc_request *claim)
{
    const char *device =
        claim->target.is_absent ? g_intern_static_string("cpu") : claim->target.device;
    return (oc_request){claim->c, {OC_LANE_EAGER, device}, .calls = claim->calls};
}

void oc_add_death(GPtrArray *findings, const oc_observation *dead)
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

/* `accepts` needs an error that metadata alone decides. */
static const char *excuse_acceptance(oc_hearing *hearing, const oc_request *claim,
                                     const oc_observation *real)
{
    oc_request eager = oc_eager_request(claim);
    if (hearing->ruling->validity == OC_INVALID_VALUES ||
        oc_values_are_to_blame(&hearing->observer, &eager, real))
        return "eager refuses the values";
    return oc_dtype_is_to_blame(&hearing->observer, &eager) ? OC_NO_KERNEL_FOR_DTYPE : NULL;
}

bool oc_judge_outcomes(oc_hearing *hearing, const oc_request *claim, const oc_observation *real,
                       const oc_observation *claimed, oc_opinion *opinion)
{
    const char *excuse;
    if (oc_observation_is_death(real) || hearing->was_stopped)
        return oc_opinion_excuse(opinion, "eager did not finish", real);
    if (oc_observation_is_death(claimed)) {
        oc_add_death(opinion->findings, claimed);
        return false;
    }
    if (real->outcome == OC_RAISED && (excuse = oc_excuse(OC_LANE_EAGER, real)))
        return oc_opinion_excuse(opinion, excuse, real);
    if (claimed->outcome == OC_RAISED && (excuse = oc_excuse(claim->target.lane, claimed)))
        return oc_opinion_excuse(opinion, excuse, claimed);
    if (real->outcome == claimed->outcome)
        return real->outcome == OC_RETURNED;
    if (real->outcome == OC_RAISED && (excuse = excuse_acceptance(hearing, claim, real)))
        return oc_opinion_excuse(opinion, excuse, real);
    add_one_sided_error(opinion->findings, real, claimed);
    return false;
}

static void weigh(oc_hearing *hearing, const oc_request *claim, oc_finding *finding)
{
    bool is_whole = !claim->calls && g_str_equal(finding->device, "cpu");
    g_autoptr(oc_ruling) own =
        is_whole ? NULL : oc_rule_on(hearing->plan->rules, claim->c, claim->calls, finding->device);
    oc_request eager = oc_eager_request(claim);
    oc_rule_oracle_weigh(own ? own : hearing->ruling, oc_hearing_observe(hearing, &eager),
                         oc_hearing_observe(hearing, claim), finding);
}

static void merge_dispatchers(oc_finding *known, const char *dispatcher)
{
    if (known->dispatcher && !g_str_equal(known->dispatcher, dispatcher)) {
        g_free(known->dispatcher);
        known->dispatcher = g_strdup("both");
    }
}

void oc_hearing_enter(oc_hearing *hearing, const oc_request *claim, GPtrArray *findings)
{
    const char *dispatcher = claim->python_dispatcher ? "python" : "default";
    const oc_value *call =
        hearing->calls->pdata[(claim->calls ? (guint)claim->calls : hearing->calls->len) - 1];
    while (findings->len > 0) {
        g_autoptr(oc_finding) finding = g_ptr_array_steal_index(findings, 0);
        finding->op = g_strdup(call->text);
        finding->lane = g_strdup(oc_lane_names[claim->target.lane]);
        finding->device = g_strdup(oc_device_type(claim->target.device));
        oc_finding_identify(finding);
        oc_finding *known = oc_findings_find(hearing->verdict->findings, finding->id);
        if (known) {
            merge_dispatchers(known, dispatcher);
            continue;
        }
        weigh(hearing, claim, finding);
        finding->dispatcher =
            oc_lane_uses_dispatchers(claim->target.lane) ? g_strdup(dispatcher) : NULL;
        finding->case_text = oc_case_print(hearing->c);
        finding->variant = oc_case_variant(hearing->c);
        g_ptr_array_add(hearing->verdict->findings, g_steal_pointer(&finding));
    }
}
