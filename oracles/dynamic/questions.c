/* A question about an unbacked size is a finding only with a witness: a size that gives the other
 * answer, and the same structure of outputs. */
#include "cases/notation.h"
#include "cases/resize.h"
#include "oracles/dynamic/guards.h"

enum { MOST_QUESTION_VISITS = 8 };

static void add_question(oc_survey *survey, const oc_constraint *question, const oc_point *other,
                         GPtrArray *findings)
{
    g_autofree char *here = oc_point_print(survey, survey->home),
                    *there = oc_point_print(survey, other);
    g_autofree char *first = oc_observation_print(survey->home->real),
                    *second = oc_observation_print(other->real);
    oc_finding *finding = oc_findings_add(findings, OC_KIND_DATA_DEPENDENT, OC_NO_OUTPUT,
                                          g_strdup("a trace that asks nothing"),
                                          g_strdup_printf("tracing demands %s", question->text));
    finding->source = g_strdup(survey->traced->source);
    finding->witness = oc_case_print(other->c);
    finding->detail = g_strdup_printf("Tracing demands the value of %s, yet eager gives the same "
                                      "structure on both sides: %s at %s, and %s at %s.",
                                      question->text, first, here, second, there);
}

void oc_judge_question(oc_hearing *hearing, const oc_request *claim, const oc_observation *traced,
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
    g_autoptr(oc_survey) survey = status == OC_EVALUATED && question.text
                                      ? oc_survey_new(hearing, claim, traced, &question, &unknown)
                                      : NULL;
    if (!survey || !oc_survey_visit(survey, survey->home)) {
        oc_opinion_excuse(opinion,
                          status == OC_UNBOUND_SYMBOL ? "the output depends on data"
                          : survey                    ? OC_TOO_LARGE_REASON
                                                      : OC_UNKNOWN_EXPRESSION_REASON,
                          traced);
        return;
    }
    const oc_point *witness = NULL;
    for (guint i = 0, visits = 0; i < survey->points->len && visits < MOST_QUESTION_VISITS; i++) {
        oc_point *point = survey->points->pdata[i];
        if (point->broken != 1 || !oc_survey_visit(survey, point))
            continue;
        if (!oc_same_structure(survey->home->real, point->real))
            return;
        witness = visits++ ? witness : point;
    }
    if (witness)
        add_question(survey, &question, witness, opinion->findings);
    else if (survey->is_cramped)
        oc_opinion_excuse(opinion, OC_TOO_LARGE_REASON, traced);
}
