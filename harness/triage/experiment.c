#include "harness/triage/experiment.h"

#include "oracles/findings/causes.h"
#include "oracles/judges/skip_reason.h"
#include "reports/repro/repro.h"

#include <string.h>

void oc_triage_clear(oc_triage *triage)
{
    char *const texts[] = {triage->public_name, triage->note,  triage->site,  triage->kernels,
                           triage->demo,        triage->right, triage->wrong, triage->picture};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    *triage = (oc_triage){0};
}

bool oc_way_compiles(oc_way way)
{
    return way >= OC_WAY_COMPILED && way <= OC_WAY_NEVER_RECOMPILED;
}

const oc_observation *oc_experiment_observe(const oc_bench *bench, const oc_demo *demo, oc_ways way)
{
    g_autofree char *script = oc_demo_script(demo, way, NULL);
    const oc_lane *lane = way == OC_SECOND_WAY && oc_way_compiles(demo->way)
                              ? &oc_lane_of_compiling_scripts
                              : &oc_lane_of_scripts;
    oc_request request = {bench->c, {lane, bench->device}, .script = script};
    return script ? bench->observer->observe(bench->observer, &request) : NULL;
}

const char *oc_leaf_path(const oc_observation *observation, int leaf)
{
    g_autoptr(GArray) path = g_array_new(false, true, sizeof(int));
    for (const char *at = observation->structure; *at;) {
        size_t word = strcspn(at, "([, ])");
        if (word > 0 && leaf-- == 0)
            break;
        if (*at == '(' || *at == '[' || *at == ')' || *at == ']')
            g_array_set_size(path, *at == '(' || *at == '[' ? path->len + 1 : path->len - 1);
        else if (*at == ',')
            g_array_index(path, int, path->len - 1)++;
        at += MAX(word, 1);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < path->len; i++)
        g_string_append_printf(text, "[%d]", g_array_index(path, int, i));
    return g_intern_string(text->str);
}

/* Export and the transforms refuse much by design, so their error counts only if it is this one. */
static bool is_error_of_finding(const oc_finding *finding, const oc_observation *raised)
{
    enum { COMPARED_LETTERS = 40 };
    if (finding->kind == OC_KIND_DATA_DEPENDENT)
        return g_str_equal(raised->exception, "GuardOnDataDependentSymNode");
    g_autofree char *error = oc_observation_print(raised), *complaint = oc_complaint_in(error),
                    *known =
                        oc_complaint_in(finding->claim.observed ? finding->claim.observed : "");
    return finding->kind == OC_KIND_REJECTS && strncmp(complaint, known, COMPARED_LETTERS) == 0;
}

static oc_impact judge_error(const oc_bench *bench, oc_demo *demo, const oc_observation *raised)
{
    demo->symptom = OC_KIND_REJECTS;
    if (demo->is_first_wrong && oc_way_compiles(demo->way)) {
        demo->is_first_wrong = false;
        demo->symptom = OC_KIND_ACCEPTS;
        return bench->finding->kind == OC_KIND_ACCEPTS && oc_is_failed_check(raised)
                   ? OC_IMPACT_LOST_CHECK
                   : OC_IMPACT_UNTRIAGED;
    }
    if (demo->way == OC_WAY_NEVER_RECOMPILED && g_str_equal(raised->exception, "RecompileError")) {
        demo->symptom = OC_KIND_GUARD_LEAK;
        return OC_IMPACT_RECOMPILE;
    }
    bool is_of_compiler = (demo->way == OC_WAY_COMPILED || demo->way == OC_WAY_CALLED_AGAIN) &&
                          !oc_skip_reason(&oc_lane_of_compiling_scripts, raised);
    return is_of_compiler || is_error_of_finding(bench->finding, raised) ? OC_IMPACT_ERROR
                                                                         : OC_IMPACT_UNTRIAGED;
}

static bool has_overrun(const oc_observation *run)
{
    return oc_observation_fact(run, "overrun") != NULL;
}

