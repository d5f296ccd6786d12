#include "reports/store/store_conformance.h"

#include "reports/store/store_private.h"

bool oc_store_add_conformance(oc_store *store, int64_t run, const oc_conformance_count *count,
                              GError **error)
{
    return oc_sql_run(
        store->sql,
        "INSERT INTO conformance (run, lane, device, op, dtype, outcome, subject, count)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (run, lane, device, op, dtype, outcome, subject)"
        " DO UPDATE SET count = count + excluded.count",
        OC_VALUES(OC_INT(run), OC_TEXT(count->lane), OC_TEXT(count->device), OC_TEXT(count->op),
                  OC_TEXT(count->dtype), OC_TEXT(oc_conformity_names[count->conformity]),
                  OC_TEXT(count->subject), OC_INT(count->count)),
        error);
}

static bool read_count(sqlite3_stmt *row, void *list)
{
    int conformity = oc_name_index(oc_conformity_names, OC_CONFORMITY_COUNT, oc_sql_text(row, 4));
    oc_conformance_count count = {
        g_intern_string(oc_sql_text(row, 0)), g_intern_string(oc_sql_text(row, 1)),
        g_intern_string(oc_sql_text(row, 2)), g_intern_string(oc_sql_text(row, 3)),
        (oc_conformity)MAX(conformity, 0),    g_intern_string(oc_sql_text(row, 5)),
        sqlite3_column_int64(row, 6)};
    g_array_append_val(list, count);
    return conformity >= 0 && count.lane && count.device && count.op && count.dtype &&
           count.subject;
}

GArray *oc_store_conformance(oc_store *store, int64_t run, GError **error)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(oc_conformance_count));
    if (!oc_sql_query(store->sql,
                      "SELECT lane, device, op, dtype, outcome, subject, count FROM conformance"
                      " WHERE run = ? ORDER BY lane, device, op, dtype, outcome, subject",
                      OC_VALUES(OC_INT(run)), read_count, list, error))
        return NULL;
    return g_steal_pointer(&list);
}
