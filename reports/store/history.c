#include "reports/store/history.h"

#include "reports/store/store_private.h"

static const char select_totals[] = "SELECT id, started, state, torch_version,"
                                    " (SELECT count(*) FROM ops WHERE run = runs.id AND cases > 0),"
                                    " (SELECT sum(cases) FROM ops WHERE run = runs.id),"
                                    " (SELECT sum(valid) FROM ops WHERE run = runs.id),"
                                    " (SELECT count(DISTINCT samples.id) FROM samples"
                                    "  WHERE run = runs.id AND (? OR contract != 'out'))"
                                    " FROM runs WHERE id <= ? ORDER BY id DESC LIMIT ?";

static bool read_totals(sqlite3_stmt *row, void *list)
{
    oc_run_totals *totals = g_new(oc_run_totals, 1);
    *totals = (oc_run_totals){.id = sqlite3_column_int64(row, 0),
                              .started = g_strdup(oc_sql_text(row, 1)),
                              .state = g_strdup(oc_sql_text(row, 2)),
                              .torch_version = g_strdup(oc_sql_text(row, 3)),
                              .operators = sqlite3_column_int64(row, 4),
                              .cases = sqlite3_column_int64(row, 5),
                              .valid = sqlite3_column_int64(row, 6),
                              .findings = sqlite3_column_int64(row, 7)};
    g_ptr_array_insert(list, 0, totals);
    return true;
}

static void free_totals(void *item)
{
    oc_run_totals *totals = item;
    g_free(totals->started);
    g_free(totals->state);
    g_free(totals->torch_version);
    g_free(totals);
}

GPtrArray *oc_store_history(oc_store *store, int64_t run, int most, bool all, GError **error)
{
    g_autoptr(GPtrArray) history = g_ptr_array_new_with_free_func(free_totals);
    if (!oc_sql_query(store->sql, select_totals, OC_VALUES(OC_INT(all), OC_INT(run), OC_INT(most)),
                      read_totals, history, error))
        return NULL;
    return g_steal_pointer(&history);
}
