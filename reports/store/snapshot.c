#include "reports/store/snapshot.h"

#include "reports/store/store_private.h"

static bool read_parts(oc_snapshot *snapshot, oc_store *store, bool all, GError **error)
{
    int64_t run = snapshot->run->id;
    return (snapshot->findings = oc_store_findings(store, run, all, error)) &&
           (snapshot->variants = oc_store_variants(store, run, all, error)) &&
           (snapshot->op_counts = oc_store_op_counts(store, run, error)) &&
           (snapshot->standings =
                oc_standings_load(store, snapshot->run, snapshot->op_counts, NULL, all, error)) &&
           (snapshot->conformance = oc_store_conformance(store, run, error)) &&
           (snapshot->reach = oc_store_reach(store, run, error)) &&
           (snapshot->skips = oc_store_skips(store, run, error));
}

/* Only the listing is grouped, and a standing may hold another sample of its finding. */
static void name_causes(const oc_snapshot *snapshot)
{
    g_autoptr(GHashTable) causes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < snapshot->findings->len; i++) {
        const oc_finding *finding = snapshot->findings->pdata[i];
        g_hash_table_insert(causes, finding->id, finding->cause);
    }
    const oc_standings *standings = snapshot->standings;
    const GPtrArray *const lists[] = {standings->samples, standings->swept_failures,
                                      standings->replayed_failures};
    for (size_t k = 0; k < G_N_ELEMENTS(lists); k++)
        for (guint i = 0; i < lists[k]->len; i++) {
            oc_finding *sample = lists[k]->pdata[i];
            sample->cause = g_strdup(g_hash_table_lookup(causes, sample->id));
        }
}

oc_snapshot *oc_snapshot_load(const char *path, int64_t run, bool all, GError **error)
{
    g_autoptr(oc_store) store = oc_store_open(path, OC_STORE_EXISTING, error);
    /* A read transaction, which holds up no writer and ends when the store is closed. */
    if (!store || !oc_sql_run(store->sql, "BEGIN", NULL, error))
        return NULL;
    g_autoptr(oc_snapshot) snapshot = g_new0(oc_snapshot, 1);
    snapshot->run = oc_store_run(store, run, error);
    if (!snapshot->run || !read_parts(snapshot, store, all, error))
        return NULL;
    name_causes(snapshot);
    return g_steal_pointer(&snapshot);
}

void oc_snapshot_free(oc_snapshot *snapshot)
{
    if (!snapshot)
        return;
    oc_run_free(snapshot->run);
    g_clear_pointer(&snapshot->findings, g_ptr_array_unref);
    g_clear_pointer(&snapshot->variants, g_hash_table_unref);
    g_clear_pointer(&snapshot->op_counts, g_ptr_array_unref);
    g_clear_pointer(&snapshot->skips, g_ptr_array_unref);
    g_clear_pointer(&snapshot->conformance, g_array_unref);
    g_clear_pointer(&snapshot->reach, g_array_unref);
    oc_standings_free(snapshot->standings);
    g_free(snapshot);
}

const char *oc_snapshot_caveat(const oc_snapshot *snapshot)
{
    const char *state = snapshot->run->state;
    if (g_str_equal(state, "finished"))
        return NULL;
    if (g_str_equal(state, "running"))
        return "this run is still going, or was killed; these are its results so far";
    if (g_str_equal(state, "interrupted"))
        return "this run was interrupted; these are its results until then";
    return "this run failed; these are its results until then";
}

bool oc_snapshot_has_compared(const oc_snapshot *snapshot)
{
    for (guint i = 0; i < snapshot->op_counts->len; i++)
        if (((const oc_op_counts *)snapshot->op_counts->pdata[i])->compared > 0)
            return true;
    return false;
}
