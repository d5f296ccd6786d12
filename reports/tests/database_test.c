#include "reports/store/database.h"
#include "reports/tests/fixture.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

TestSuite(database, .init = enter_scratch_folder, .fini = leave_scratch_folder);

static const char *const steps[] = {
    "CREATE TABLE t (a); INSERT INTO t VALUES (1)",
    "ALTER TABLE t ADD COLUMN b DEFAULT 20",
    "UPDATE t SET a = a + b",
    "DELETE FROM t; SELECT * FROM missing",
};

static oc_sql *open_at(int version, GError **error)
{
    return oc_database_open("db", true, &(oc_schema){steps, version}, error);
}

static int64_t integer(oc_sql *sql, const char *query)
{
    int64_t result = -1;
    cr_assert(sql && oc_sql_integer(sql, query, NULL, &result, NULL));
    return result;
}

/* With `crash`, the changes stay in the write-ahead log, as after a kill. */
static void run_elsewhere(const char *script, bool crash)
{
    sqlite3 *handle;
    cr_assert_eq(sqlite3_open("db", &handle), SQLITE_OK);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, crash, NULL);
    cr_assert_eq(sqlite3_exec(handle, script, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(handle);
}

static void expect_refused_untouched(const char *reason)
{
    g_autoptr(GBytes) before = file_bytes("db");
    int files = count_files();
    GError *error = NULL;
    cr_expect_null(oc_store_open("db", OC_STORE_CREATE, &error));
    expect_error(&error, OC_ERROR_INPUT, reason);
    cr_expect_null(oc_store_open("db", OC_STORE_EXISTING, &error));
    expect_error(&error, OC_ERROR_INPUT, reason);
    g_autoptr(GBytes) after = file_bytes("db");
    cr_expect(g_bytes_equal(before, after));
    cr_expect_eq(count_files(), files);
}

Test(database, a_new_file_is_stamped_and_in_wal_mode)
{
    g_autoptr(oc_sql) sql = open_at(2, NULL);
    cr_expect_eq(integer(sql, "PRAGMA application_id"), OC_APPLICATION_ID);
    cr_expect_eq(integer(sql, "PRAGMA user_version"), 2);
    cr_expect_eq(integer(sql, "SELECT journal_mode = 'wal' FROM pragma_journal_mode"), 1);
}

Test(database, each_missing_step_runs_once_in_order)
{
    oc_sql_close(open_at(1, NULL));
    oc_sql_close(open_at(3, NULL));
    g_autoptr(oc_sql) sql = open_at(3, NULL);
    cr_expect_eq(integer(sql, "SELECT a FROM t"), 21);
    cr_expect_eq(integer(sql, "PRAGMA user_version"), 3);
}

Test(database, a_failing_step_undoes_the_whole_migration)
{
    GError *error = NULL;
    oc_sql_close(open_at(1, NULL));
    cr_expect_null(open_at(4, &error));
    expect_error(&error, OC_ERROR_ENVIRONMENT, "schema version 4");
    g_autoptr(oc_sql) sql = open_at(1, NULL);
    cr_expect_eq(integer(sql, "SELECT a FROM t"), 1);
    cr_expect_eq(integer(sql, "SELECT count(*) FROM pragma_table_info('t')"), 1);
}

Test(database, a_newer_file_is_refused)
{
    oc_store_close(oc_store_open("db", OC_STORE_CREATE, NULL));
    run_elsewhere("PRAGMA user_version = 999", false);
    cr_assert_eq(count_files(), 1);
    expect_refused_untouched("newer opconform");
}

Test(database, a_file_that_is_newer_only_in_its_log_is_refused)
{
    oc_store_close(oc_store_open("db", OC_STORE_CREATE, NULL));
    run_elsewhere("PRAGMA user_version = 999", true);
    expect_refused_untouched("newer opconform");
}

Test(database, the_file_of_another_program_is_refused)
{
    run_elsewhere("PRAGMA journal_mode = WAL; CREATE TABLE runs (a)", false);
    expect_refused_untouched("another program");
    run_elsewhere("INSERT INTO runs VALUES (1)", true);
    expect_refused_untouched("another program");
}

Test(database, text_is_refused)
{
    cr_assert(g_file_set_contents("db", "id,op\n", -1, NULL));
    expect_refused_untouched("not an SQLite file");
    cr_assert(g_file_set_contents("db", "\n", -1, NULL));
    expect_refused_untouched("not an SQLite file");
}

Test(database, a_truncated_file_is_refused)
{
    oc_store_close(oc_store_open("db", OC_STORE_CREATE, NULL));
    cr_assert_eq(truncate("db", 5000), 0);
    expect_refused_untouched("damaged");
}

Test(database, reading_makes_no_file)
{
    GError *error = NULL;
    cr_expect_null(oc_store_open("db", OC_STORE_EXISTING, &error));
    expect_error(&error, OC_ERROR_INPUT, "no database at db");
    cr_expect_null(oc_store_open(".", OC_STORE_EXISTING, &error));
    expect_error(&error, OC_ERROR_INPUT, "not a regular file");
    cr_expect_eq(count_files(), 0);
}

Test(database, a_missing_folder_is_an_environment_error)
{
    GError *error = NULL;
    cr_expect_null(oc_store_open("nowhere/db", OC_STORE_CREATE, &error));
    expect_error(&error, OC_ERROR_ENVIRONMENT, "cannot create nowhere/db");
}

Test(database, names_special_to_sqlite_are_plain_files)
{
    const char *const names[] = {":memory:", "file:a?mode=memory", "100% #1"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        oc_store_close(oc_store_open(names[i], OC_STORE_CREATE, NULL));
        cr_expect(g_file_test(names[i], G_FILE_TEST_IS_REGULAR), "%s", names[i]);
    }
}

Test(database, a_failed_write_undoes_its_transaction)
{
    GError *error = NULL;
    g_autoptr(oc_store) store = oc_store_open("db", OC_STORE_CREATE, NULL);
    int64_t run = start_run(store);
    add_sample(store, run, make_finding("aten.kept.default", OC_KIND_SIZE, "v", "c"));
    cr_assert(oc_store_begin(store, NULL));
    g_autofree char *large = g_strnfill(1 << 20, 'x');
    add_sample(store, run, make_finding("aten.lost.default", OC_KIND_SIZE, "v", large));

    /* A limit on file size stands in for a full disk. */
    struct rlimit usual;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 18, usual.rlim_max});
    bool committed = oc_store_commit(store, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    cr_expect_not(committed);
    expect_error(&error, OC_ERROR_ENVIRONMENT, "db: ");

    cr_expect(oc_store_finish_run(store, run, "failed", NULL));
    g_autoptr(GPtrArray) findings = oc_store_findings(store, run, true, NULL);
    cr_expect_eq(findings->len, 1);
}

static void *start_a_run(void *unused G_GNUC_UNUSED)
{
    GError *error = NULL;
    g_autoptr(oc_store) store = oc_store_open("db", OC_STORE_CREATE, &error);
    g_autoptr(oc_run) run = g_new0(oc_run, 1);
    if (store)
        oc_store_start_run(store, run, &error);
    return error;
}

Test(database, several_writers_can_create_it_at_once)
{
    GThread *writers[8];
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        writers[i] = g_thread_new(NULL, start_a_run, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        g_autoptr(GError) error = g_thread_join(writers[i]);
        cr_expect_null(error, "%s", error ? error->message : "");
    }
    g_autoptr(oc_sql) sql = oc_database_open("db", false, &oc_store_schema, NULL);
    cr_expect_eq(integer(sql, "SELECT count(*) FROM runs"), G_N_ELEMENTS(writers));
}
