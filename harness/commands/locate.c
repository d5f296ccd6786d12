/* opconform locate: the first of a model's programs in which a lane parts from eager, reduced. */
#include "cases/notation/case_file.h"
#include "harness/commands/commands.h"
#include "harness/replay/reduce.h"
#include "harness/run/selection.h"
#include "harness/workers/confirm.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"
#include "reports/repro/repro.h"

enum { NAMING_ROUNDS = 4 };

/* How a compiler lays out the tensors between two programs is its own business. */
static void keep_what_a_model_shows(GPtrArray *findings)
{
    for (guint i = findings->len; i-- > 0;) {
        const oc_finding *finding = findings->pdata[i];
        if (!oc_finding_is_wrong_value(finding) && !oc_finding_is_death(finding) &&
            finding->kind != OC_KIND_SIZE && finding->kind != OC_KIND_DTYPE &&
            finding->kind != OC_KIND_STRUCTURE && finding->kind != OC_KIND_REJECTS)
            g_ptr_array_remove_index(findings, i);
    }
}

/* One round has the effort for a generated program, and those of a model are longer. */
static oc_finding *cut_down(const oc_subject *subject, oc_worker *worker, const oc_finding *found,
                            GError **error)
{
    g_autoptr(oc_finding) best = oc_finding_copy(found);
    for (int round = 0; round < NAMING_ROUNDS; round++) {
        g_autoptr(oc_finding) named = oc_reduce_to_name(subject, worker, best, false, error);
        if (!named)
            break;
        g_autoptr(oc_finding) before = best;
        best = g_steal_pointer(&named);
        if (g_str_equal(before->case_text, best->case_text))
            break;
    }
    oc_finding *reduced =
        *error ? NULL
               : oc_reduce(subject, worker, best, (oc_reduction_budget){OC_EFFORT_IN_A_RUN}, error);
    return reduced || *error ? reduced : g_steal_pointer(&best);
}

static bool print(const oc_subject *subject, const oc_finding *finding, const char *origin,
                  GError **error)
{
    oc_run run = {.settings = subject->settings->stored,
                  .torch_version = (char *)oc_template_fact(subject->template, "torch_version")};
    g_autofree char *script = oc_options.json ? oc_repro_script(finding, &run, error) : NULL;
    if (script) {
        json_t *object = oc_json_finding(finding);
        oc_json_set_text(object, "origin", origin);
        oc_json_set_text(object, "script", script);
        oc_json_print_line(stdout, object);
    } else if (!oc_options.json) {
        oc_terminal_print_finding(stdout, finding);
        oc_terminal_print_field(stdout, "found in", origin);
    }
    return !*error;
}

static oc_exit search(const oc_subject *subject, const GPtrArray *cases, GError **error)
{
    g_autoptr(oc_worker) worker = oc_worker_new(subject->template, 1);
    oc_plan plan = subject->plan;
    plan.takes_programs_whole = true;
    bool is_whole = true;
    for (guint i = 0; i < cases->len; i++) {
        const oc_listed_case *listed = cases->pdata[i];
        oc_worker_forget(worker);
        g_autoptr(oc_verdict) verdict = oc_worker_judge(worker, &plan, listed->c, error);
        if (verdict)
            keep_what_a_model_shows(verdict->findings);
        if (!verdict || !oc_confirm(subject->template, &plan, listed->c, verdict, error))
            return OC_EXIT_BY_ERROR;
        if (verdict->findings->len > 0) {
            g_autoptr(oc_finding) finding =
                cut_down(subject, worker, verdict->findings->pdata[0], error);
            return finding && print(subject, finding, listed->origin, error) ? OC_EXIT_FINDINGS
                                                                             : OC_EXIT_BY_ERROR;
        }
        for (guint k = 0; k < verdict->skipped->len; k++) {
            const oc_skipped *skipped = &g_array_index(verdict->skipped, oc_skipped, k);
            oc_cli_message("%s: skipped %s: %s (%s)", listed->origin, skipped->target.lane->name,
                           skipped->reason, skipped->example);
        }
        is_whole &= verdict->was_compared;
    }
    return is_whole ? OC_EXIT_OK : OC_EXIT_CANNOT_RUN;
}

static oc_exit locate(char **files, GError **error)
{
    g_autoptr(GPtrArray) cases = oc_select_cases(files, NULL, error);
    oc_subject_needs needs = {.cases = cases, .default_lanes = "aot,inductor"};
    g_autoptr(oc_subject) subject = cases ? oc_subject_start(&needs, error) : NULL;
    return subject ? search(subject, cases, error) : OC_EXIT_BY_ERROR;
}

const oc_command oc_locate_command = {
    .name = "locate",
    .operands = "FILE.cases...",
    .summary = "Find the first program of a file that compiles wrongly, and reduce it",
    .examples = "  opconform capture --window 10 -o model.cases train.py\n"
                "  opconform locate model.cases --lanes inductor\n",
    .options =
        (const GOptionEntry *const[]){oc_lane_options, oc_python_option, oc_load_option,
                                      oc_settings_options, oc_host_option, oc_json_option, NULL},
    .run = locate,
};