/* Sets the symptom of `demo`, and what it shows. */
static oc_impact judge(const oc_bench *bench, oc_demo *demo, const oc_observation *const runs[2],
                       oc_outcome_of_experiment *outcome)
{
    oc_kind kind = bench->finding->kind;
    demo->showing = OC_SHOW_RESULT;
    for (int i = 0; i < 2; i++) {
        bool stands_out = oc_finding_is_death(bench->finding) || runs[!i]->outcome == OC_RETURNED;
        bool has_died = runs[i]->outcome == (kind == OC_KIND_HANG ? OC_HUNG : OC_CRASHED);
        if ((has_died && stands_out) || (kind == OC_KIND_OVERRUN && has_overrun(runs[i]))) {
            demo->is_first_wrong = i == 0;
            demo->symptom = !has_died              ? OC_KIND_OVERRUN
                            : kind == OC_KIND_HANG ? kind
                                                   : OC_KIND_CRASH;
            return has_died ? OC_IMPACT_CRASH : OC_IMPACT_WRONG_RESULT;
        }
    }
    for (int i = 0; i < 2; i++)
        if (runs[i]->outcome == OC_RAISED && runs[!i]->outcome == OC_RETURNED) {
            demo->is_first_wrong = i == 0;
            return judge_error(bench, demo, runs[i]);
        }
    demo->is_first_wrong = bench->finding->claim.blames_eager;
    return runs[0]->outcome == OC_RETURNED && runs[1]->outcome == OC_RETURNED &&
                   oc_difference_find(bench, runs[0], runs[1], demo, outcome)
               ? OC_IMPACT_WRONG_RESULT
               : OC_IMPACT_UNTRIAGED;
}

/* An error may name files of this machine. */
static char *print_answer(const oc_observation *run)
{
    const char *printed = json_string_value(oc_observation_fact(run, "printed"));
    g_autofree char *answer = printed ? g_strdup(printed) : oc_observation_print(run);
    return oc_without_folders(answer);
}

/* Runs the script that people get. False unless it prints two different answers. */
static bool note_answers(const oc_bench *bench, const oc_demo *demo,
                         const oc_observation *const runs[2], oc_triage *seen)
{
    g_autoptr(GPtrArray) answers = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < (demo->way == OC_WAY_NONE ? 1 : 2); i++) {
        oc_ways way = i ? OC_SECOND_WAY : OC_FIRST_WAY;
        const oc_observation *run =
            runs[i]->outcome == OC_RETURNED ? oc_experiment_observe(bench, demo, way) : runs[i];
        if (run->outcome != runs[i]->outcome)
            return false;
        g_ptr_array_add(answers, print_answer(run));
        g_autofree char *label = oc_demo_label(demo, way);
        *((i == 0) == demo->is_first_wrong ? &seen->wrong : &seen->right) =
            g_strconcat(label, ": ", answers->pdata[i], NULL);
    }
    return answers->len == 1 || demo->symptom == OC_KIND_OVERRUN ||
           !g_str_equal(answers->pdata[0], answers->pdata[1]);
}

oc_outcome_of_experiment oc_experiment_run(const oc_bench *bench, oc_demo demo)
{
    oc_outcome_of_experiment outcome = {.is_right_answer_finite = true};
    demo.showing = OC_SHOW_EVERYTHING;
    const oc_observation *first = oc_experiment_observe(bench, &demo, OC_FIRST_WAY);
    /* Compiling what eager refuses is of use only to a lost check. */
    if (!first || (oc_way_compiles(demo.way) && first->outcome != OC_RETURNED &&
                   bench->finding->kind != OC_KIND_ACCEPTS))
        return outcome;
    const oc_observation *const runs[2] = {
        first,
        demo.way == OC_WAY_NONE ? first : oc_experiment_observe(bench, &demo, OC_SECOND_WAY)};
    oc_impact impact = runs[1] ? judge(bench, &demo, runs, &outcome) : OC_IMPACT_UNTRIAGED;
    if (impact == OC_IMPACT_UNTRIAGED || !note_answers(bench, &demo, runs, &outcome.seen)) {
        oc_triage_clear(&outcome.seen);
        return outcome;
    }
    outcome.seen.impact = impact;
    outcome.seen.demo = oc_demo_print(&demo);
    return outcome;
}
