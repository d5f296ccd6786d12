#include "oracles/judges/dynamic/guards.h"

#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "oracles/judges/later_calls.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/skip_reason.h"
#include "oracles/judges/values/judge.h"

#include <string.h>

enum { MOST_VISITS = 12 };

bool oc_same_structure(const oc_observation *a, const oc_observation *b)
{
    if (!g_str_equal(a->structure, b->structure) || a->output_count != b->output_count)
        return false;
    for (int i = 0; i < a->output_count; i++)
        if (g_strcmp0(a->outputs[i].dtype, b->outputs[i].dtype) != 0 ||
            a->outputs[i].layout.rank != b->outputs[i].layout.rank)
            return false;
    return true;
}

static bool compare_trace(const oc_request *claim, const oc_observation *traced, GArray *bindings,
                          const oc_observation *real, GPtrArray *differences)
{
    g_autoptr(oc_observation) claimed = oc_trace_outputs_at(traced, bindings, real);
    if (claimed)
        oc_metadata_compare(real, claimed, differences);
    if (oc_trace_lays_out_freely(claim->target.lane, claim->c))
        oc_findings_drop_placement(differences);
    return claimed != NULL;
}

bool oc_compare_trace_at(const oc_size_scan *scan, const oc_point *point, GPtrArray *differences)
{
    g_autoptr(GArray) bindings = g_array_copy(point->bindings);
    return compare_trace(scan->claim, scan->traced, bindings, point->real, differences);
}

/* A defect that a static trace at that size has too is not one of the guards. */
static bool is_wrong_anyway(oc_size_scan *scan, const oc_point *point)
{
    oc_request fresh = *scan->claim;
    fresh.c = point->c;
    if (!oc_lane_compiles(fresh.target.lane))
        fresh.target.lane = oc_lane_for_tracing(0);
    const oc_observation *claimed = oc_trial_observe(scan->trial, &fresh);
    if (claimed->outcome != OC_RETURNED)
        return oc_lane_compiles(fresh.target.lane);
    g_autoptr(GPtrArray) differences = oc_finding_list_new();
    oc_metadata_compare(point->real, claimed, differences);
    return differences->len > 0 || (oc_lane_compiles(fresh.target.lane) &&
                                    !oc_values_roughly_agree(point->ruling, point->real, claimed));
}

static void compare_replay_at(oc_size_scan *scan, const oc_point *point, GPtrArray *differences)
{
    const oc_observation *replayed = oc_size_scan_replay(scan, point);
    if (replayed->outcome != OC_RETURNED)
        return;
    oc_metadata_compare(point->real, replayed, differences);
    oc_findings_drop_placement(differences);
    if (differences->len == 0 && !oc_values_roughly_agree(point->ruling, point->real, replayed))
        oc_findings_add(
            differences, OC_NO_OUTPUT,
            (oc_claim){OC_CHECK_RESULT, g_strdup("eager's values"), g_strdup("other values")});
}

/* A mismatch that no guard is to blame for is a finding of the case with those sizes. */
static bool take_up(oc_size_scan *scan, const oc_point *point)
{
    const oc_request *claim = scan->claim;
    if (!oc_lane_compiles(claim->target.lane) || claim->calls)
        return false;
    g_autoptr(GPtrArray) differences = oc_finding_list_new();
    oc_compare_later_call(scan->trial, claim, point->c, oc_size_scan_replay(scan, point),
                          differences);
    return differences->len > 0 && oc_trial_take_up(scan->trial, claim, point->c);
}

static bool find_missing_at(oc_size_scan *scan, const oc_point *point, GPtrArray *findings)
{
    g_autoptr(GPtrArray) differences = oc_finding_list_new();
    if (oc_lane_compiles(scan->claim->target.lane))
        compare_replay_at(scan, point, differences);
    else
        oc_compare_trace_at(scan, point, differences);
    if (differences->len == 0 || is_wrong_anyway(scan, point))
        return take_up(scan, point);
    const oc_finding *first = differences->pdata[0];
    oc_claim claim = {OC_CHECK_GUARD_MISSING, g_strdup(first->expected), g_strdup(first->observed),
                      oc_point_print(scan, point)};
    oc_finding *finding = oc_findings_add(findings, first->output, claim);
    finding->witness = oc_case_print(point->c);
    finding->detail =
        g_strdup_printf("The guards admit %s, where eager gives %s and the trace gives %s.",
                        claim.place, claim.expected, claim.observed);
    return true;
}

/* Visits boundaries first, then points spread from near to far. */
static void find_missing(oc_size_scan *scan, GPtrArray *findings)
{
    int visits = 0, admitted = 0;
    for (int is_second_pass = 0; is_second_pass <= 1; is_second_pass++)
        for (guint i = 0; i < scan->points->len && visits < MOST_VISITS / (is_second_pass ? 1 : 2);
             i++) {
            oc_point *point = scan->points->pdata[i];
            if (point->broken || point->was_visited)
                continue;
            admitted += is_second_pass;
            bool is_due = is_second_pass ? admitted <= MOST_VISITS / 2 || admitted % 4 == 0
                                         : point->is_boundary;
            if (!is_due || !oc_size_scan_visit(scan, point))
                continue;
            visits++;
            if (find_missing_at(scan, point, findings))
                return;
        }
}

