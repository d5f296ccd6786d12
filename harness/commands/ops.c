/* opconform ops: how far a run got with each operator. */
#include "harness/commands/commands.h"

#include "reports/formats/filter.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"
#include "reports/store/snapshot.h"

static oc_filter filter;

static const GOptionEntry filter_options[] = {
    {"ops", 0, 0, G_OPTION_ARG_FILENAME, &filter.ops, "Only operators that match", "GLOB,..."},
    {NULL}};

static oc_exit list_ops(char **operands G_GNUC_UNUSED, GError **error)
{
    g_autoptr(oc_snapshot) snapshot =
        oc_snapshot_load(oc_options.db, oc_options.run, oc_options.all, error);
    if (!snapshot || !oc_filter_op_counts(&filter, snapshot->op_counts, error))
        return OC_EXIT_BY_ERROR;
    if (oc_snapshot_caveat(snapshot))
        oc_cli_message("%s", oc_snapshot_caveat(snapshot));

    g_autoptr(GPtrArray) rows =
        oc_op_rows(snapshot->op_counts, snapshot->skips, snapshot->findings);
    if (oc_options.json)
        for (guint i = 0; i < rows->len; i++)
            oc_json_print_line(stdout, oc_json_op_row(rows->pdata[i]));
    else
        oc_terminal_print_op_rows(stdout, rows);
    return OC_EXIT_OK;
}

const oc_command oc_ops_command = {
    .name = "ops",
    .operands = "",
    .summary = "List a run's cases, skips and findings by operator",
    .examples = "  opconform ops --ops 'aten.linalg_*'\n"
                "  opconform ops --json | jq -r 'select(.core and .valid == 0) | .op'\n",
    .options = (const GOptionEntry *const[]){filter_options, oc_run_option, oc_all_option,
                                             oc_json_option, oc_db_option, NULL},
    .run = list_ops,
};
