#include "reports/store/store_runs.h"

#include "reports/store/store_private.h"

#include <errno.h>
#include <fcntl.h>

/* Far past the bytes that SQLite locks. */
static const off_t FIRST_CLAIM = (off_t)1 << 40;

/* A lock of the open file, not of the process, so that SQLite's closing of files leaves it alone. A
 * file system without such locks is no reason to refuse the run. */
bool oc_store_claim_run(oc_store *store, int64_t run)
{
    if (store->claims < 0)
        store->claims = open(oc_sql_path(store->sql), O_RDWR | O_CLOEXEC);
    struct flock byte = {.l_type = F_WRLCK, .l_start = FIRST_CLAIM + run, .l_len = 1};
    return store->claims < 0 || fcntl(store->claims, F_OFD_SETLK, &byte) == 0 ||
           (errno != EAGAIN && errno != EACCES);
}

bool oc_store_reopen_run(oc_store *store, int64_t run, GError **error)
{
    return oc_sql_run(store->sql, "UPDATE runs SET finished = NULL, state = 'running' WHERE id = ?",
                      OC_VALUES(OC_INT(run)), error);
}

bool oc_store_delete_run(oc_store *store, int64_t run, GError **error)
{
    return oc_sql_run(store->sql, "DELETE FROM runs WHERE id = ?", OC_VALUES(OC_INT(run)), error);
}

enum { MOST_COLUMNS = 8 };

typedef struct {
    oc_sql *sql;
    const char *insert;
    GError *failure;
} copier;

/* The columns' types turn the texts of numbers back into numbers. */
static bool copy_row(sqlite3_stmt *row, void *into)
{
    copier *to = into;
    oc_sql_value values[MOST_COLUMNS + 1] = {0};
    for (int i = 0; i < MIN(sqlite3_column_count(row), MOST_COLUMNS); i++)
        values[i] = OC_TEXT(oc_sql_text(row, i));
    return oc_sql_run(to->sql, to->insert, values, &to->failure);
}

bool oc_store_copy_device_rows(oc_store *store, int64_t run, oc_store *from, int64_t from_run,
                               GError **error)
{
    static const char *const copies[][2] = {
        {"SELECT ?, device, name, uuid, memory_bytes, driver_version, torch_name, problem"
         " FROM devices WHERE run = ?",
         "INSERT INTO devices (run, device, name, uuid, memory_bytes, driver_version, torch_name,"
         " problem) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
         " ON CONFLICT (run, device) DO UPDATE SET problem = coalesce(problem, excluded.problem)"},
        {"SELECT ?, device, case_text, calls, listed, reply FROM recordings WHERE run = ?",
         "INSERT INTO recordings (run, device, case_text, calls, listed, reply)"
         " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (run, device, case_text, calls)"
         " DO UPDATE SET listed = listed OR excluded.listed"}};
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
        copier to = {store->sql, copies[i][1]};
        if (oc_sql_query(from->sql, copies[i][0], OC_VALUES(OC_INT(run), OC_INT(from_run)),
                         copy_row, &to, error))
            continue;
        if (to.failure) {
            g_clear_error(error);
            g_propagate_error(error, to.failure);
        }
        return false;
    }
    return true;
}

bool oc_store_shrink(oc_store *store, GError **error)
{
    return oc_sql_script(store->sql, "VACUUM; PRAGMA wal_checkpoint(PASSIVE)", error);
}

bool oc_store_add_case_range(oc_store *store, int64_t run, const oc_case_range *range,
                             GError **error)
{
    const oc_sql_value *values = OC_VALUES(OC_INT(run), OC_INT(range->track), OC_TEXT(range->op),
                                           OC_INT(range->first), OC_INT(range->end));
    if (!oc_sql_run(store->sql,
                    "UPDATE progress SET past = ?5"
                    " WHERE run = ?1 AND track = ?2 AND op = ?3 AND past = ?4",
                    values, error))
        return false;
    return sqlite3_changes(oc_sql_handle(store->sql)) > 0 ||
           oc_sql_run(store->sql,
                      "INSERT INTO progress (run, track, op, start, past) VALUES (?, ?, ?, ?, ?)",
                      values, error);
}

bool oc_store_set_time(oc_store *store, int64_t run, int64_t swept_ms, GError **error)
{
    return oc_sql_run(store->sql, "UPDATE runs SET swept_ms = ? WHERE id = ?",
                      OC_VALUES(OC_INT(swept_ms), OC_INT(run)), error);
}

static bool read_case_range(sqlite3_stmt *row, void *ranges)
{
    oc_case_range range = {sqlite3_column_int(row, 0), g_intern_string(oc_sql_text(row, 1)),
                           sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3)};
    g_array_append_val(ranges, range);
    return true;
}

GArray *oc_store_case_ranges(oc_store *store, int64_t run, GError **error)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(oc_case_range));
    if (!oc_sql_query(store->sql,
                      "SELECT track, op, start, past FROM progress WHERE run = ?"
                      " ORDER BY track, op, start",
                      OC_VALUES(OC_INT(run)), read_case_range, ranges, error))
        return NULL;
    return g_steal_pointer(&ranges);
}
