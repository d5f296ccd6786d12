/* opconform repro: a standalone script for a stored finding, or for the first of a typed case. */
#include "reports/repro/repro.h"

#include "harness/commands/commands.h"
#include "harness/commands/operand.h"
#include "harness/replay/backlog.h"
#include "harness/replay/needs.h"
#include "harness/triage/triage.h"
#include "harness/workers/confirm.h"

static gboolean wants_markdown;

static const GOptionEntry options[] = {
    {"markdown", 0, 0, G_OPTION_ARG_NONE, &wants_markdown,
     "Write a report to file, with a short script in the public API", NULL},
    {NULL}};

static bool wants_triage(const oc_finding *finding)
{
    return wants_markdown && oc_backlog_triages() && !oc_triage_is_done(&finding->triage);
}

/* A report can be written without, so a failure only gets a message. */
static void triage(const oc_subject *subject, oc_finding *finding)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(oc_worker) worker = oc_worker_new(subject->template, 1);
    if (!oc_triage_finding(subject, worker, finding, true, &failure) && failure)
        oc_cli_message("the finding stays untriaged: %s", failure->message);
}

static void triage_stored(const oc_operand *operand)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(oc_subject) subject = oc_operand_start_subject(operand, &failure);
    if (subject && oc_subject_is_that_of(subject, operand->run))
        triage(subject, operand->finding);
    else
        oc_cli_message("the finding stays untriaged: %s",
                       failure ? failure->message
                               : "its run had another PyTorch or other settings");
}

static oc_exit print(const oc_finding *finding, const oc_run *run, GError **error)
{
    json_auto_t *needed =
        wants_markdown && oc_backlog_triages() ? oc_settings_needed_by(finding, run) : NULL;
    oc_run lean = *run;
    lean.settings = needed ? needed : run->settings;
    g_autofree char *text = wants_markdown ? oc_repro_markdown(finding, &lean, error)
                                           : oc_repro_script(finding, run, error);
    if (!text)
        return OC_EXIT_BY_ERROR;
    fputs(text, stdout);
    return OC_EXIT_OK;
}

/* A script needs only the stored settings, with the options on top. A report may start PyTorch. */
static oc_exit repro_stored(const oc_operand *operand, GError **error)
{
    g_autoptr(oc_settings) settings = oc_settings_from_options(operand->run->settings, NULL, error);
    if (!settings)
        return OC_EXIT_BY_ERROR;
    if (wants_triage(operand->finding))
        triage_stored(operand);
    oc_run run = *operand->run;
    run.settings = settings->stored;
    return print(operand->finding, &run, error);
}

static int compare_weights(const void *left, const void *right)
{
    const oc_finding *a = *(oc_finding *const *)left, *b = *(oc_finding *const *)right;
    if (a->contract != b->contract)
        return (int)a->contract - (int)b->contract;
    return a->status != b->status ? (int)a->status - (int)b->status : (int)a->kind - (int)b->kind;
}

static oc_exit repro_typed(const oc_operand *operand, GError **error)
{
    g_autoptr(oc_subject) subject = oc_operand_start_subject(operand, error);
    if (!subject)
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_worker) worker = oc_worker_new(subject->template, 1);
    g_autoptr(oc_verdict) verdict = oc_worker_judge(worker, &subject->plan, operand->c, error);
    if (!verdict || !oc_confirm(subject->template, &subject->plan, operand->c, verdict, error))
        return OC_EXIT_BY_ERROR;
    GPtrArray *findings = verdict->findings;
    if (findings->len == 0) {
        oc_cli_message("%s; 'opconform check' shows the lanes",
                       verdict->was_compared ? "the case shows no finding to reproduce"
                                             : "nothing could be compared");
        return verdict->was_compared ? OC_EXIT_USAGE : OC_EXIT_CANNOT_RUN;
    }
    g_ptr_array_sort(findings, compare_weights);
    for (guint i = 1; i < findings->len; i++) {
        const oc_finding *other = findings->pdata[i];
        oc_cli_message("the script leaves out another finding: %s in %s@%s",
                       oc_kind_names[other->kind], other->lane, other->device);
    }
    if (wants_triage(findings->pdata[0]))
        triage(subject, findings->pdata[0]);
    oc_run run = {
        .settings = subject->settings->stored,
        .torch_version = (char *)oc_template_fact(subject->template, "torch_version"),
        .torch_revision = (char *)oc_template_fact(subject->template, "torch_revision"),
    };
    return print(findings->pdata[0], &run, error);
}

static oc_exit repro(char **operands, GError **error)
{
    g_autoptr(oc_operand) operand = oc_operand_read(operands[0], error);
    if (!operand)
        return OC_EXIT_BY_ERROR;
    return operand->finding ? repro_stored(operand, error) : repro_typed(operand, error);
}

const oc_command oc_repro_command = {
    .name = "repro",
    .operands = "CASE|ID",
    .summary = "Write a Python script that shows a finding with torch alone",
    .examples = "  opconform repro oc-1f0c9a27d4 > repro.py\n"
                "  opconform repro 'aten.copysign.Tensor(f32[2,3][1,2], f32[2,3])' --lanes fake "
                "--markdown\n",
    .options = (const GOptionEntry *const[]){options, oc_no_triage_option, oc_lane_options,
                                             oc_python_option, oc_load_option, oc_settings_options,
                                             oc_db_option, oc_run_option, NULL},
    .run = repro,
};
