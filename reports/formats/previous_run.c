#include "reports/formats/previous_run.h"

#include "reports/formats/op_rows.h"

static bool options_agree(const oc_run *earlier, const oc_run *later)
{
    json_auto_t *a = json_copy(earlier->options), *b = json_copy(later->options);
    /* The rest decides the cases, and includes a digest of the files that the run read. */
    static const char *const incidental[] = {"jobs",   "all",  "token", "merged",
                                             "shards", "seal", "code",  "python_variable"};
    for (size_t i = 0; i < G_N_ELEMENTS(incidental); i++) {
        json_object_del(a, incidental[i]);
        json_object_del(b, incidental[i]);
    }
    return json_equal(a, b);
}

bool oc_run_repeats(const oc_run *earlier, const oc_run *later)
{
    bool is_timed = json_number_value(json_object_get(later->options, "time_s")) > 0;
    return oc_run_is_whole(earlier) && oc_run_is_whole(later) && !is_timed &&
           earlier->seed == later->seed && options_agree(earlier, later) &&
           json_equal(earlier->settings, later->settings);
}

/* Maps each operator to its oc_op_row among `rows`. */
static GHashTable *index_rows(const GPtrArray *rows)
{
    GHashTable *by_op = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < rows->len; i++)
        g_hash_table_insert(by_op, (char *)((oc_op_row *)rows->pdata[i])->counts->op,
                            rows->pdata[i]);
    return by_op;
}

static int64_t count_skips(const oc_op_row *row, const oc_finding *finding)
{
    int64_t count = 0;
    for (guint i = 0; i < row->skips->len; i++) {
        const oc_skip *skip = row->skips->pdata[i];
        if (g_str_equal(skip->lane, finding->lane) &&
            g_str_equal(oc_device_type(skip->device), finding->device))
            count += skip->count;
    }
    return count;
}

/* Why a finding's absence from a repeat of its run does not show that its case passed, or NULL. */
static const char *doubt_fix(const oc_finding *finding, const oc_op_row *before,
                             const oc_op_row *now, GHashTable *changed_ops)
{
    if (finding->status == OC_FLAKY)
        return "flaky, and not seen this time";
    if (!before || !now || now->counts->cases != before->counts->cases)
        return "its operator did not get the same cases";
    if (now->counts->valid < before->counts->valid)
        return "eager ran fewer of its operator's cases";
    if (count_skips(now, finding) > count_skips(before, finding))
        return "its lane skipped more of its operator's cases";
    if (g_hash_table_contains(changed_ops, finding->op))
        return "a new finding of its operator may hide it";
    return NULL;
}

static bool has_new_variant(const char *known, const char *variants)
{
    g_auto(GStrv) old = g_strsplit(known, " ", -1);
    g_auto(GStrv) found = g_strsplit(variants, " ", -1);
    for (char **variant = found; *variant; variant++)
        if (!g_strv_contains((const char *const *)old, *variant))
            return true;
    return false;
}

/* Returns the set of operators that have something new. */
static GHashTable *add_present(const oc_snapshot *earlier, const oc_snapshot *later,
                               GArray *entries)
{
    GHashTable *changed_ops = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < later->findings->len; i++) {
        const oc_finding *finding = later->findings->pdata[i];
        const char *known = g_hash_table_lookup(earlier->variants, finding->id);
        oc_entry entry = {.finding = finding, .standing = OC_STANDING_NEW, .fails = true};
        if (known && has_new_variant(known, g_hash_table_lookup(later->variants, finding->id)))
            entry.note = "the earlier run has this finding, but not all of its variants";
        else if (known)
            entry.standing = OC_STANDING_EXPECTED;
        if (entry.standing == OC_STANDING_NEW)
            g_hash_table_add(changed_ops, finding->op);
        g_array_append_val(entries, entry);
    }
    return changed_ops;
}

void oc_previous_run_compare(const oc_snapshot *earlier, const oc_snapshot *later, GHashTable *seen,
                             GArray *entries)
{
    g_autoptr(GHashTable) changed_ops = add_present(earlier, later, entries);
    g_autoptr(GPtrArray) old_rows =
        oc_op_rows(earlier->op_counts, earlier->skips, earlier->findings);
    g_autoptr(GPtrArray) new_rows = oc_op_rows(later->op_counts, later->skips, later->findings);
    g_autoptr(GHashTable) before = index_rows(old_rows);
    g_autoptr(GHashTable) now = index_rows(new_rows);
    bool repeats = oc_run_repeats(earlier->run, later->run);

    for (guint i = 0; i < earlier->findings->len; i++) {
        const oc_finding *finding = earlier->findings->pdata[i];
        if (g_hash_table_contains(later->variants, finding->id))
            continue;
        oc_entry entry = {.finding = finding};
        if (g_hash_table_contains(seen, finding->id))
            entry.note = "it still shows, but out of contract";
        else if (!repeats)
            entry.note = "this run may not have had its case";
        else
            entry.note = doubt_fix(finding, g_hash_table_lookup(before, finding->op),
                                   g_hash_table_lookup(now, finding->op), changed_ops);
        entry.standing = entry.note ? OC_STANDING_UNCHECKED : OC_STANDING_FIXED;
        g_array_append_val(entries, entry);
    }
}
