#include "reports/store/sql.h"

struct oc_sql {
    char *path;
    sqlite3 *handle;
    GHashTable *statements;
};

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* As a URI, so that a file named ":memory:" or "file:x" is a file like any other. */
static char *uri_for(const char *path, oc_sql_access access)
{
    g_autofree char *escaped = g_uri_escape_string(path, NULL, false);
    return g_strconcat("file:", g_path_is_absolute(path) ? "" : "./", escaped,
                       access == OC_SQL_IMMUTABLE ? "?immutable=1" : "", NULL);
}

oc_sql *oc_sql_open(const char *path, oc_sql_access access, GError **error)
{
    static const int flags[] = {
        [OC_SQL_CREATE] = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
        [OC_SQL_EXISTING] = SQLITE_OPEN_READWRITE,
        [OC_SQL_IMMUTABLE] = SQLITE_OPEN_READONLY,
    };
    g_autoptr(oc_sql) sql = g_new0(oc_sql, 1);
    sql->path = g_strdup(path);
    sql->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    g_autofree char *uri = uri_for(path, access);
    if (sqlite3_open_v2(uri, &sql->handle, flags[access] | SQLITE_OPEN_URI, NULL) != SQLITE_OK) {
        oc_sql_fail(sql, error);
        return NULL;
    }
    sqlite3_busy_timeout(sql->handle, OC_SQL_BUSY_TIMEOUT_MS);
    return g_steal_pointer(&sql);
}

void oc_sql_close(oc_sql *sql)
{
    if (!sql)
        return;
    g_hash_table_unref(sql->statements);
    sqlite3_close(sql->handle);
    g_free(sql->path);
    g_free(sql);
}

const char *oc_sql_path(const oc_sql *sql)
{
    return sql->path;
}

sqlite3 *oc_sql_handle(const oc_sql *sql)
{
    return sql->handle;
}

static void roll_back(oc_sql *sql)
{
    if (sql->handle && !sqlite3_get_autocommit(sql->handle))
        sqlite3_exec(sql->handle, "ROLLBACK", NULL, NULL, NULL);
}

bool oc_sql_fail(oc_sql *sql, GError **error)
{
    int code = sqlite3_errcode(sql->handle), cause = sqlite3_system_errno(sql->handle);
    const char *message = sqlite3_errmsg(sql->handle);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        oc_fail(error, OC_ERROR_INPUT, "%s is damaged: %s", sql->path, message);
    else if (cause && (code == SQLITE_CANTOPEN || code == SQLITE_IOERR))
        oc_fail(error, OC_ERROR_ENVIRONMENT, "%s: %s (%s)", sql->path, message, g_strerror(cause));
    else
        oc_fail(error, OC_ERROR_ENVIRONMENT, "%s: %s", sql->path, message);
    roll_back(sql);
    return false;
}

static sqlite3_stmt *prepare(oc_sql *sql, const char *text)
{
    sqlite3_stmt *statement = g_hash_table_lookup(sql->statements, text);
    if (!statement && sqlite3_prepare_v3(sql->handle, text, -1, SQLITE_PREPARE_PERSISTENT,
                                         &statement, NULL) == SQLITE_OK)
        g_hash_table_insert(sql->statements, (void *)text, statement);
    return statement;
}

static bool bind_values(sqlite3_stmt *statement, const oc_sql_value *values)
{
    for (int i = 0; values && values[i].type != OC_SQL_END; i++) {
        int code = values[i].type == OC_SQL_TEXT
                       ? sqlite3_bind_text(statement, i + 1, values[i].text, -1, SQLITE_STATIC)
                       : sqlite3_bind_int64(statement, i + 1, values[i].integer);
        if (code != SQLITE_OK)
            return false;
    }
    return true;
}

bool oc_sql_query(oc_sql *sql, const char *statement, const oc_sql_value *values,
                  oc_sql_reader reader, void *into, GError **error)
{
    sqlite3_stmt *prepared = prepare(sql, statement);
    if (!prepared || !bind_values(prepared, values))
        return oc_sql_fail(sql, error);
    int code = sqlite3_step(prepared);
    while (code == SQLITE_ROW && (!reader || reader(prepared, into)))
        code = sqlite3_step(prepared);
    sqlite3_reset(prepared);
    if (code == SQLITE_ROW) {
        roll_back(sql);
        return oc_fail(error, OC_ERROR_INPUT, "%s is damaged: a row holds an unknown value",
                       sql->path);
    }
    return code == SQLITE_DONE || oc_sql_fail(sql, error);
}

bool oc_sql_run(oc_sql *sql, const char *statement, const oc_sql_value *values, GError **error)
{
    return oc_sql_query(sql, statement, values, NULL, NULL, error);
}

static bool read_integer(sqlite3_stmt *row, void *result)
{
    *(int64_t *)result = sqlite3_column_int64(row, 0);
    return true;
}

bool oc_sql_integer(oc_sql *sql, const char *statement, const oc_sql_value *values, int64_t *result,
                    GError **error)
{
    return oc_sql_query(sql, statement, values, read_integer, result, error);
}

bool oc_sql_script(oc_sql *sql, const char *script, GError **error)
{
    return sqlite3_exec(sql->handle, script, NULL, NULL, NULL) == SQLITE_OK ||
           oc_sql_fail(sql, error);
}

const char *oc_sql_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}
