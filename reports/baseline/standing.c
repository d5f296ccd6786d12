#include "reports/baseline/standing.h"

#include "reports/baseline/failures.h"

const char *const oc_standing_names[OC_STANDING_COUNT] = {
    "regression", "new", "changed", "newly found", "fixed", "flaky", "expected", "unchecked"};

static void free_standing(void *item)
{
    oc_standing *standing = item;
    g_ptr_array_unref(standing->unlisted);
    g_free(standing->note);
    g_free(standing);
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

static oc_standing *add_standing(oc_standings *standings, oc_finding *finding,
                                 const oc_baseline_row *row)
{
    oc_standing *standing = g_new(oc_standing, 1);
    *standing = (oc_standing){.finding = finding, .is_listed = row, .unlisted = g_ptr_array_new()};
    standing->kind = row && oc_baseline_is_flaky(row) ? OC_STANDING_FLAKY : OC_STANDING_EXPECTED;
    if (row) {
        standing->reason = unless_empty(oc_baseline_cell(row, "reason"));
        standing->link = unless_empty(oc_baseline_cell(row, "link"));
    }
    g_ptr_array_add(standings->list, standing);
    g_hash_table_insert(standings->by_id, finding->id, standing);
    return standing;
}

static bool lists_variant(const oc_baseline_row *row, const char *variant)
{
    return row && (oc_baseline_is_flaky(row) || json_object_size(row->samples) == 0 ||
                   json_object_get(row->samples, variant));
}

static void place_sample(oc_standings *standings, GHashTable *rows, oc_finding *sample)
{
    const oc_baseline_row *row = g_hash_table_lookup(rows, sample->id);
    const oc_baseline_row *pattern = oc_baseline_find_pattern(standings->baseline, sample);
    oc_standing *standing = g_hash_table_lookup(standings->by_id, sample->id);
    if (!standing)
        standing = add_standing(standings, sample,
                                row && (row->mark != OC_MARK_NONE || !pattern) ? row : pattern);
    if (pattern || lists_variant(row, sample->variant))
        return;
    /* A busy machine, or an earlier case that damaged the heap, can do that to any operator. */
    bool is_accident =
        standings->has_baseline && sample->status == OC_FLAKY && oc_finding_is_death(sample);
    if (!is_accident) {
        g_ptr_array_add(standing->unlisted, sample);
    } else if (!row && !standing->note) {
        standing->kind = OC_STANDING_FLAKY;
        standing->note = g_strdup("not listed, but it did not repeat at once in a fresh process");
    }
}

static oc_standing_kind date_sample(const oc_replay_record *on_old_build)
{
    if (!on_old_build)
        return OC_STANDING_NEW;
    return on_old_build->outcome == OC_REPLAY_SHOWS ? OC_STANDING_NEWLY_FOUND
                                                    : OC_STANDING_REGRESSION;
}

/* The gravest variant speaks for the finding. */
static void judge_unlisted(const oc_standings *standings, oc_standing *standing)
{
    g_autoptr(GString) note = g_string_new(NULL);
    const char *obstacle = NULL;
    for (guint i = 0; i < standing->unlisted->len; i++) {
        oc_finding *sample = standing->unlisted->pdata[i];
        const oc_replay_record *replay =
            oc_replays_find(standings->replays, sample->id, sample->variant);
        if (date_sample(replay) < standing->kind) {
            standing->kind = date_sample(replay);
            standing->finding = sample;
            obstacle = replay ? replay->note : NULL;
        }
        if (standing->is_listed)
            g_string_append_printf(note, "%s %s", i ? "," : "listed, but not for", sample->variant);
    }
    if (obstacle)
        g_string_append_printf(note, "%sthe old build cannot run it: %s", note->len ? "; " : "",
                               obstacle);
    if (standing->unlisted->len > 0) {
        g_free(standing->note);
        standing->note = g_strdup(unless_empty(note->str));
    }
    if (standing->kind == OC_STANDING_NEW &&
        oc_baseline_is_older_than(standings->baseline, oc_finding_lane(standing->finding))) {
        standing->kind = OC_STANDING_NEWLY_FOUND;
        g_free(standing->note);
        standing->note = g_strdup("the baseline is older than this lane; write it again");
    }
}

/* The first case speaks, which is the shortest. */
static void judge_failures(oc_standings *standings, GHashTable *rows, bool are_swept)
{
    const GPtrArray *failures =
        are_swept ? standings->swept_failures : standings->replayed_failures;
    for (guint i = 0; i < failures->len; i++) {
        oc_finding *failure = failures->pdata[i];
        const oc_baseline_row *row = g_hash_table_lookup(rows, failure->id);
        oc_standing *standing = g_hash_table_lookup(standings->by_id, failure->id);
        if (!row || !standing || standing->kind <= OC_STANDING_CHANGED)
            continue;
        oc_failure_standing match = oc_failure_match(row, failure);
        bool has_spread = match == OC_FAILURE_UNLISTED && are_swept &&
                          oc_coverage_is_alike(&standings->coverage, failure);
        if ((!has_spread && match != OC_FAILURE_CHANGED) ||
            oc_baseline_find_pattern(standings->baseline, failure))
            continue;
        standing->kind = OC_STANDING_CHANGED;
        standing->finding = failure;
        g_free(standing->note);
        standing->note =
            g_strdup(has_spread ? "listed, but the baseline's run did not show it for this case"
                                : "listed, but this case failed in another form");
    }
}

/* Why the absence of a listed finding proves nothing, or NULL. */
static const char *doubt_fix(const oc_standings *standings, const oc_run *run,
                             const oc_baseline_row *row)
{
    const oc_replay_record *replay =
        oc_replays_find(standings->replays, row->finding->id, OC_WHOLE_ROW);
    const oc_baseline_row *pattern = oc_baseline_find_pattern(standings->baseline, row->finding);
    if (oc_baseline_is_flaky(row) || (pattern && pattern->mark == OC_MARK_FLAKY))
        return "flaky, and not seen this time";
    if (!replay)
        return "its cases were not replayed";
    if (replay->outcome == OC_REPLAY_CANNOT_RUN)
        return replay->note ? replay->note : "its cases could not run";
    if (replay->outcome == OC_REPLAY_SHOWS)
        return "it still shows, but out of contract";
    return oc_run_is_whole(run) ? NULL : "its cases pass, but this is only part of a run";
}

static void place_absent_row(oc_standings *standings, const oc_run *run, const oc_baseline_row *row)
{
    if (!*row->finding->id || oc_standings_find(standings, row->finding->id))
        return;
    oc_standing *standing = add_standing(standings, row->finding, row);
    standing->note = g_strdup(doubt_fix(standings, run, row));
    standing->kind = standing->note ? OC_STANDING_UNCHECKED : OC_STANDING_FIXED;
}

static int gravest_first(const void *left, const void *right)
{
    const oc_standing *a = *(oc_standing *const *)left, *b = *(oc_standing *const *)right;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    return oc_finding_compare(a->finding, b->finding);
}

static void judge(oc_standings *standings, const oc_run *run)
{
    g_autoptr(GHashTable) rows = oc_baseline_index(standings->baseline);
    for (guint i = 0; i < standings->samples->len; i++)
        place_sample(standings, rows, standings->samples->pdata[i]);
    for (guint i = 0; i < standings->list->len; i++)
        judge_unlisted(standings, standings->list->pdata[i]);
    judge_failures(standings, rows, false);
    judge_failures(standings, rows, true);
    for (guint i = 0; i < standings->baseline->len; i++)
        place_absent_row(standings, run, standings->baseline->pdata[i]);
    g_ptr_array_sort(standings->list, gravest_first);
    for (guint i = 0; i < standings->list->len; i++)
        standings->counts[((const oc_standing *)standings->list->pdata[i])->kind]++;
}

oc_standings *oc_standings_load(oc_store *store, const oc_run *run, const GPtrArray *op_counts,
                                GPtrArray *baseline, bool all, GError **error)
{
    g_autoptr(oc_standings) standings = g_new0(oc_standings, 1);
    standings->has_baseline = baseline || json_object_get(run->options, "baseline") ||
                              json_object_get(run->options, "baseline_python");
    standings->is_strict = json_is_true(json_object_get(run->options, "strict"));
    standings->list = g_ptr_array_new_with_free_func(free_standing);
    standings->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    standings->baseline = baseline ? baseline : oc_store_baseline(store, run->id, error);
    if (!standings->baseline || !(standings->replays = oc_store_replays(store, run->id, error)) ||
        !(standings->samples = oc_store_every_sample(store, run->id, all, error)) ||
        !(standings->swept_failures = oc_store_failures(store, run->id, true, error)) ||
        !(standings->replayed_failures = oc_store_failures(store, run->id, false, error)) ||
        !oc_coverage_load(&standings->coverage, store, run, standings->baseline, error))
        return NULL;
    judge(standings, run);
    standings->valid_share = oc_valid_share_judge(run, op_counts, standings->baseline);
    return g_steal_pointer(&standings);
}

void oc_standings_free(oc_standings *standings)
{
    if (!standings)
        return;
    g_hash_table_unref(standings->by_id);
    g_ptr_array_unref(standings->list);
    g_clear_pointer(&standings->baseline, g_ptr_array_unref);
    g_clear_pointer(&standings->replays, g_hash_table_unref);
    g_clear_pointer(&standings->samples, g_ptr_array_unref);
    g_clear_pointer(&standings->swept_failures, g_ptr_array_unref);
    g_clear_pointer(&standings->replayed_failures, g_ptr_array_unref);
    oc_coverage_clear(&standings->coverage);
    g_free(standings);
}

const oc_standing *oc_standings_find(const oc_standings *standings, const char *id)
{
    return g_hash_table_lookup(standings->by_id, id);
}

bool oc_standing_fails(const oc_standings *standings, oc_standing_kind kind)
{
    return kind <= OC_STANDING_CHANGED || (kind == OC_STANDING_FIXED && standings->is_strict);
}

bool oc_standings_fail(const oc_standings *standings, oc_impacts impacts)
{
    for (guint i = 0; i < standings->list->len; i++) {
        const oc_standing *standing = standings->list->pdata[i];
        if (oc_standing_fails(standings, standing->kind) &&
            oc_impacts_have(impacts, standing->finding->triage.impact))
            return true;
    }
    return standings->valid_share.has_dropped || standings->coverage.drops->len > 0;
}
