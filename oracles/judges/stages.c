#include "oracles/judges/stages.h"

#include "cases/model/resize.h"

GArray *oc_stages_up_to(oc_target target)
{
    GArray *targets = g_array_new(false, false, sizeof(oc_target));
    for (const oc_lane *lane = target.lane; lane;
         lane = target.is_absent ? NULL : oc_lane_find(lane->builds_on))
        oc_targets_add(targets, (oc_target){lane, target.device, target.is_absent});
    const oc_lane *second = oc_lane_find(target.lane->also_builds_on);
    if (second)
        oc_targets_add(targets, (oc_target){second, target.device});
    return targets;
}

/* The dynamic lanes are stages only for a case that has their kind of symbol. */
static bool is_stage(const oc_case *c, const oc_lane *lane)
{
    return !lane->symbol || oc_case_has_symbols(c, lane->symbol);
}

/* How many calls it takes to reach the last one of the operator. */
static int count_calls_to(const oc_case *c, const char *op)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    guint count = calls->len;
    while (count > 1 && !g_str_equal(((const oc_value *)calls->pdata[count - 1])->text, op))
        count--;
    return (int)count;
}

oc_request oc_stages_request(const oc_case *c, oc_target target, const oc_finding *finding)
{
    oc_request request = {c, target, .calls = count_calls_to(c, finding->op)};
    if (oc_lane_has(target.lane, OC_LANE_DECOMPOSES))
        request.is_alternate = finding->claim.is_alternate && !finding->dispatcher;
    else
        request.is_alternate = g_strcmp0(finding->dispatcher, "default") != 0;
    return request;
}

/* The function that answered for the finding's operator in the lane, or NULL. */
static const char *find_answerer(const oc_case *c, oc_target target, oc_observer *observer,
                                 const oc_finding *finding)
{
    if (target.lane == OC_LANE_EAGER || oc_lane_compiles(target.lane) ||
        oc_lane_doubts_eager(target.lane) || oc_finding_is_death(finding) ||
        finding->claim.blames_eager)
        return NULL;
    oc_request request = oc_stages_request(c, target, finding);
    request.names_answerer = true;
    return json_string_value(
        oc_observation_fact(observer->observe(observer, &request), "answered_by"));
}

static const oc_finding *first_in_lane(const oc_verdict *verdict, const oc_lane *lane)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const oc_finding *finding = verdict->findings->pdata[i];
        if (g_str_equal(finding->lane, lane->name))
            return finding;
    }
    return NULL;
}

static void describe_stage(GString *lines, const oc_verdict *verdict, const oc_lane *lane,
                           const oc_finding *wrong)
{
    const oc_skipped *skipped = NULL;
    for (guint i = 0; i < verdict->skipped->len; i++)
        if (g_array_index(verdict->skipped, oc_skipped, i).target.lane == lane)
            skipped = &g_array_index(verdict->skipped, oc_skipped, i);
    g_string_append_printf(lines, "%s%s: ", lines->len ? "\n" : "", lane->name);
    if (wrong && wrong->claim.blames_eager)
        g_string_append(lines, "is right, where eager is not");
    else if (wrong)
        g_string_append_printf(lines, "goes wrong (%s)", oc_kind_names[wrong->kind]);
    else if (skipped)
        g_string_append_printf(lines, "skipped (%s)", skipped->reason);
    else if (lane == OC_LANE_EAGER)
        g_string_append(lines, verdict->is_valid ? "returns" : "raises");
    else
        g_string_append(lines, "agrees");
}

void oc_stages_attribute(const oc_plan *plan, const oc_case *c, oc_target target,
                         oc_observer *observer, oc_finding *finding)
{
    g_autoptr(GArray) targets = oc_stages_up_to(target);
    oc_plan pipeline = oc_plan_for_targets(plan, targets);
    g_autoptr(oc_verdict) verdict = oc_trial_judge(&pipeline, c, observer);
    if (!verdict)
        return;
    /* A trial drops a finding that an earlier lane explains; other earlier ones are beside it. */
    bool is_first = oc_findings_find(verdict->findings, finding->id) != NULL;
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < targets->len; i++) {
        oc_target stage = g_array_index(targets, oc_target, i);
        bool is_own = stage.lane == target.lane;
        if (!is_own && !is_stage(c, stage.lane))
            continue;
        const oc_finding *wrong = is_own ? finding : first_in_lane(verdict, stage.lane);
        const char *answerer = find_answerer(c, stage, observer, wrong ? wrong : finding);
        describe_stage(lines, verdict, stage.lane, wrong);
        if (wrong && !finding->stage && (is_own || !is_first)) {
            finding->stage =
                g_strdup((wrong->claim.blames_eager ? OC_LANE_EAGER : stage.lane)->name);
            finding->answered_by = g_strdup(answerer);
        } else if (answerer) {
            g_string_append_printf(lines, ", by %s", answerer);
        }
    }
    finding->stages = g_string_free(lines, false);
}
