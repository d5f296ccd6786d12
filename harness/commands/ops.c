/* opconform ops: how far a run got with each operator. */
#include "harness/commands/commands.h"

#include "reports/formats/filter.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"
#include "reports/store/snapshot.h"
#include "reports/store/store_gate.h"

static oc_filter filter;

static const GOptionEntry filter_options[] = {
    {"ops", 0, 0, G_OPTION_ARG_FILENAME, &filter.ops, "Only operators that match", "GLOB,..."},
    {NULL}};

static bool print_json(const GPtrArray *rows, int64_t run, GError **error)
{
    g_autoptr(oc_store) store = oc_store_open(oc_options.db, OC_STORE_EXISTING, error);
    g_autoptr(GArray) counts = store ? oc_store_lane_counts(store, run, error) : NULL;
    for (guint i = 0; counts && i < rows->len; i++) {
        const oc_op_row *row = rows->pdata[i];
        const char *op = g_intern_string(row->counts->op);
        json_t *object = oc_json_op_row(row), *lanes = json_array();
        for (guint k = 0; k < counts->len; k++) {
            const oc_lane_counts *own = &g_array_index(counts, oc_lane_counts, k);
            if (own->op == op)
                json_array_append_new(lanes, json_pack("{ss ss sI sI}", "lane", own->lane, "device",
                                                       own->device, "tried", (json_int_t)own->tried,
                                                       "compared", (json_int_t)own->compared));
        }
        json_object_set_new(object, "lanes", lanes);
        oc_json_print_line(stdout, object);
    }
    return counts != NULL;
}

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
        return print_json(rows, snapshot->run->id, error) ? OC_EXIT_OK : OC_EXIT_BY_ERROR;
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
