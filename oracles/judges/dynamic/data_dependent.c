/* A question about an unbacked size is a finding unless its answer decides the structure of the
 * outputs. Where only one answer leaves a valid call, a runtime assertion would have done. */
#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "oracles/judges/dynamic/guards.h"
#include "oracles/judges/skip_reason.h"

enum { MOST_QUESTION_VISITS = 8 };

static void add_question(oc_size_scan *scan, const oc_constraint *question, const oc_point *other,
                         GPtrArray *findings)
{
    g_autofree char *here = oc_point_print(scan, scan->home), *there = oc_point_print(scan, other);
    g_autofree char *first = oc_observation_print(scan->home->real),
                    *second = oc_observation_print(other->real);
    oc_finding *finding = oc_findings_add(
        findings, OC_NO_OUTPUT, (oc_claim){OC_CHECK_QUESTION, NULL, g_strdup(question->text)});
    finding->source = g_strdup(scan->traced->source);
    finding->witness = oc_case_print(other->c);
    finding->detail = g_strdup_printf("Tracing demands the value of %s, yet eager gives the same "
                                      "structure on both sides: %s at %s, and %s at %s.",
                                      question->text, first, here, second, there);
}

/* `refused` is NULL where no size gives the other answer. */
static void add_precondition(oc_size_scan *scan, const oc_constraint *question,
                             const oc_point *refused, GPtrArray *findings)
{
    oc_finding *finding = oc_findings_add(
        findings, OC_NO_OUTPUT, (oc_claim){OC_CHECK_PRECONDITION, NULL, g_strdup(question->text)});
    g_autofree char *there = refused ? oc_point_print(scan, refused) : NULL;
    g_autofree char *why =
        there ? g_strdup_printf("the call is invalid at %s and at every other size tried that "
                                "gives another answer",
                                there)
              : g_strdup("the answer is the same at every size tried that the trace admits");
    finding->source = g_strdup(scan->traced->source);
    finding->witness = refused ? oc_case_print(refused->c) : NULL;
    finding->detail =
        g_strdup_printf("Tracing demands the value of %s, yet %s.", question->text, why);
}

static void judge_other_answers(oc_size_scan *scan, const oc_constraint *question,
                                oc_opinion *opinion)
{
    const oc_point *witness = NULL, *refused = NULL;
    bool is_out_of_reach = false;
    for (guint i = 0, visits = 0; i < scan->points->len && visits < MOST_QUESTION_VISITS; i++) {
        oc_point *point = scan->points->pdata[i];
        /* The trace has already asserted that such a point does not occur. */
        if (point->broken != 1)
            continue;
        if (!oc_size_scan_visit(scan, point)) {
            is_out_of_reach |= !point->is_refused;
            refused = refused || !point->is_refused ? refused : point;
        } else if (oc_same_structure(scan->home->real, point->real)) {
            witness = visits++ ? witness : point;
        } else {
            oc_opinion_skip(opinion, OC_NEEDS_DATA, scan->traced);
            return;
        }
    }
    if (witness)
        add_question(scan, question, witness, opinion->findings);
    else if (is_out_of_reach && (!refused || scan->is_cramped))
        oc_opinion_skip(opinion, OC_TOO_LARGE_REASON, scan->traced);
    else
        add_precondition(scan, question, refused, opinion->findings);
}

void oc_judge_question(oc_trial *trial, const oc_request *claim, const oc_observation *traced,
                       oc_opinion *opinion)
{
    const json_t *asked = oc_observation_fact(traced, "question");
    oc_constraint question = {"question", json_object_get(asked, "tree"),
                              json_string_value(json_object_get(asked, "text"))};
    g_autoptr(GArray) bindings = oc_case_symbols(claim->c);
    int64_t answer;
    oc_expression_status status = oc_expression_evaluate(question.tree, bindings, &answer);
    /* Whether a truth value or an integer is demanded, the other side is where the answer changes.
     */
    json_auto_t *same_answer = json_pack("[sOI]", "Equality", question.tree, (json_int_t)answer);
    question.tree = same_answer;
    const char *unknown;
    g_autoptr(oc_size_scan) scan = status == OC_EVALUATED && question.text
                                       ? oc_size_scan_new(trial, claim, traced, &question, &unknown)
                                       : NULL;
    if (!scan || !oc_size_scan_visit(scan, scan->home)) {
        oc_opinion_skip(opinion,
                        status == OC_UNBOUND_SYMBOL ? OC_NEEDS_DATA
                        : scan                      ? OC_TOO_LARGE_REASON
                                                    : OC_UNKNOWN_EXPRESSION_REASON,
                        traced);
        return;
    }
    judge_other_answers(scan, &question, opinion);
}
