/* opconform triage: makes the experiments that a run had no time for. */
#include "harness/triage/triage.h"

#include "harness/commands/commands.h"
#include "harness/replay/case_check.h"
#include "harness/replay/consent.h"
#include "harness/replay/replay.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

#include <inttypes.h>

static GPtrArray *load_untriaged(oc_store *store, int64_t run, GError **error)
{
    GPtrArray *findings = oc_store_findings(store, run, oc_options.all, error);
    for (guint i = findings ? findings->len : 0; i-- > 0;)
        if (oc_triage_is_done(&((const oc_finding *)findings->pdata[i])->triage))
            g_ptr_array_remove_index(findings, i);
    return findings;
}

/* Without a store, the findings are only printed. */
static bool triage_each(const oc_subject *subject, oc_store *store, const oc_run *run,
                        const GPtrArray *findings, GError **error)
{
    bool is_stored = store && oc_operand_may_store(subject, run);
    g_autoptr(oc_worker) worker = oc_worker_new(subject->template, 1);
    for (guint i = 0; i < findings->len; i++) {
        oc_finding *finding = findings->pdata[i];
        if (!oc_triage_finding(subject, worker, finding, true, error) ||
            (is_stored && !oc_store_add_sample(store, run->id, finding, error)))
            return false;
        if (oc_options.json) {
            oc_json_print_line(stdout, oc_json_finding(finding));
        } else {
            fputs(i ? "\n" : "", stdout);
            oc_terminal_print_cause(stdout, finding, NULL, 0);
        }
        fflush(stdout);
    }
    return true;
}

static bool triage_typed(char **operands, GError **error)
{
    if (operands[1])
        return oc_fail(error, OC_ERROR_INPUT, "unexpected argument '%s'; quote the case",
                       operands[1]);
    g_autoptr(oc_operand) operand = oc_operand_read(operands[0], error);
    g_autoptr(oc_subject) subject = operand ? oc_operand_start_subject(operand, error) : NULL;
    g_autoptr(oc_worker) worker = subject ? oc_worker_new(subject->template, 1) : NULL;
    g_autoptr(oc_verdict) verdict =
        worker ? oc_case_check_judge(subject, worker, operand->c, error) : NULL;
    if (verdict && verdict->findings->len == 0)
        return oc_fail(error, OC_ERROR_INPUT,
                       "the case shows no finding to triage; 'opconform check' shows the lanes");
    return verdict && triage_each(subject, NULL, NULL, verdict->findings, error);
}

static oc_exit triage(char **ids, GError **error)
{
    if (*ids && !oc_is_finding_id(*ids))
        return triage_typed(ids, error) || !*error ? OC_EXIT_OK : OC_EXIT_BY_ERROR;
    g_autoptr(oc_store) store = oc_store_open(oc_options.db, OC_STORE_EXISTING, error);
    int64_t number = oc_options.run;
    g_autoptr(GPtrArray) findings = !store ? NULL
                                    : *ids ? oc_operand_load_findings(store, &number, ids, error)
                                           : load_untriaged(store, number, error);
    g_autoptr(oc_run) run = findings ? oc_store_run(store, number, error) : NULL;
    if (run && findings->len == 0) {
        oc_cli_message("run %" PRId64 " has no finding left to triage", run->id);
        return OC_EXIT_OK;
    }
    g_autoptr(oc_replayer) replayer = run && oc_consent_check(run, NULL, error)
                                          ? oc_replayer_start(NULL, run->settings, findings, error)
                                          : NULL;
    if (replayer && !replayer->subject)
        oc_fail(error, OC_ERROR_IMPORT, "%s", replayer->obstacle);
    else if (replayer)
        triage_each(replayer->subject, store, run, findings, error);
    return *error ? OC_EXIT_BY_ERROR : OC_EXIT_OK;
}

const oc_command oc_triage_command = {
    .name = "triage",
    .operands = "[CASE|ID...]",
    .summary = "Try what users meet of a finding, or of all that a run left untriaged",
    .examples = "  opconform triage\n"
                "  opconform triage oc-1f0c9a27d4 --json\n"
                "  opconform triage 'aten._weight_norm(f32[2], f32[2])'\n",
    .options = (const GOptionEntry *const[]){oc_lane_options, oc_python_option, oc_load_option,
                                             oc_settings_options, oc_db_option, oc_run_option,
                                             oc_all_option, oc_json_option, NULL},
    .run = triage,
};
