#include "oracles/judges/later_calls.h"

#include "cases/notation/notation.h"
#include "oracles/judges/backends/general.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/values/closeness.h"
#include "oracles/judges/values/judge.h"

enum { ORDINARY_CALLS = 2 };

static oc_request eager_on(const oc_request *claim, const oc_case *other)
{
    return oc_eager_request(&(oc_request){other, claim->target});
}

static bool is_usable(const oc_plan *plan, const oc_request *claim, oc_value_set set,
                      oc_observer *observer)
{
    bool has_changed = false;
    g_autoptr(oc_case) other = oc_case_with_values(claim->c, set, &has_changed);
    if (!has_changed)
        return false;
    /* Listed values may be in order for a reason, which only a rule would know. */
    g_autoptr(oc_ruling) ruling =
        oc_rule_on(plan->rules, other, 0, oc_device_type(claim->target.device));
    bool needs_rule = set < OC_VALUES_RESEEDED || set > OC_VALUES_SAME;
    if (needs_rule ? ruling->validity != OC_VALID : oc_ruling_refuses(ruling))
        return false;
    oc_request eager = eager_on(claim, other);
    const oc_observation *real = observer->observe(observer, &eager);
    return real->outcome == OC_RETURNED && !oc_observation_fact(real, "backward");
}

int oc_later_calls_list(const oc_plan *plan, const oc_request *claim, oc_observer *observer,
                        oc_request calls[OC_MOST_LATER_CALLS])
{
    int count = 0;
    if (!oc_lane_compiles(claim->target.lane) || claim->calls || plan->is_follow_up)
        return 0;
    /* In a program, the last digit of such a value could decide a later call's result. */
    g_autoptr(GPtrArray) listed = oc_case_collect(claim->c, OC_VALUE_CALL);
    oc_value_set last = listed->len == 1 ? OC_VALUES_EDGES : OC_VALUES_SAME;
    for (oc_value_set set = OC_VALUES_ROTATED; set <= last; set++) {
        if (set == OC_VALUES_SAME ? count > 0
                                  : (set < OC_VALUES_SAME && count == ORDINARY_CALLS) ||
                                        !is_usable(plan, claim, set, observer))
            continue;
        calls[count] = *claim;
        calls[count++].later_values = set;
    }
    return count;
}

bool oc_trial_take_up(oc_trial *trial, const oc_request *claim, const oc_case *other)
{
    if (claim->calls || trial->plan->is_follow_up)
        return false;
    oc_plan plan = *trial->plan;
    plan.leading_lane = claim->target.lane;
    plan.is_follow_up = true;
    g_autoptr(oc_verdict) verdict = oc_trial_judge(&plan, other, &trial->observer);
    bool has_findings = verdict && verdict->findings->len > 0;
    while (verdict && verdict->findings->len > 0) {
        g_autoptr(oc_finding) finding = g_ptr_array_steal_index(verdict->findings, 0);
        if (!oc_findings_find(trial->verdict->findings, finding->id))
            g_ptr_array_add(trial->verdict->findings, g_steal_pointer(&finding));
    }
    return has_findings;
}

void oc_compare_later_call(oc_trial *trial, const oc_request *claim, const oc_case *other,
                           const oc_observation *replayed, GPtrArray *differences)
{
    oc_request eager = eager_on(claim, other), own = *claim;
    own.c = other;
    const oc_observation *real = oc_trial_observe(trial, &eager);
    if (real->outcome != OC_RETURNED || replayed->outcome != OC_RETURNED)
        return;
    oc_metadata_compare(real, replayed, differences);
    oc_findings_drop_placement(differences);
    if (differences->len > 0)
        return;
    g_auto(oc_trial) aside = oc_trial_open(trial->plan, other, &trial->observer);
    g_auto(oc_opinion) opinion = {g_ptr_array_ref(differences)};
    oc_judge_values(&aside, &own, real, replayed, &opinion);
    g_array_append_vals(trial->verdict->notes, aside.verdict->notes->data,
                        aside.verdict->notes->len);
}

static void find_overwritten(const oc_observation *later, GPtrArray *findings)
{
    for (int i = 0; i < MIN(later->held_before.count, later->held_after.count); i++) {
        const oc_output *before = &later->held_before.items[i],
                        *after = &later->held_after.items[i];
        if (before->bytes == after->bytes)
            continue;
        g_autoptr(oc_elements) a = oc_elements_read(before), b = oc_elements_read(after);
        if (a && b && !oc_elements_identical(a, b)) {
            oc_findings_add(findings, before->slot, (oc_claim){OC_CHECK_OVERWRITTEN});
            return;
        }
    }
}

static oc_claim claim_later_call(const oc_finding *mismatch)
{
    return (oc_claim){OC_CHECK_LATER_CALL, g_strdup(mismatch->expected),
                      g_strdup(mismatch->observed), .role = mismatch->claim.role,
                      .index = mismatch->claim.index};
}

void oc_restate_as_later_call(oc_finding *finding, const oc_finding *taken_up)
{
    char *old[] = {finding->claim.expected, finding->claim.observed, finding->claim.place,
                   finding->claim.subject, finding->witness};
    for (size_t i = 0; i < G_N_ELEMENTS(old); i++)
        g_free(old[i]);
    finding->claim = claim_later_call(taken_up);
    oc_finding_reword(finding);
    finding->witness = g_strdup(taken_up->case_text);
}

/* Code that is wrong on these values only after a call on others has kept something of that call.
 */
static oc_finding *find_wrong(oc_trial *trial, const oc_request *claim, const oc_case *other,
                              const oc_observation *later, oc_opinion *opinion)
{
    g_autoptr(GPtrArray) differences = oc_finding_list_new();
    oc_compare_later_call(trial, claim, other, later, differences);
    bool has_failed = later->outcome != OC_RETURNED || oc_observation_fact(later, "overrun");
    if ((differences->len == 0 && !has_failed) || oc_trial_take_up(trial, claim, other))
        return NULL;
    if (differences->len == 0) {
        oc_opinion_note_skip(opinion, "only a later call fails", oc_observation_print(later));
        return NULL;
    }
    const oc_finding *first = differences->pdata[0];
    return oc_findings_add(opinion->findings, first->output, claim_later_call(first));
}

void oc_judge_later_calls(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    oc_request calls[OC_MOST_LATER_CALLS];
    int count = oc_later_calls_list(trial->plan, claim, &trial->observer, calls);
    /* A reference in float64 may be compiled below, which would take the place of this code. */
    for (int i = 0; i < count; i++)
        oc_trial_observe(trial, &calls[i]);
    for (int i = 0; i < count && opinion->findings->len == 0; i++) {
        g_autoptr(oc_case) other = oc_case_with_values(claim->c, calls[i].later_values, NULL);
        const oc_observation *later = oc_trial_observe(trial, &calls[i]);
        find_overwritten(later, opinion->findings);
        oc_general_replace(trial, claim, opinion->findings);
        oc_finding *finding = opinion->findings->len ? opinion->findings->pdata[0] : NULL;
        if (!finding && !(finding = find_wrong(trial, claim, other, later, opinion)))
            continue;
        finding->witness = oc_case_print(other);
        finding->detail = g_strdup("The later call of the compiled code has the witness's values.");
    }
}
