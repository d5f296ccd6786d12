#include "harness/replay/case_check.h"

#include "harness/cli.h"
#include "harness/workers/confirm.h"
#include "reports/formats/filter.h"
#include "reports/store/left_out.h"

static oc_filter filter;

const GOptionEntry oc_case_check_options[] = {{"kind", 0, 0, G_OPTION_ARG_FILENAME, &filter.kinds,
                                               "Count only findings of these kinds", "A,B"},
                                              {NULL}};

void oc_build_result_clear(oc_build_result *answer)
{
    oc_replay_clear(&answer->replay);
    g_clear_pointer(&answer->torch_version, g_free);
}

/* Every contract counts here, but not a bound that only tunes a kernel. */
static bool keep_what_counts(GPtrArray *findings, GError **error)
{
    g_autoptr(GPtrArray) left_out = oc_finding_list_new();
    g_autoptr(GPtrArray) no_counts = g_ptr_array_new();
    if (!oc_filter_findings(&filter, findings, no_counts, error))
        return false;
    for (guint i = findings->len; !oc_options.all && i-- > 0;) {
        const oc_finding *finding = findings->pdata[i];
        if (finding->kind == OC_KIND_GUARD_LEAK && finding->contract == OC_CONTRACT_OUT)
            g_ptr_array_add(left_out, g_ptr_array_steal_index(findings, i));
    }
    g_autofree char *note = oc_left_out_print(left_out);
    if (note)
        oc_cli_message("left out: %s", note);
    return true;
}

oc_verdict *oc_case_check_judge(const oc_subject *subject, oc_worker *worker, const oc_case *c,
                                GError **error)
{
    g_autoptr(oc_verdict) verdict = oc_worker_judge(worker, &subject->plan, c, error);
    bool is_in = verdict && keep_what_counts(verdict->findings, error) &&
                 oc_confirm(subject->template, &subject->plan, c, verdict, error);
    return is_in ? g_steal_pointer(&verdict) : NULL;
}

static oc_replay read_verdict(const oc_plan *plan, const oc_verdict *verdict)
{
    if (verdict->findings->len > 0) {
        const oc_finding *first = verdict->findings->pdata[0];
        return (oc_replay){OC_REPLAY_SHOWS,
                           g_strdup_printf("%s in %s: %s", oc_kind_names[first->kind], first->lane,
                                           first->observed)};
    }
    /* A blind lane may be the very one that has the defect. */
    for (guint i = 0; i < plan->targets->len; i++) {
        const char *breakdown =
            oc_plan_breakdown(plan, g_array_index(plan->targets, oc_target, i).lane);
        if (breakdown)
            return (oc_replay){OC_REPLAY_CANNOT_RUN, g_strdup(breakdown)};
    }
    if (verdict->was_compared)
        return (oc_replay){OC_REPLAY_PASSES};
    return (oc_replay){OC_REPLAY_CANNOT_RUN,
                       g_strdup(verdict->skipped->len
                                    ? g_array_index(verdict->skipped, oc_skipped, 0).reason
                                    : "nothing could be compared")};
}

static bool ask_about_case(const oc_operand *operand, const char *python, oc_build_result *answer,
                           GError **error)
{
    g_autoptr(GError) failure = NULL;
    oc_subject_needs needs = {.cases = operand->cases, .python = python, .is_lenient = true};
    g_autoptr(oc_subject) subject = oc_subject_start(&needs, &failure);
    if (!subject && !g_error_matches(failure, OC_ERROR, OC_ERROR_IMPORT)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (subject)
        answer->torch_version = g_strdup(oc_template_fact(subject->template, "torch_version"));
    if (!subject || !oc_subject_check_calls(subject, operand->c, &failure)) {
        answer->replay = (oc_replay){OC_REPLAY_CANNOT_RUN, g_strdup(failure->message)};
        answer->is_misspelled = g_error_matches(failure, OC_ERROR, OC_ERROR_INPUT);
        return true;
    }
    g_autoptr(oc_worker) worker = oc_worker_new(subject->template, 1);
    g_autoptr(oc_verdict) verdict = oc_case_check_judge(subject, worker, operand->c, error);
    if (verdict)
        answer->replay = read_verdict(&subject->plan, verdict);
    return verdict != NULL;
}

bool oc_case_check_ask(const oc_operand *operand, const char *python, oc_build_result *answer,
                       GError **error)
{
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    /* A mistyped kind is an error even on a build that cannot run the case. */
    if (!keep_what_counts(findings, error))
        return false;
    if (!operand->finding)
        return ask_about_case(operand, python, answer, error);
    g_ptr_array_add(findings, operand->finding);
    g_autoptr(oc_replayer) replayer =
        oc_replayer_start(python, operand->run->settings, findings, error);
    if (!replayer)
        return false;
    answer->torch_version = g_strdup(replayer->version);
    return oc_replayer_run(replayer, operand->finding, &answer->replay, error);
}
