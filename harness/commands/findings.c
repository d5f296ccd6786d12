/* opconform findings: lists what a run found. */
#include "harness/commands.h"

#include "reports/filter.h"
#include "reports/json.h"
#include "reports/snapshot.h"
#include "reports/terminal.h"

#include <inttypes.h>

static oc_filter filter;

static const GOptionEntry filter_options[] = {
    {"ops", 0, 0, G_OPTION_ARG_FILENAME, &filter.ops, "Only operators that match", "GLOB,..."},
    {"kind", 0, 0, G_OPTION_ARG_FILENAME, &filter.kinds, "Only findings of these kinds", "A,B"},
    {"lanes", 0, 0, G_OPTION_ARG_FILENAME, &filter.lanes, "Only findings in these lanes", "A,B"},
    {NULL}};

static void print_for_people(const oc_snapshot *snapshot, guint before_filtering)
{
    guint shown = snapshot->findings->len;
    oc_terminal_print_findings(stdout, snapshot->findings);
    fflush(stdout);
    g_autofree char *part = shown < before_filtering ? g_strdup_printf("%u of ", shown) : NULL;
    oc_cli_message("%s%u finding%s in run %" PRId64 "%s", part ? part : "", before_filtering,
                   before_filtering == 1 ? "" : "s", snapshot->run->id,
                   shown ? "; 'opconform show ID' tells more" : "");
}

static oc_exit list_findings(char **operands G_GNUC_UNUSED, GError **error)
{
    g_autoptr(oc_snapshot) snapshot =
        oc_snapshot_load(oc_options.db, oc_options.run, oc_options.all, error);
    if (!snapshot)
        return OC_EXIT_BY_ERROR;
    guint before_filtering = snapshot->findings->len;
    if (!oc_filter_findings(&filter, snapshot->findings, snapshot->op_counts, error))
        return OC_EXIT_BY_ERROR;
    if (oc_snapshot_caveat(snapshot))
        oc_cli_message("%s", oc_snapshot_caveat(snapshot));

    if (oc_options.json)
        for (guint i = 0; i < snapshot->findings->len; i++)
            oc_json_print_line(stdout, oc_json_finding(snapshot->findings->pdata[i]));
    else
        print_for_people(snapshot, before_filtering);
    return OC_EXIT_OK;
}

const oc_command oc_findings_command = {
    .name = "findings",
    .operands = "",
    .summary = "List the findings of a run, silent wrong answers first",
    .examples = "  opconform findings\n"
                "  opconform findings --ops 'aten.conv*,aten.add' --kind size,stride\n"
                "  opconform findings --run 3 --lanes fake --json\n",
    .options = (const GOptionEntry *const[]){filter_options, oc_run_option, oc_all_option,
                                             oc_json_option, oc_db_option, NULL},
    .run = list_findings,
};
