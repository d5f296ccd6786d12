#include "reports/formats/terminal_standings.h"

#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

void oc_terminal_print_standing(FILE *stream, const oc_standing *standing)
{
    g_autofree char *label = g_strdup_printf("%s: ", oc_standing_names[standing->kind]);
    oc_terminal_print_styled(
        stream, standing->kind <= OC_STANDING_CHANGED ? OC_STYLE_ALERT : OC_STYLE_STRONG, label);
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, standing->finding);
    oc_terminal_print_findings(stream, one);
    oc_terminal_print_field(stream, "note", standing->note);
    oc_terminal_print_field(stream, "reason", standing->reason);
    oc_terminal_print_field(stream, "link", standing->link);
    fputc('\n', stream);
}

void oc_terminal_print_changes(FILE *stream, const oc_standings *standings, guint most)
{
    guint printed[OC_STANDING_COUNT] = {0};
    for (guint i = 0; i < standings->list->len; i++) {
        const oc_standing *standing = standings->list->pdata[i];
        oc_standing_kind kind = standing->kind;
        bool is_news = kind <= OC_STANDING_FIXED || !standing->is_listed;
        if (!is_news || printed[kind] == most)
            continue;
        oc_terminal_print_standing(stream, standing);
        if (++printed[kind] == most && standings->counts[kind] > most)
            fprintf(stream, "and %u more: opconform findings --standing '%s'\n\n",
                    standings->counts[kind] - most, oc_standing_names[kind]);
    }
    const GPtrArray *drops = standings->coverage.drops;
    for (guint i = 0; i < MIN(drops->len, most); i++) {
        oc_terminal_print_styled(stream, OC_STYLE_ALERT, "compared less: ");
        oc_terminal_print_text(stream, drops->pdata[i]);
        fputs(i + 1 < MIN(drops->len, most) ? "\n" : "\n\n", stream);
    }
    if (drops->len > most)
        fprintf(stream, "and %u more; 'opconform ops' lists every skip\n\n", drops->len - most);
}

static char *describe_compared(const oc_standings *standings, const oc_run *run)
{
    const oc_coverage *coverage = &standings->coverage;
    if (!json_object_get(run->options, "baseline"))
        return NULL;
    if (coverage->before->len == 0)
        return g_strdup("not judged; write the baseline again from a run with --count or files");
    if (!oc_run_is_whole(run))
        return g_strdup("not judged, as this is only part of a run");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "less than in the baseline for %u of %u lanes of operators",
                    coverage->drops->len,
                    MAX(coverage->alike + coverage->unlike, coverage->drops->len));
    if (coverage->unlike > 0)
        g_string_append_printf(text, "\n%u had other cases, so only a total loss would show",
                               coverage->unlike);
    return g_string_free(text, false);
}

static char *describe_valid_share(oc_valid_share share, const oc_run *run)
{
    if (share.percent < 0)
        return NULL;
    if (share.is_comparable)
        return g_strdup_printf("%d%% of cases, %s %d%% in the baseline", share.percent,
                               share.has_dropped ? "a sharp drop from" : "against",
                               share.baseline_percent);
    const char *why = share.baseline_percent < 0 ? "the baseline has no figure"
                                                 : "the baseline's figure is for other operators";
    return g_strdup_printf("%d%% of cases; not judged, as %s", share.percent,
                           oc_run_is_whole(run) ? why : "this is only part of a run");
}

void oc_terminal_print_standing_totals(FILE *stream, const oc_standings *standings,
                                       const oc_run *run)
{
    g_autoptr(GString) totals = g_string_new(NULL);
    for (oc_standing_kind kind = 0; kind < OC_STANDING_COUNT; kind++) {
        guint count = standings->counts[kind];
        if (count || kind == OC_STANDING_NEW || kind == OC_STANDING_FIXED)
            g_string_append_printf(totals, "%s%u %s%s", totals->len ? ", " : "", count,
                                   oc_standing_names[kind],
                                   kind == OC_STANDING_REGRESSION && count > 1 ? "s" : "");
    }
    g_autofree char *valid = describe_valid_share(standings->valid_share, run);
    oc_terminal_print_field(stream, "valid", valid);
    g_autofree char *compared = describe_compared(standings, run);
    oc_terminal_print_field(stream, "compared", compared);
    oc_terminal_print_field(stream, "baseline", totals->str);
}

json_t *oc_standings_json(const oc_standings *standings, const oc_finding *finding)
{
    json_t *object = oc_json_finding(finding);
    const oc_standing *standing = oc_standings_find(standings, finding->id);
    if (standings->has_baseline && standing)
        json_object_update_new(object, json_pack("{sb ss so so so}", "fails",
                                                 oc_standing_fails(standings, standing->kind),
                                                 "standing", oc_standing_names[standing->kind],
                                                 "note", oc_json_text(standing->note), "reason",
                                                 oc_json_text(standing->reason), "link",
                                                 oc_json_text(standing->link)));
    return object;
}
