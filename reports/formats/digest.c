#include "reports/formats/digest.h"

#include "reports/formats/filter.h"
#include "reports/formats/previous_run.h"
#include "reports/formats/title.h"

#include <inttypes.h>

enum { MOST_RUNS = 60, MOST_DROPS = 10 };

const oc_entry *oc_digest_entry(const oc_digest *digest, guint index)
{
    return &g_array_index(digest->entries, oc_entry, index);
}

bool oc_entry_is_present(const oc_entry *entry)
{
    return entry->standing != OC_STANDING_FIXED && entry->standing != OC_STANDING_UNCHECKED;
}

bool oc_entry_is_new(const oc_entry *entry)
{
    return entry->standing <= OC_STANDING_CHANGED;
}

const char *oc_digest_label(const oc_digest *digest, const oc_entry *entry)
{
    /* Nobody expected what an earlier run merely had too. */
    if (!digest->has_reference || (digest->previous && entry->standing == OC_STANDING_EXPECTED))
        return NULL;
    return oc_standing_names[entry->standing];
}

static void add_standings(oc_digest *digest)
{
    const oc_standings *standings = digest->snapshot->standings;
    for (guint i = 0; i < standings->list->len; i++) {
        const oc_standing *standing = standings->list->pdata[i];
        oc_entry entry = {.finding = standing->finding,
                          .standing = standing->kind,
                          .fails = oc_standing_fails(standings, standing->kind),
                          .note = standing->note,
                          .reason = standing->reason,
                          .link = standing->link};
        g_array_append_val(digest->entries, entry);
    }
}

/* The latest run before this one that finished, or 0. */
static int64_t find_previous_run(const GPtrArray *history)
{
    for (int i = (int)history->len - 2; i >= 0; i--) {
        const oc_run_totals *totals = history->pdata[i];
        if (g_str_equal(totals->state, "finished"))
            return totals->id;
    }
    return 0;
}

static int by_standing(const void *left, const void *right)
{
    return (int)((const oc_entry *)left)->standing - (int)((const oc_entry *)right)->standing;
}

static bool add_entries(oc_digest *digest, oc_store *store, const char *path, bool all,
                        GError **error)
{
    const oc_snapshot *snapshot = digest->snapshot;
    int64_t previous = find_previous_run(digest->history);
    digest->has_reference = snapshot->standings->has_baseline || previous;
    if (snapshot->standings->has_baseline || !previous) {
        add_standings(digest);
        return true;
    }
    g_autoptr(GHashTable) seen = oc_store_variants(store, snapshot->run->id, true, error);
    if (!seen || !(digest->previous = oc_snapshot_load(path, previous, all, error)))
        return false;
    oc_previous_run_compare(digest->previous, snapshot, seen, digest->entries);
    g_array_sort(digest->entries, by_standing); /* stable, so each standing keeps its order */
    return true;
}

static void add_count(GString *line, guint count, const char *one, const char *many)
{
    if (count > 0)
        g_string_append_printf(line, "%s%u %s", line->len ? ", " : "", count,
                               count == 1 ? one : many);
}

static char *write_headline(const oc_digest *digest)
{
    const guint *counts = digest->counts;
    GString *line = g_string_new(NULL);
    if (!digest->has_reference) {
        g_autofree char *causes = oc_causes_print(digest->findings);
        bool is_triaged = false;
        for (guint i = 0; i < digest->findings->len; i++)
            is_triaged |=
                oc_triage_is_done(&((const oc_finding *)digest->findings->pdata[i])->triage);
        if (is_triaged)
            g_string_assign(line, causes);
        else
            add_count(line, digest->entries->len, "finding", "findings");
        return g_string_free(line->len ? line : g_string_assign(line, "No findings"), false);
    }
    add_count(line, counts[OC_STANDING_REGRESSION], "regression", "regressions");
    add_count(line, counts[OC_STANDING_NEW], "new finding", "new findings");
    add_count(line, counts[OC_STANDING_CHANGED], "changed finding", "changed findings");
    if (line->len == 0)
        g_string_assign(line, counts[OC_STANDING_NEWLY_FOUND] ? "No regressions" : "Nothing new");
    add_count(line, counts[OC_STANDING_NEWLY_FOUND], "newly found", "newly found");
    add_count(line, counts[OC_STANDING_FIXED], "fixed", "fixed");
    if (digest->snapshot->standings->valid_share.has_dropped)
        g_string_append(line, ", but far fewer valid cases");
    else if (digest->snapshot->standings->coverage.drops->len > 0)
        g_string_append(line, ", but less was compared");
    return g_string_free(line, false);
}

