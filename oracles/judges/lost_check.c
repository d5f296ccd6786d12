#include "oracles/judges/lost_check.h"

#include "oracles/judges/skip_reason.h"

#include <string.h>

/* Only one track of a sweep spends compilations on what eager refuses. */
static const oc_observation *find_check(const oc_plan *plan, const oc_request *claim,
                                        oc_observer *observer)
{
    if (!oc_lane_compiles(claim->target.lane) ||
        (plan->leading_tracks && !(plan->leading_tracks & 1U << OC_TRACK_REFUSALS)))
        return NULL;
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = observer->observe(observer, &eager);
    return oc_is_failed_check(real) ? real : NULL;
}

/* Every compilation starts on fake tensors, with the Python dispatcher. */
static bool tracing_refuses(const oc_request *claim, oc_observer *observer)
{
    oc_request fake = {claim->c,
                       {oc_lane_for_tracing(0), claim->target.device},
                       .is_alternate = true,
                       .calls = claim->calls};
    const oc_observation *traced = observer->observe(observer, &fake);
    return traced->outcome == OC_RAISED && !oc_skip_reason(fake.target.lane, traced);
}

/* A compiler may drop a call whose result is not used, and its check with it. */
static bool is_of_earlier_call(const oc_request *claim, const oc_observation *real)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(claim->c, OC_VALUE_CALL);
    return real->call + 1 < (claim->calls ? claim->calls : (int)calls->len);
}

bool oc_lost_check_is_possible(const oc_plan *plan, const oc_request *claim, oc_observer *observer)
{
    const oc_observation *real = find_check(plan, claim, observer);
    return real && !is_of_earlier_call(claim, real) && !tracing_refuses(claim, observer);
}

bool oc_judge_lost_check(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    const oc_observation *real = find_check(trial->plan, claim, &trial->observer);
    if (!real)
        return false;
    if (tracing_refuses(claim, &trial->observer))
        return true;
    if (is_of_earlier_call(claim, real)) {
        opinion->suspects_earlier_call = true;
        return false;
    }
    const oc_observation *claimed = oc_trial_observe(trial, claim);
    if (claimed->outcome == OC_RETURNED) {
        oc_finding *finding = oc_add_one_sided_error(opinion->findings, real, claimed);
        finding->detail = g_strdup("Compiled code has lost a check that eager makes.");
        /* Such an operator exists so that a compiler may leave out the checks. */
        const oc_op *op = oc_trial_last_op(trial, claim);
        if (op && strstr(op->name, "._unsafe_"))
            finding->contract = OC_CONTRACT_OUT;
        return true;
    }
    /* A kernel may abort by design, as where an index is out of range on several threads. */
    const char *skip_reason = claimed->outcome == OC_RAISED
                                  ? oc_skip_reason(claim->target.lane, claimed)
                                  : "compiled code dies on what eager refuses";
    if (skip_reason)
        oc_opinion_skip(opinion, skip_reason, claimed);
    return true;
}
