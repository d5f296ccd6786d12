/* opconform merge: joins the shards of a run, and judges the whole against its baseline. */
#include "harness/commands/commands.h"

#include "harness/run/outcome.h"
#include "harness/run/shards.h"
#include "reports/baseline/baseline_file.h"
#include "reports/formats/json.h"
#include "reports/store/store_devices.h"

static struct {
    char *baseline;
    gboolean strict, partial;
} given;

static const GOptionEntry merge_options[] = {
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &given.baseline,
     "Judge by this file, not by the baseline that the shards had", "FILE.csv"},
    {"strict", 0, 0, G_OPTION_ARG_NONE, &given.strict, "Also fail when a listed finding is fixed",
     NULL},
    {"partial", 0, 0, G_OPTION_ARG_NONE, &given.partial,
     "Merge even if shards are missing or unfinished; the job still fails", NULL},
    {NULL}};

static bool amend_options(oc_run *run, GError **error)
{
    if (given.baseline) {
        g_autofree char *path = g_canonicalize_filename(given.baseline, NULL);
        json_object_set_new(run->options, "baseline", oc_json_text(path));
    }
    if (given.strict && !json_object_get(run->options, "baseline"))
        return oc_fail(error, OC_ERROR_INPUT, "--strict needs shards that ran with --baseline");
    if (given.strict)
        json_object_set_new(run->options, "strict", json_true());
    oc_options.all |= json_is_true(json_object_get(run->options, "all"));
    return true;
}

static bool check_gaps(const oc_shards *shards, GError **error)
{
    g_autofree char *gaps = oc_shards_name_gaps(shards);
    if (gaps && !given.partial)
        return oc_fail(error, OC_ERROR_INPUT,
                       "%s\n'opconform run --resume' finishes a shard; --partial merges the rest",
                       gaps);
    if (gaps)
        oc_cli_message("%s", gaps);
    return true;
}

static oc_exit merge(char **paths, GError **error)
{
    g_autoptr(GPtrArray) baseline = NULL;
    if (given.baseline && !(baseline = oc_baseline_read(given.baseline, error)))
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_shards) shards = oc_shards_read(paths, error);
    if (!shards || !check_gaps(shards, error) || !amend_options(shards->merged, error))
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_store) store = oc_store_open(oc_options.db, OC_STORE_CREATE, error);
    if (!store || !oc_shards_write(shards, baseline, store, error))
        return OC_EXIT_BY_ERROR;
    int64_t run = shards->merged->id;
    oc_exit code = oc_outcome_report(run, error);
    return *error || oc_store_check_devices(store, run, error) ? code : OC_EXIT_BY_ERROR;
}

const oc_command oc_merge_command = {
    .name = "merge",
    .operands = "DB...",
    .summary = "Join the shards of a run into --db, and judge the whole against its baseline",
    .examples = "  opconform merge shard-*.db --db nightly.db\n"
                "  opconform merge shard-*.db --db nightly.db --strict --partial\n",
    .options = (const GOptionEntry *const[]){merge_options, oc_impact_option, oc_db_option,
                                             oc_all_option, oc_json_option, NULL},
    .run = merge,
};
