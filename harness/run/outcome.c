#include "harness/run/outcome.h"

#include "harness/run/identity.h"
#include "reports/conformance/print.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"
#include "reports/formats/terminal_standings.h"
#include "reports/store/left_out.h"
#include "reports/store/snapshot.h"

enum { MOST_LISTED = 20 };

static void print_findings(const GPtrArray *findings)
{
    guint printed = oc_terminal_print_causes(stdout, findings, MOST_LISTED);
    if (findings->len > printed)
        printf("\nand %u more findings, which 'opconform findings' lists\n",
               findings->len - printed);
    if (printed > 0)
        putchar('\n');
}

static void print_result(const oc_snapshot *result, const GPtrArray *left_out)
{
    FILE *prose = oc_options.json ? stderr : stdout;
    const oc_standings *standings = result->standings;
    for (guint i = 0; oc_options.json && i < result->findings->len; i++)
        oc_json_print_line(stdout, oc_standings_json(standings, result->findings->pdata[i]));
    if (standings->has_baseline)
        oc_terminal_print_changes(prose, standings, MOST_LISTED);
    else if (!oc_options.json)
        print_findings(result->findings);
    oc_terminal_print_summary(prose, result->run, result->findings, left_out, result->op_counts,
                              result->skips);
    oc_conformance_print_summary(prose, result);
    if (standings->has_baseline)
        oc_terminal_print_standing_totals(prose, standings, result->run);
}

oc_exit oc_outcome_report(int64_t run, GError **error)
{
    g_autoptr(oc_snapshot) result = oc_snapshot_load(oc_options.db, run, oc_options.all, error);
    g_autoptr(GPtrArray) left_out =
        result ? oc_left_out_load(oc_options.db, result->run->id, oc_options.all, error) : NULL;
    if (!left_out)
        return OC_EXIT_BY_ERROR;
    print_result(result, left_out);
    /* A small run may leave a shard only invalid cases; the merged run is judged instead. */
    bool is_whole_shard = oc_run_shard(result->run).count > 1 && oc_run_is_finished(result->run);
    if (!oc_snapshot_has_compared(result) && !is_whole_shard) {
        oc_fail(error, OC_ERROR_ENVIRONMENT, "the run compared nothing; 'opconform ops' says why");
        return OC_EXIT_BY_ERROR;
    }
    /* A finding whose impact is not known may have any. */
    if (oc_standings_fail(result->standings, oc_options.impacts | 1U << OC_IMPACT_UNTRIAGED))
        return OC_EXIT_FINDINGS;
    if (oc_run_is_finished(result->run))
        return OC_EXIT_OK;
    oc_fail(error, OC_ERROR_ENVIRONMENT, "the run is incomplete, so it cannot pass");
    return OC_EXIT_BY_ERROR;
}
