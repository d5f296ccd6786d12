/* opconform prune: deletes old runs. */
#include "harness/commands/commands.h"

#include "reports/store/store_runs.h"

#include <inttypes.h>
#include <stdio.h>

enum { NOT_GIVEN = G_MININT, MOST_DAYS = 100000 };

static struct {
    int keep, days;
    gboolean dry_run;
} given = {NOT_GIVEN, NOT_GIVEN};

static const GOptionEntry prune_options[] = {
    {"keep", 0, 0, G_OPTION_ARG_INT, &given.keep, "Keep the latest N runs (default: 1)", "N"},
    {"older-than", 0, 0, G_OPTION_ARG_INT, &given.days,
     "Delete only runs that started more than DAYS ago", "DAYS"},
    {"dry-run", 0, 0, G_OPTION_ARG_NONE, &given.dry_run, "List the runs, but delete nothing", NULL},
    {NULL}};

static bool check_options(GError **error)
{
    if (given.keep == NOT_GIVEN && given.days == NOT_GIVEN)
        return oc_fail(error, OC_ERROR_INPUT, "prune needs --keep N or --older-than DAYS");
    if (given.keep != NOT_GIVEN && given.keep < 1)
        return oc_fail(error, OC_ERROR_INPUT, "--keep must be at least 1");
    if (given.days != NOT_GIVEN && (given.days < 0 || given.days > MOST_DAYS))
        return oc_fail(error, OC_ERROR_INPUT, "--older-than must be from 0 to %d", MOST_DAYS);
    return true;
}

static bool is_old(const oc_run *run)
{
    g_autoptr(GDateTime) started = g_date_time_new_from_iso8601(run->started, NULL);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return given.days == NOT_GIVEN ||
           (started && g_date_time_difference(now, started) > given.days * G_TIME_SPAN_DAY);
}

/* Oldest first and one at a time, so that each needs little room on a disk that is nearly full. */
static bool delete_runs(oc_store *store, const GPtrArray *runs, guint *deleted, GError **error)
{
    for (guint i = runs->len; i-- > (guint)MAX(given.keep, 1);) {
        const oc_run *run = runs->pdata[i];
        if (!is_old(run))
            continue;
        if (!oc_store_claim_run(store, run->id)) {
            oc_cli_message("keeping run %" PRId64 ", which is still going", run->id);
            continue;
        }
        if (!given.dry_run && !oc_store_delete_run(store, run->id, error))
            return false;
        printf("%s run %" PRId64 "\n", given.dry_run ? "would delete" : "deleted", run->id);
        ++*deleted;
    }
    return true;
}

static oc_exit prune(char **operands G_GNUC_UNUSED, GError **error)
{
    g_autoptr(oc_store) store =
        check_options(error) ? oc_store_open(oc_options.db, OC_STORE_EXISTING, error) : NULL;
    g_autoptr(GPtrArray) runs = store ? oc_store_runs(store, error) : NULL;
    guint deleted = 0;
    if (!runs || !delete_runs(store, runs, &deleted, error))
        return OC_EXIT_BY_ERROR;
    g_autoptr(GError) obstacle = NULL;
    if (deleted > 0 && !given.dry_run && !oc_store_shrink(store, &obstacle))
        oc_cli_message("the file keeps its size, and later runs will reuse the space: %s",
                       obstacle->message);
    oc_cli_message("%u of %u runs kept", runs->len - deleted, runs->len);
    return OC_EXIT_OK;
}

const oc_command oc_prune_command = {
    .name = "prune",
    .operands = "",
    .summary = "Delete old runs, and shrink the database",
    .examples = "  opconform prune --keep 30\n"
                "  opconform prune --older-than 90 --keep 10 --dry-run\n",
    .options = (const GOptionEntry *const[]){prune_options, oc_db_option, NULL},
    .run = prune,
};
