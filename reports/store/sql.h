/* One SQLite connection with cached statements and GError reporting. Private to the store. */
#pragma once

#include "cases/base/error.h"

#include <sqlite3.h>
#include <stdint.h>

enum { OC_SQL_BUSY_TIMEOUT_MS = 30000 };

typedef struct oc_sql oc_sql;

typedef enum {
    OC_SQL_CREATE,
    OC_SQL_EXISTING,
    OC_SQL_IMMUTABLE, /* reads without locks, and so without making files beside the database */
} oc_sql_access;

/* Neither locks nor changes an existing file. */
oc_sql *oc_sql_open(const char *path, oc_sql_access access, GError **error);
void oc_sql_close(oc_sql *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_sql, oc_sql_close)

const char *oc_sql_path(const oc_sql *sql);
sqlite3 *oc_sql_handle(const oc_sql *sql);

/* Reports the connection's last error, rolls back any open transaction and returns false. */
bool oc_sql_fail(oc_sql *sql, GError **error);

/* The values of a statement's parameters, in order. A NULL text is SQL's NULL. */
typedef struct {
    enum { OC_SQL_END, OC_SQL_INTEGER, OC_SQL_TEXT } type;
    int64_t integer;
    const char *text;
} oc_sql_value;

#define OC_INT(value) ((oc_sql_value){.type = OC_SQL_INTEGER, .integer = (value)})
#define OC_TEXT(value) ((oc_sql_value){.type = OC_SQL_TEXT, .text = (value)})
#define OC_VALUES(...) ((const oc_sql_value[]){__VA_ARGS__, {.type = OC_SQL_END}})

/* Takes one row into `into`. Returns false if the row makes no sense. */
typedef bool (*oc_sql_reader)(sqlite3_stmt *row, void *into);

/* Each runs one statement, which is cached by address and so must be a constant. `values` may be
 * NULL. A failure rolls back any open transaction. */
bool oc_sql_run(oc_sql *sql, const char *statement, const oc_sql_value *values, GError **error);
bool oc_sql_query(oc_sql *sql, const char *statement, const oc_sql_value *values,
                  oc_sql_reader reader, void *into, GError **error);
/* The first column of the last row. Leaves `*result` alone if there is no row. */
bool oc_sql_integer(oc_sql *sql, const char *statement, const oc_sql_value *values, int64_t *result,
                    GError **error);
/* Runs several statements, uncached. */
bool oc_sql_script(oc_sql *sql, const char *script, GError **error);

/* Valid until the reader returns. NULL for SQL's NULL. */
const char *oc_sql_text(sqlite3_stmt *row, int column);