void oc_judge_guards(oc_trial *trial, const oc_request *claim, const oc_observation *traced,
                     oc_opinion *opinion)
{
    const char *unknown;
    if (json_array_size(oc_observation_fact(traced, "dynamic")) == 0)
        return;
    g_autoptr(oc_size_scan) scan = oc_size_scan_new(trial, claim, traced, NULL, &unknown);
    if (!scan) {
        oc_opinion_note_skip(opinion, OC_UNKNOWN_EXPRESSION_REASON, g_strdup(unknown));
        return;
    }
    if (!scan->home->broken && oc_size_scan_visit(scan, scan->home)) {
        find_missing(scan, opinion->findings);
        /* Another compiler may specialise as it likes. */
        if (!oc_lane_compiles(claim->target.lane) || oc_lane_is_torch_compile(claim->target.lane))
            oc_find_leaks(scan, opinion);
    }
    if (scan->is_cramped && opinion->findings->len == 0)
        oc_opinion_note_skip(opinion, OC_TOO_LARGE_REASON, oc_point_print(scan, scan->home));
}

static bool mentions_size_below_two(const json_t *tree, const GArray *bindings)
{
    int64_t value;
    if (json_is_string(tree))
        return oc_expression_evaluate(tree, bindings, &value) == OC_EVALUATED && value >= 0 &&
               value < 2;
    for (size_t i = 1; i < json_array_size(tree); i++)
        if (mentions_size_below_two(json_array_get(tree, i), bindings))
            return true;
    return false;
}

/* Older releases assume that an unbacked size is at least 2 without ever asserting it. */
static bool is_unasserted_bound(const json_t *tree, const GArray *bindings)
{
    return !oc_expression_is(tree, "LessThan") && mentions_size_below_two(tree, bindings);
}

/* Ranges and runtime assertions must hold for the call that eager has just run. */
static void check_promises(const oc_observation *traced, const GArray *bindings,
                           const oc_observation *real, GPtrArray *findings)
{
    g_autoptr(GArray) constraints = oc_trace_constraints(traced);
    for (guint i = 0; i < constraints->len; i++) {
        const oc_constraint *constraint = &g_array_index(constraints, oc_constraint, i);
        int64_t holds;
        if (oc_expression_evaluate(constraint->tree, bindings, &holds) != OC_EVALUATED || holds)
            continue;
        if (is_unasserted_bound(constraint->tree, bindings))
            continue;
        bool is_about_output = strchr(constraint->text, '\'') != NULL;
        oc_findings_add(
            findings, OC_NO_OUTPUT,
            (oc_claim){is_about_output ? OC_CHECK_OUTPUT_CONSTRAINT : OC_CHECK_INPUT_CONSTRAINT,
                       oc_observation_print(real), g_strdup(constraint->text),
                       .subject = g_strdup(constraint->kind)});
        return;
    }
}

/* A trace refuses a call just as well through an assertion that fails at run time. Returns whether
 * it does, or may for all that the sizes of the case can tell. */
static bool defers_refusal(const oc_request *claim, const oc_observation *traced,
                           oc_opinion *opinion)
{
    g_autoptr(GArray) bindings = oc_case_symbols(claim->c);
    g_autoptr(GArray) constraints = oc_trace_constraints(traced);
    const char *doubt = NULL;
    for (guint i = 0; i < constraints->len; i++) {
        const oc_constraint *constraint = &g_array_index(constraints, oc_constraint, i);
        int64_t holds;
        oc_expression_status status = oc_expression_evaluate(constraint->tree, bindings, &holds);
        bool is_assumed = g_str_equal(constraint->kind, "range") &&
                          is_unasserted_bound(constraint->tree, bindings);
        if (status == OC_EVALUATED && !holds && !is_assumed)
            return true;
        if (status != OC_EVALUATED && g_str_equal(constraint->kind, "assertion"))
            doubt = status == OC_UNBOUND_SYMBOL ? OC_NEEDS_DATA : OC_UNKNOWN_EXPRESSION_REASON;
    }
    if (doubt) {
        opinion->skip_reason = doubt;
        opinion->example = oc_trace_print(traced);
    }
    return doubt != NULL;
}

void oc_judge_tracing(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = oc_trial_observe(trial, &eager),
                         *traced = oc_trial_observe(trial, claim);
    if (real->outcome == OC_RETURNED && traced->outcome == OC_RAISED &&
        oc_observation_fact(traced, "question")) {
        oc_judge_question(trial, claim, traced, opinion);
        return;
    }
    if (real->outcome == OC_RAISED && traced->outcome == OC_RETURNED &&
        !oc_skip_reason(OC_LANE_EAGER, real) && defers_refusal(claim, traced, opinion))
        return;
    if (!oc_judge_outcomes(trial, claim, real, traced, opinion))
        return;
    g_autoptr(GArray) bindings = oc_case_symbols(claim->c);
    if (!compare_trace(claim, traced, bindings, real, opinion->findings)) {
        oc_opinion_note_skip(opinion, OC_UNKNOWN_EXPRESSION_REASON, oc_trace_print(traced));
        return;
    }
    check_promises(traced, bindings, real, opinion->findings);
    if (opinion->findings->len == 0)
        oc_judge_guards(trial, claim, traced, opinion);
}
