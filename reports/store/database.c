#include "reports/store/database.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The header of an SQLite file. */
#define MAGIC "SQLite format 3"
enum { HEADER_SIZE = 100, JOURNAL_MODES_AT = 18, USER_VERSION_AT = 60, APPLICATION_ID_AT = 68 };

enum { RETRY_MS = 10 };

static bool check_path(const char *path, bool create, GError **error)
{
    struct stat file;
    if (!*path)
        return oc_fail(error, OC_ERROR_INPUT, "the name of the database is empty");
    if (stat(path, &file) == 0)
        return S_ISREG(file.st_mode) ||
               oc_fail(error, OC_ERROR_INPUT, "%s is not a regular file, so not a database", path);
    int cause = errno;
    if (!create && (cause == ENOENT || cause == ENOTDIR))
        return oc_fail(error, OC_ERROR_INPUT,
                       "there is no database at %s ('opconform run' makes one; --db names another)",
                       path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (cause != ENOENT)
        return oc_fail(error, OC_ERROR_ENVIRONMENT, "cannot open %s: %s", path, g_strerror(cause));
    return access(folder, W_OK) == 0 ||
           oc_fail(error, OC_ERROR_ENVIRONMENT, "cannot create %s: %s", path, g_strerror(errno));
}

/* Even a reader makes files beside a WAL database. Where it could not make them or clear them away,
 * and no writer is at work, it goes without. */
static oc_sql_access access_for_reading(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    bool writable = access(path, W_OK) == 0 && access(folder, W_OK) == 0;
    return writable || access(log, F_OK) == 0 ? OC_SQL_EXISTING : OC_SQL_IMMUTABLE;
}

static bool check_version(oc_sql *sql, int64_t version, const oc_schema *schema, GError **error)
{
    if (version < 0)
        return oc_fail(error, OC_ERROR_INPUT, "%s is damaged: its schema version is negative",
                       oc_sql_path(sql));
    if (version <= schema->version)
        return true;
    sqlite3_db_config(oc_sql_handle(sql), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return oc_fail(error, OC_ERROR_INPUT,
                   "%s was written by a newer opconform (schema version %" G_GINT64_FORMAT
                   "; this one reads up to %d)",
                   oc_sql_path(sql), version, schema->version);
}

static int32_t header_field(const char *header, int offset)
{
    int32_t field;
    memcpy(&field, header + offset, sizeof field);
    return GINT32_FROM_BE(field);
}

/* Reads raw bytes, because any query may replay a journal into a file that is not ours. It borrows
 * SQLite's descriptor, because closing another one would drop this process's locks on the file. */
static bool check_header(oc_sql *sql, bool create, const oc_schema *schema, GError **error)
{
    const char *path = oc_sql_path(sql);
    sqlite3_file *file = NULL;
    char header[HEADER_SIZE] = {0};
    sqlite3_file_control(oc_sql_handle(sql), "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    /* Not xFileSize, which calls a file of one byte empty. */
    struct stat status;
    if (stat(path, &status) != 0)
        return oc_fail(error, OC_ERROR_ENVIRONMENT, "cannot read %s: %s", path, g_strerror(errno));
    off_t size = status.st_size;
    if (size == 0)
        return create || oc_fail(error, OC_ERROR_INPUT, "%s is empty, so it holds no run", path);
    if (file->pMethods->xRead(file, header, (int)MIN(size, HEADER_SIZE), 0) != SQLITE_OK)
        return oc_fail(error, OC_ERROR_ENVIRONMENT, "cannot read %s: %s", path, g_strerror(errno));
    if (memcmp(header, MAGIC, sizeof MAGIC) != 0)
        return oc_fail(error, OC_ERROR_INPUT,
                       "%s is not an opconform database: it is not an SQLite file", path);
    if (header_field(header, APPLICATION_ID_AT) != OC_APPLICATION_ID)
        return oc_fail(error, OC_ERROR_INPUT,
                       "%s is not an opconform database: it is another program's SQLite file",
                       path);
    return check_version(sql, header_field(header, USER_VERSION_AT), schema, error);
}

/* The header's version may be behind the one in the write-ahead log. */
static bool read_version(oc_sql *sql, const oc_schema *schema, int64_t *version, GError **error)
{
    return oc_sql_integer(sql, "PRAGMA user_version", NULL, version, error) &&
           check_version(sql, *version, schema, error);
}

/* Puts a copy in memory in the place of a file that cannot be written. */
static bool copy_to_memory(oc_sql *sql, GError **error)
{
    sqlite3_int64 size;
    unsigned char *image = sqlite3_serialize(oc_sql_handle(sql), "main", &size, 0);
    if (!image)
        return oc_sql_fail(sql, error);
    /* A database in memory has no write-ahead log. */
    memset(image + JOURNAL_MODES_AT, 1, 2);
    return sqlite3_deserialize(oc_sql_handle(sql), "main", image, size, size,
                               SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE) ==
               SQLITE_OK ||
           oc_sql_fail(sql, error);
}

static bool migrate(oc_sql *sql, const oc_schema *schema, GError **error)
{
    int64_t version = 0;
    if (!read_version(sql, schema, &version, error))
        return false;
    if (version == schema->version)
        return true;
    bool is_copy = sqlite3_db_readonly(oc_sql_handle(sql), "main");
    if (is_copy && !copy_to_memory(sql, error))
        return false;
    /* Another process may have migrated it before this one got the lock. */
    if (!oc_sql_script(sql, "BEGIN IMMEDIATE", error) ||
        !read_version(sql, schema, &version, error))
        return false;
    for (int step = (int)version; step < schema->version; step++) {
        oc_schema_fill fill = schema->fills ? schema->fills[step] : NULL;
        if (!oc_sql_script(sql, schema->steps[step], error) || (fill && !fill(sql, error))) {
            g_prefix_error(error, "cannot set up schema version %d: ", step + 1);
            return false;
        }
    }
    g_autofree char *stamp =
        g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                        OC_APPLICATION_ID, schema->version);
    /* What is written to a copy would be lost. */
    return oc_sql_script(sql, stamp, error) &&
           (!is_copy || oc_sql_script(sql, "PRAGMA query_only = ON", error));
}

/* SQLite's busy timeout does not cover this change of mode. */
static bool enter_wal_mode(oc_sql *sql, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + OC_SQL_BUSY_TIMEOUT_MS * G_TIME_SPAN_MILLISECOND;
    for (;;) {
        int code = sqlite3_exec(oc_sql_handle(sql), "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
        if (code != SQLITE_BUSY || g_get_monotonic_time() > deadline)
            return code == SQLITE_OK || oc_sql_fail(sql, error);
        sqlite3_sleep(RETRY_MS);
    }
}

oc_sql *oc_database_open(const char *path, bool create, const oc_schema *schema, GError **error)
{
    if (!check_path(path, create, error))
        return NULL;
    g_autoptr(oc_sql) sql =
        oc_sql_open(path, create ? OC_SQL_CREATE : access_for_reading(path), error);
    if (!sql || !check_header(sql, create, schema, error))
        return NULL;
    if (create && sqlite3_db_readonly(oc_sql_handle(sql), "main")) {
        oc_fail(error, OC_ERROR_ENVIRONMENT, "cannot write to %s: it is read-only", path);
        return NULL;
    }
    /* WAL mode comes second, so that a new file has its application id in its own header. */
    if (!migrate(sql, schema, error) || (create && !enter_wal_mode(sql, error)) ||
        !oc_sql_script(sql, "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL", error))
        return NULL;
    return g_steal_pointer(&sql);
}
