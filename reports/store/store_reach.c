#include "reports/store/store_reach.h"

#include "reports/store/store_private.h"

bool oc_store_add_reach(oc_store *store, int64_t run, const oc_function_reach *row, GError **error)
{
    return oc_sql_run(store->sql,
                      "INSERT INTO reach (run, file, line, function, lines, reached)"
                      " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (run, file, line, function)"
                      " DO UPDATE SET reached = (SELECT json_group_array(value) FROM"
                      " (SELECT value FROM json_each(reached)"
                      " UNION SELECT value FROM json_each(excluded.reached)))",
                      OC_VALUES(OC_INT(run), OC_TEXT(row->file), OC_INT(row->line),
                                OC_TEXT(row->function), OC_INT(row->lines), OC_TEXT(row->reached)),
                      error);
}

static bool read_row(sqlite3_stmt *row, void *list)
{
    oc_function_reach read = {g_intern_string(oc_sql_text(row, 0)), g_strdup(oc_sql_text(row, 1)),
                              g_strdup(oc_sql_text(row, 2)),        sqlite3_column_int(row, 3),
                              sqlite3_column_int(row, 4),           sqlite3_column_int(row, 5)};
    g_array_append_val(list, read);
    return read.file && read.function && read.reached;
}

static void clear_row(void *item)
{
    oc_function_reach *row = item;
    g_free((char *)row->function);
    g_free((char *)row->reached);
}

GArray *oc_store_reach(oc_store *store, int64_t run, GError **error)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(oc_function_reach));
    g_array_set_clear_func(list, clear_row);
    if (!oc_sql_query(store->sql,
                      "SELECT file, function, reached, line, lines, json_array_length(reached)"
                      " FROM reach WHERE run = ? ORDER BY file, line",
                      OC_VALUES(OC_INT(run)), read_row, list, error))
        return NULL;
    return g_steal_pointer(&list);
}
