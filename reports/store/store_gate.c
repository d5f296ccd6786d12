#include "reports/store/store_gate.h"

#include "reports/store/store_private.h"

bool oc_store_add_lane_counts(oc_store *store, int64_t run, const oc_lane_counts *counts,
                              GError **error)
{
    return oc_sql_run(
        store->sql,
        "INSERT INTO comparisons (run, op, lane, device, tried, compared, cut_short, digest)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run, op, lane, device) DO UPDATE SET"
        " tried = tried + excluded.tried, compared = compared + excluded.compared,"
        " cut_short = cut_short + excluded.cut_short, digest = digest + excluded.digest",
        OC_VALUES(OC_INT(run), OC_TEXT(counts->op), OC_TEXT(counts->lane), OC_TEXT(counts->device),
                  OC_INT(counts->tried), OC_INT(counts->compared), OC_INT(counts->cut_short),
                  OC_INT(counts->digest)),
        error);
}

static bool read_lane_counts(sqlite3_stmt *row, void *list)
{
    oc_lane_counts counts = {
        g_intern_string(oc_sql_text(row, 0)), g_intern_string(oc_sql_text(row, 1)),
        g_intern_string(oc_sql_text(row, 2)), sqlite3_column_int64(row, 3),
        sqlite3_column_int64(row, 4),         sqlite3_column_int64(row, 5),
        sqlite3_column_int64(row, 6)};
    g_array_append_val(list, counts);
    return true;
}

GArray *oc_store_lane_counts(oc_store *store, int64_t run, GError **error)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(oc_lane_counts));
    if (!oc_sql_query(store->sql,
                      "SELECT op, lane, device, tried, compared, cut_short, digest"
                      " FROM comparisons WHERE run = ? ORDER BY op, lane, device",
                      OC_VALUES(OC_INT(run)), read_lane_counts, list, error))
        return NULL;
    return g_steal_pointer(&list);
}
