/* opconform reduce: the smallest case that shows a finding, and what matters about it. */
#include "harness/replay/reduce.h"
#include "harness/commands/commands.h"
#include "harness/replay/case_check.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

static int effort = OC_EFFORT_ON_DEMAND;

static const GOptionEntry reduce_options[] = {
    {"effort", 0, 0, G_OPTION_ARG_INT, &effort,
     "Bounds the trials: one costs 4 in the fake lane, 100 in inductor (default: 12000)", "N"},
    {NULL}};

static bool save(const oc_subject *subject, const oc_run *run, const oc_finding *reduced,
                 GError **error)
{
    if (!oc_operand_may_store(subject, run))
        return true;
    g_autoptr(oc_store) store = oc_store_open(oc_options.db, OC_STORE_EXISTING, error);
    return store && oc_store_add_sample(store, run->id, reduced, error);
}

static void print_reduced(const oc_finding *reduced, double seconds, bool is_first)
{
    if (oc_options.json) {
        json_t *object = oc_json_finding(reduced);
        json_object_set_new(object, "seconds", json_real(seconds));
        oc_json_print_line(stdout, object);
    } else {
        fputs(is_first ? "" : "\n", stdout);
        oc_terminal_print_finding(stdout, reduced);
    }
    fflush(stdout);
}

/* `run` is NULL for the findings of a typed case. */
static bool reduce_each(const oc_subject *subject, oc_worker *worker, const GPtrArray *findings,
                        const oc_run *run, GError **error)
{
    const char *version = oc_template_fact(subject->template, "torch_version");
    int printed = 0;
    for (guint i = 0; i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        g_autoptr(GTimer) timer = g_timer_new();
        g_autoptr(oc_finding) reduced =
            oc_reduce(subject, worker, finding, (oc_reduction_budget){effort}, error);
        if (reduced)
            print_reduced(reduced, g_timer_elapsed(timer, NULL), printed++ == 0);
        if (*error || (reduced && run && !save(subject, run, reduced, error)))
            return false;
        if (!reduced && findings->len > 1)
            oc_cli_message("%s does not show on PyTorch %s", finding->id, version);
    }
    return printed > 0 || oc_fail(error, OC_ERROR_INPUT,
                                  "nothing to reduce: no finding shows on PyTorch %s", version);
}

static bool reduce_typed(const oc_operand *operand, GError **error)
{
    g_autoptr(oc_subject) subject = oc_operand_start_subject(operand, error);
    if (!subject)
        return false;
    g_autoptr(oc_worker) worker = oc_worker_new(subject->template, 1);
    g_autoptr(oc_verdict) verdict = oc_case_check_judge(subject, worker, operand->c, error);
    return verdict && reduce_each(subject, worker, verdict->findings, NULL, error);
}

static bool reduce_stored(const oc_operand *first, char **ids, GError **error)
{
    int64_t run = first->run->id;
    g_autoptr(oc_store) store = oc_store_open(oc_options.db, OC_STORE_EXISTING, error);
    g_autoptr(GPtrArray) findings =
        store ? oc_operand_load_findings(store, &run, ids, error) : NULL;
    g_autoptr(oc_replayer) replayer =
        findings ? oc_replayer_start(NULL, first->run->settings, findings, error) : NULL;
    if (!replayer || !replayer->subject)
        return replayer && oc_fail(error, OC_ERROR_IMPORT, "%s", replayer->obstacle);
    g_autoptr(oc_worker) worker = oc_worker_new(replayer->subject->template, 1);
    return reduce_each(replayer->subject, worker, findings, first->run, error);
}

static oc_exit reduce(char **operands, GError **error)
{
    g_autoptr(oc_operand) operand = oc_operand_read(operands[0], error);
    if (!operand)
        return OC_EXIT_BY_ERROR;
    if (effort < 1)
        oc_fail(error, OC_ERROR_INPUT, "--effort must be at least 1");
    else if (operand->finding)
        reduce_stored(operand, operands, error);
    else if (operands[1])
        oc_fail(error, OC_ERROR_INPUT, "unexpected argument '%s'; quote the case", operands[1]);
    else
        reduce_typed(operand, error);
    if (g_error_matches(*error, OC_ERROR, OC_ERROR_UNSUPPORTED)) /* 125 is for `check` alone */
        return OC_EXIT_USAGE;
    return *error ? OC_EXIT_BY_ERROR : OC_EXIT_OK;
}

const oc_command oc_reduce_command = {
    .name = "reduce",
    .operands = "CASE|ID...",
    .summary = "Shrink a case while it shows the same finding, and say what matters",
    .examples = "  opconform reduce oc-1f0c9a27d4\n"
                "  opconform reduce 'aten.copysign.Tensor(f64[8,9][1,8], f64[8,9])' --lanes fake\n",
    .options = (const GOptionEntry *const[]){reduce_options, oc_case_check_options, oc_lane_options,
                                             oc_python_option, oc_load_option, oc_settings_options,
                                             oc_db_option, oc_run_option, oc_json_option, NULL},
    .run = reduce,
};