static char *write_comparison(const oc_digest *digest)
{
    if (!digest->has_reference)
        return g_strdup("There is no baseline and no finished earlier run to compare with.");
    const oc_run *run = digest->snapshot->run;
    const char *path = json_string_value(json_object_get(run->options, "baseline"));
    g_autofree char *file = path ? g_path_get_basename(path) : NULL;
    const char *python = json_string_value(json_object_get(run->options, "baseline_python"));
    GString *line = g_string_new("Compared with ");
    if (digest->previous) {
        const oc_run *previous = digest->previous->run;
        g_string_append_printf(line, "run %" PRId64 ", on PyTorch %s.", previous->id,
                               previous->torch_version ? previous->torch_version : "unknown");
        if (!oc_run_repeats(previous, run))
            g_string_append(line,
                            " Its cases may differ, so a new finding need not be a"
                            " regression, and none is called fixed; --baseline checks fixes.");
    } else if (file && python) {
        g_string_append_printf(line, "the baseline %s and the build of %s.", file, python);
    } else {
        g_string_append_printf(line, file ? "the baseline %s." : "the build of %s.",
                               file ? file : python);
    }
    if (digest->counts[OC_STANDING_UNCHECKED] > 0)
        g_string_append_printf(line, " Not seen, but not shown to be fixed: %u.",
                               digest->counts[OC_STANDING_UNCHECKED]);
    return g_string_free(line, false);
}

static void add_alert(oc_digest *digest, bool fails, char *text)
{
    oc_alert *alert = g_new(oc_alert, 1);
    *alert = (oc_alert){.text = text, .fails = fails};
    text[0] = g_ascii_toupper(text[0]);
    g_ptr_array_add(digest->alerts, alert);
}

static void free_alert(void *item)
{
    oc_alert *alert = item;
    g_free(alert->text);
    g_free(alert);
}

static void add_alerts(oc_digest *digest)
{
    const oc_snapshot *snapshot = digest->snapshot;
    const oc_valid_share *share = &snapshot->standings->valid_share;
    const char *caveat = oc_snapshot_caveat(snapshot);
    if (caveat)
        add_alert(digest, true, g_strconcat(caveat, ".", NULL));
    if (json_object_get(snapshot->run->options, "shard"))
        add_alert(digest, false, g_strdup("This is one shard; 'opconform merge' joins a run."));
    guint untriaged = 0;
    for (guint i = 0; i < snapshot->findings->len; i++)
        untriaged += ((const oc_finding *)snapshot->findings->pdata[i])->triage.impact ==
                     OC_IMPACT_UNTRIAGED;
    if (untriaged > 0 && !oc_impacts_have(digest->impacts, OC_IMPACT_UNTRIAGED))
        add_alert(digest, false,
                  g_strdup_printf("Left out: %u untriaged, which may have any impact.", untriaged));
    if (!oc_snapshot_has_compared(snapshot))
        add_alert(digest, true, g_strdup("The run compared nothing."));
    if (share->has_dropped)
        add_alert(digest, true,
                  g_strdup_printf("Valid cases fell from %d%% to %d%%, so this run proves less.",
                                  share->baseline_percent, share->percent));
    const GPtrArray *drops = snapshot->standings->coverage.drops;
    for (guint i = 0; i < MIN(drops->len, MOST_DROPS); i++)
        add_alert(digest, true, g_strconcat("Compared less: ", drops->pdata[i], ".", NULL));
    if (drops->len > MOST_DROPS)
        add_alert(digest, true,
                  g_strdup_printf("Less was compared in %u more lanes of operators.",
                                  drops->len - MOST_DROPS));
}

static void narrow(oc_digest *digest, oc_impacts impacts)
{
    digest->impacts = impacts;
    g_ptr_array_extend(digest->findings, digest->snapshot->findings, NULL, NULL);
    oc_filter_impacts(impacts, digest->findings);
    for (guint i = digest->entries->len; i-- > 0;) {
        const oc_entry *entry = oc_digest_entry(digest, i);
        if (oc_entry_is_present(entry) && !oc_impacts_have(impacts, entry->finding->triage.impact))
            g_array_remove_index(digest->entries, i);
    }
}

oc_digest *oc_digest_load(const char *path, int64_t run, bool all, oc_impacts impacts,
                          GError **error)
{
    g_autoptr(oc_digest) digest = g_new0(oc_digest, 1);
    digest->entries = g_array_new(false, false, sizeof(oc_entry));
    digest->findings = g_ptr_array_new();
    digest->alerts = g_ptr_array_new_with_free_func(free_alert);
    digest->snapshot = oc_snapshot_load(path, run, all, error);
    if (!digest->snapshot)
        return NULL;
    g_autoptr(oc_store) store = oc_store_open(path, OC_STORE_EXISTING, error);
    if (!store)
        return NULL;
    digest->history = oc_store_history(store, digest->snapshot->run->id, MOST_RUNS, all, error);
    if (!digest->history || !add_entries(digest, store, path, all, error))
        return NULL;
    narrow(digest, impacts);
    for (guint i = 0; i < digest->entries->len; i++)
        digest->counts[oc_digest_entry(digest, i)->standing]++;
    digest->headline = write_headline(digest);
    digest->comparison = write_comparison(digest);
    add_alerts(digest);
    return g_steal_pointer(&digest);
}

void oc_digest_free(oc_digest *digest)
{
    if (!digest)
        return;
    oc_snapshot_free(digest->snapshot);
    oc_snapshot_free(digest->previous);
    g_array_unref(digest->entries);
    g_ptr_array_unref(digest->findings);
    g_ptr_array_unref(digest->alerts);
    g_clear_pointer(&digest->history, g_ptr_array_unref);
    g_free(digest->headline);
    g_free(digest->comparison);
    g_free(digest);
}
