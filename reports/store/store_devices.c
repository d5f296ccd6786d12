#include "reports/store/store_devices.h"

#include "reports/store/store_private.h"

bool oc_store_put_device(oc_store *store, int64_t run, const oc_device_row *row, GError **error)
{
    return oc_sql_run(store->sql,
                      "INSERT OR REPLACE INTO devices (run, device, name, uuid, memory_bytes,"
                      " driver_version, torch_name, problem) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                      OC_VALUES(OC_INT(run), OC_TEXT(row->device), OC_TEXT(row->name),
                                OC_TEXT(row->uuid), OC_INT(row->memory_bytes),
                                OC_TEXT(row->driver_version), OC_TEXT(row->torch_name),
                                OC_TEXT(row->problem)),
                      error);
}

static bool read_text(sqlite3_stmt *row, void *into)
{
    *(char **)into = g_strdup(oc_sql_text(row, 0));
    return true;
}

bool oc_store_check_devices(oc_store *store, int64_t run, GError **error)
{
    g_autofree char *loss = NULL;
    return oc_sql_query(store->sql,
                        "SELECT device || ' was ' || problem FROM devices"
                        " WHERE run = ? AND problem LIKE 'retired: %' LIMIT 1",
                        OC_VALUES(OC_INT(run)), read_text, &loss, error) &&
           (!loss || oc_fail(error, OC_ERROR_ENVIRONMENT, "%s", loss));
}

bool oc_store_add_recorded(oc_store *store, int64_t run, const oc_recorded *recorded,
                           GError **error)
{
    return oc_sql_run(store->sql,
                      "INSERT INTO recordings (run, device, case_text, calls, listed, reply)"
                      " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (run, device, case_text, calls)"
                      " DO UPDATE SET listed = max(listed, excluded.listed)",
                      OC_VALUES(OC_INT(run), OC_TEXT(recorded->device),
                                OC_TEXT(recorded->case_text), OC_INT(recorded->calls),
                                OC_INT(recorded->is_listed), OC_TEXT(recorded->reply)),
                      error);
}

typedef struct {
    void (*take)(const oc_recorded *recorded, void *into);
    void *into;
} taker;

static bool read_record(sqlite3_stmt *row, void *into)
{
    const taker *t = into;
    oc_recorded recorded = {oc_sql_text(row, 0), oc_sql_text(row, 1), sqlite3_column_int(row, 2),
                            sqlite3_column_int(row, 3) != 0, oc_sql_text(row, 4)};
    if (!recorded.device || !recorded.case_text || !recorded.reply)
        return false;
    t->take(&recorded, t->into);
    return true;
}

bool oc_store_read_recorded(oc_store *store, int64_t *run,
                            void (*take)(const oc_recorded *recorded, void *into), void *into,
                            GError **error)
{
    return oc_sql_integer(store->sql, "SELECT coalesce(max(run), 0) FROM recordings", NULL, run,
                          error) &&
           oc_sql_query(store->sql,
                        "SELECT device, case_text, calls, listed, reply FROM recordings"
                        " WHERE run = ? ORDER BY case_text",
                        OC_VALUES(OC_INT(*run)), read_record, &(taker){take, into}, error);
}
