/* opconform findings: lists what a run found. */
#include "harness/commands/commands.h"

#include "oracles/findings/grouping.h"
#include "reports/formats/filter.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"
#include "reports/formats/terminal_standings.h"
#include "reports/store/left_out.h"
#include "reports/store/snapshot.h"

#include <inttypes.h>

static oc_filter filter;
static char *wanted_standings;
static gboolean lists_each;

static const GOptionEntry filter_options[] = {
    {"ops", 0, 0, G_OPTION_ARG_FILENAME, &filter.ops, "Only operators that match", "GLOB,..."},
    {"kind", 0, 0, G_OPTION_ARG_FILENAME, &filter.kinds, "Only findings of these kinds", "A,B"},
    {"lanes", 0, 0, G_OPTION_ARG_FILENAME, &filter.lanes, "Only findings in these lanes", "A,B"},
    {"standing", 0, 0, G_OPTION_ARG_FILENAME, &wanted_standings,
     "Only findings that stand so against the baseline, such as new or fixed", "A,B"},
    {"each", 0, 0, G_OPTION_ARG_NONE, &lists_each,
     "List each finding, latent ones too, and not each cause", NULL},
    {NULL}};

static bool parse_standings(unsigned *wanted, GError **error)
{
    g_auto(GStrv) names = g_strsplit(*wanted_standings ? wanted_standings : " ", ",", -1);
    for (char **name = names; *name; name++) {
        int kind = oc_name_index(oc_standing_names, OC_STANDING_COUNT,
                                 g_strdelimit(g_strstrip(*name), "-_", ' '));
        if (kind < 0)
            return oc_fail(error, OC_ERROR_INPUT,
                           "unknown standing '%s'; expected regression, new, newly-found, fixed, "
                           "flaky, expected or unchecked",
                           *name);
        *wanted |= 1U << kind;
    }
    return true;
}

/* These include the baseline's findings that the run lacks. */
static bool choose_by_standing(oc_snapshot *snapshot, GError **error)
{
    unsigned wanted = 0;
    if (!parse_standings(&wanted, error))
        return false;
    if (!snapshot->standings->has_baseline)
        return oc_fail(error, OC_ERROR_INPUT, "run %" PRId64 " had no baseline", snapshot->run->id);
    g_ptr_array_set_size(snapshot->findings, 0);
    for (guint i = 0; i < snapshot->standings->list->len; i++) {
        const oc_standing *standing = snapshot->standings->list->pdata[i];
        if (wanted & 1U << standing->kind)
            g_ptr_array_add(snapshot->findings, oc_finding_copy(standing->finding));
    }
    return true;
}

/* Latent causes come last. They are left out, unless they were asked for or are all there is. */
static guint count_causes_to_print(const GPtrArray *findings)
{
    guint counts[OC_IMPACT_COUNT] = {0}, others = 0;
    oc_findings_count_causes(findings, counts);
    for (oc_impact impact = 0; impact < OC_IMPACT_LATENT; impact++)
        others += counts[impact];
    bool is_asked_for = oc_options.all || oc_options.impacts != OC_EVERY_IMPACT;
    return others > 0 && !is_asked_for ? others : G_MAXUINT;
}

/* Returns how many. */
static guint print_findings(const oc_snapshot *snapshot)
{
    const GPtrArray *findings = snapshot->findings;
    if (!lists_each && !wanted_standings && !snapshot->standings->has_baseline)
        return oc_terminal_print_causes(stdout, findings, count_causes_to_print(findings));
    if (!snapshot->standings->has_baseline)
        oc_terminal_print_findings(stdout, findings);
    for (guint i = 0; snapshot->standings->has_baseline && i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        oc_terminal_print_standing(stdout, oc_standings_find(snapshot->standings, finding->id));
    }
    return findings->len;
}

static void note_untriaged(const GPtrArray *findings)
{
    guint count = 0;
    for (guint i = 0; i < findings->len; i++)
        count += !oc_triage_is_done(&((const oc_finding *)findings->pdata[i])->triage);
    if (count > 0 && !oc_impacts_have(oc_options.impacts, OC_IMPACT_UNTRIAGED))
        oc_cli_message("left out: %u untriaged, of any impact; 'opconform triage' tries them",
                       count);
}

static void print_for_people(const oc_snapshot *snapshot, guint before_filtering)
{
    guint shown = snapshot->findings->len;
    guint latent = shown - print_findings(snapshot);
    fflush(stdout);
    if (latent > 0)
        oc_cli_message("left out: %u latent; --impact latent shows %s", latent,
                       latent == 1 ? "it" : "them");
    g_autofree char *part = shown < before_filtering ? g_strdup_printf("%u of ", shown) : NULL;
    oc_cli_message("%s%u finding%s in run %" PRId64 "%s", part ? part : "", before_filtering,
                   before_filtering == 1 ? "" : "s", snapshot->run->id,
                   shown ? "; 'opconform show ID' tells more" : "");
}

static oc_exit list_findings(char **operands G_GNUC_UNUSED, GError **error)
{
    g_autoptr(oc_snapshot) snapshot =
        oc_snapshot_load(oc_options.db, oc_options.run, oc_options.all, error);
    if (!snapshot || (wanted_standings && !choose_by_standing(snapshot, error)))
        return OC_EXIT_BY_ERROR;
    filter.lanes_of_run = json_string_value(json_object_get(snapshot->run->options, "lanes"));
    guint before_filtering = snapshot->findings->len;
    if (!oc_filter_findings(&filter, snapshot->findings, snapshot->op_counts, error))
        return OC_EXIT_BY_ERROR;
    note_untriaged(snapshot->findings);
    oc_filter_impacts(oc_options.impacts, snapshot->findings);
    g_autoptr(GPtrArray) left_out =
        oc_left_out_load(oc_options.db, snapshot->run->id, oc_options.all, error);
    if (!left_out || !oc_filter_findings(&filter, left_out, snapshot->op_counts, error))
        return OC_EXIT_BY_ERROR;
    if (oc_snapshot_caveat(snapshot))
        oc_cli_message("%s", oc_snapshot_caveat(snapshot));

    if (oc_options.json)
        for (guint i = 0; i < snapshot->findings->len; i++)
            oc_json_print_line(
                stdout, oc_standings_json(snapshot->standings, snapshot->findings->pdata[i]));
    else
        print_for_people(snapshot, before_filtering);
    g_autofree char *note = oc_left_out_print(left_out);
    if (note)
        oc_cli_message("left out: %s", note);
    return OC_EXIT_OK;
}

const oc_command oc_findings_command = {
    .name = "findings",
    .operands = "",
    .summary = "List the causes of a run's findings, the worst for users first",
    .examples = "  opconform findings\n"
                "  opconform findings --ops 'aten.conv*,aten.add' --kind size,stride\n"
                "  opconform findings --impact wrong_result,crash --each\n"
                "  opconform findings --standing new,fixed\n"
                "  opconform findings --run 3 --lanes fake --json\n",
    .options = (const GOptionEntry *const[]){filter_options, oc_impact_option, oc_run_option,
                                             oc_all_option, oc_json_option, oc_db_option, NULL},
    .run = list_findings,
};
