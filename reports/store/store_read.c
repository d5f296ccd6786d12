/* Reading the store. Each reader takes its columns in the order of the SELECT beside it. */
#include "oracles/findings/causes.h"
#include "reports/store/store_gate.h"
#include "reports/store/store_private.h"
#include "reports/store/variables.h"

#include <string.h>

typedef struct {
    sqlite3_stmt *row;
    int column;
} cursor;

static char *next_text(cursor *at)
{
    return g_strdup(oc_sql_text(at->row, at->column++));
}

static int64_t next_integer(cursor *at)
{
    return sqlite3_column_int64(at->row, at->column++);
}

static int next_name(cursor *at, const char *const *names, int count)
{
    return oc_name_index(names, count, oc_sql_text(at->row, at->column++));
}

static json_t *next_json(cursor *at)
{
    return json_loads(oc_sql_text(at->row, at->column++), JSON_ALLOW_NUL, NULL);
}

/* Replaces OC_LATEST_RUN by that run's id, and checks any other id. */
static bool resolve_run(oc_store *store, int64_t *run, GError **error)
{
    int64_t latest = 0, exists = 0;
    const char *path = oc_sql_path(store->sql);
    if (!oc_sql_integer(store->sql, "SELECT max(id) FROM runs", NULL, &latest, error))
        return false;
    if (!latest)
        return oc_fail(error, OC_ERROR_INPUT, "%s holds no run yet", path);
    if (*run == OC_LATEST_RUN)
        *run = latest;
    if (!oc_sql_integer(store->sql, "SELECT 1 FROM runs WHERE id = ?", OC_VALUES(OC_INT(*run)),
                        &exists, error))
        return false;
    return exists || oc_fail(error, OC_ERROR_INPUT,
                             "%s has no run %" G_GINT64_FORMAT "; the latest is %" G_GINT64_FORMAT,
                             path, *run, latest);
}

/* A list of what `reader` makes of each row. The run is the statement's one parameter. */
static GPtrArray *list_of_run(oc_store *store, int64_t run, const char *statement,
                              oc_sql_reader reader, GDestroyNotify free_item, GError **error)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(free_item);
    if (!resolve_run(store, &run, error) ||
        !oc_sql_query(store->sql, statement, OC_VALUES(OC_INT(run)), reader, list, error))
        return NULL;
    return g_steal_pointer(&list);
}

static const char select_run[] =
    "SELECT id, started, finished, state, seed, options, settings, torch_version, torch_revision,"
    " python, host, swept_ms FROM runs WHERE id = ?";

static bool read_run(sqlite3_stmt *row, void *into)
{
    cursor at = {row};
    oc_run *run = into;
    run->id = next_integer(&at);
    run->started = next_text(&at);
    run->finished = next_text(&at);
    run->state = next_text(&at);
    run->seed = next_integer(&at);
    run->options = next_json(&at);
    run->settings = next_json(&at);
    oc_variables_filter(run->settings); /* an older database may hold secrets */
    run->torch_version = next_text(&at);
    run->torch_revision = next_text(&at);
    run->python = next_text(&at);
    run->host = next_text(&at);
    run->swept_ms = next_integer(&at);
    return run->options && run->settings;
}

oc_run *oc_store_run(oc_store *store, int64_t run, GError **error)
{
    g_autoptr(oc_run) found = g_new0(oc_run, 1);
    if (!resolve_run(store, &run, error) ||
        !oc_sql_query(store->sql, select_run, OC_VALUES(OC_INT(run)), read_run, found, error))
        return NULL;
    return g_steal_pointer(&found);
}

#define SELECT_FROM(table, own_columns)                                                            \
    "SELECT op, lane, device, output, exception, hits.count, " own_columns ", " OC_SAMPLE_COLUMNS  \
    " FROM " table " JOIN findings USING (run, id) LEFT JOIN hits USING (run, id) WHERE run = ?"
#define SELECT_SAMPLES SELECT_FROM("samples", "original, matters, stage, stages, answered_by, 0")
#define SELECT_FAILURES SELECT_FROM("failures", "NULL, NULL, NULL, NULL, NULL, unsteady")

static bool next_claim(cursor *at, oc_claim *claim)
{
    claim->expected = next_text(at);
    claim->observed = next_text(at);
    claim->place = next_text(at);
    claim->subject = next_text(at);
    claim->index = (int)next_integer(at);
    claim->is_alternate = next_integer(at);
    const char *check = oc_sql_text(at->row, at->column++);
    while (claim->check < OC_CHECK_COUNT && g_strcmp0(oc_checks[claim->check].name, check) != 0)
        claim->check++;
    int role = next_name(at, oc_role_names, G_N_ELEMENTS(oc_role_names));
    claim->role = (oc_role)MAX(role, 0);
    return claim->check < OC_CHECK_COUNT && role >= 0;
}

static bool read_sample(sqlite3_stmt *row, void *list)
{
    cursor at = {row};
    oc_finding *sample = g_new0(oc_finding, 1);
    g_ptr_array_add(list, sample);
    sample->op = next_text(&at);
    sample->lane = next_text(&at);
    sample->device = next_text(&at);
    bool has_output = sqlite3_column_type(row, at.column) != SQLITE_NULL;
    int output = (int)next_integer(&at);
    sample->output = has_output ? output : OC_NO_OUTPUT;
    sample->exception = next_text(&at);
    sample->hits = next_integer(&at);
    sample->original = next_text(&at);
    sample->matters = next_text(&at);
    sample->stage = next_text(&at);
    sample->stages = next_text(&at);
    sample->answered_by = next_text(&at);
    sample->has_unsteady_form = next_integer(&at);
    sample->id = next_text(&at);
    sample->variant = next_text(&at);
    sample->case_text = next_text(&at);
    sample->expected = next_text(&at);
    sample->observed = next_text(&at);
    sample->dispatcher = next_text(&at);
    sample->detail = next_text(&at);
    sample->source = next_text(&at);
    sample->witness = next_text(&at);
    bool is_known = next_claim(&at, &sample->claim);
    int kind = next_name(&at, oc_kind_names, OC_KIND_COUNT);
    int status = next_name(&at, oc_status_names, OC_STATUS_COUNT);
    int contract = next_name(&at, oc_contract_names, OC_CONTRACT_COUNT);
    if (!is_known || kind < 0 || status < 0 || contract < 0)
        return false;
    sample->kind = (oc_kind)kind;
    sample->status = (oc_status)status;
    sample->contract = (oc_contract)contract;
    return true;
}

GPtrArray *oc_store_rival_sample(oc_store *store, int64_t run, const oc_finding *finding,
                                 GError **error)
{
    g_autoptr(GPtrArray) rival = oc_finding_list_new();
    if (!oc_sql_query(store->sql, SELECT_SAMPLES " AND id = ? AND variant = ?",
                      OC_VALUES(OC_INT(run), OC_TEXT(finding->id), OC_TEXT(finding->variant)),
                      read_sample, rival, error))
        return NULL;
    return g_steal_pointer(&rival);
}

GPtrArray *oc_store_failures(oc_store *store, int64_t run, bool are_swept, GError **error)
{
    g_autoptr(GPtrArray) failures = oc_finding_list_new();
    if (!oc_sql_query(store->sql,
                      SELECT_FAILURES " AND swept = ? ORDER BY id, length(case_text), case_text",
                      OC_VALUES(OC_INT(run), OC_INT(are_swept)), read_sample, failures, error))
        return NULL;
    return g_steal_pointer(&failures);
}

/* Rows come grouped by id, so a sample competes only with the one before it. */
static bool read_best_sample(sqlite3_stmt *row, void *into)
{
    GPtrArray *list = into;
    if (!read_sample(row, list))
        return false;
    if (list->len < 2)
        return true;
    const oc_finding *best = list->pdata[list->len - 2], *read = list->pdata[list->len - 1];
    if (g_str_equal(best->id, read->id))
        g_ptr_array_remove_index(list,
                                 list->len - (oc_finding_compare_samples(read, best) < 0 ? 2 : 1));
    return true;
}

static int in_listing_order(const void *left, const void *right)
{
    return oc_finding_compare(*(oc_finding *const *)left, *(oc_finding *const *)right);
}

GPtrArray *oc_store_findings(oc_store *store, int64_t run, bool all, GError **error)
{
    const char *statement = all ? SELECT_SAMPLES " ORDER BY id, variant"
                                : SELECT_SAMPLES " AND contract != 'out' ORDER BY id, variant";
    GPtrArray *findings = list_of_run(store, run, statement, read_best_sample,
                                      (GDestroyNotify)oc_finding_free, error);
    if (!findings)
        return NULL;
    g_ptr_array_sort(findings, in_listing_order);
    oc_findings_group(findings);
    return findings;
}

static bool read_variant(sqlite3_stmt *row, void *variants)
{
    const char *id = oc_sql_text(row, 0), *variant = oc_sql_text(row, 1);
    const char *earlier = g_hash_table_lookup(variants, id);
    g_hash_table_insert(variants, g_strdup(id),
                        earlier ? g_strjoin(" ", earlier, variant, NULL) : g_strdup(variant));
    return true;
}

GHashTable *oc_store_variants(oc_store *store, int64_t run, bool all, GError **error)
{
    g_autoptr(GHashTable) variants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!resolve_run(store, &run, error) ||
        !oc_sql_query(store->sql,
                      "SELECT id, variant FROM samples WHERE run = ? AND (? OR contract != 'out')"
                      " ORDER BY id, variant",
                      OC_VALUES(OC_INT(run), OC_INT(all)), read_variant, variants, error))
        return NULL;
    return g_steal_pointer(&variants);
}

/* Sets `*run` to the latest run with the finding, or checks that the given run has it. */
static bool locate_finding(oc_store *store, int64_t *run, const char *id, GError **error)
{
    int64_t found = 0;
    const char *path = oc_sql_path(store->sql);
    if ((*run != OC_LATEST_RUN && !resolve_run(store, run, error)) ||
        !oc_sql_integer(store->sql,
                        "SELECT max(run) FROM findings JOIN samples USING (run, id)"
                        " WHERE findings.id = ? AND (? OR run = ?)",
                        OC_VALUES(OC_TEXT(id), OC_INT(*run == OC_LATEST_RUN), OC_INT(*run)), &found,
                        error))
        return false;
    if (!found && *run == OC_LATEST_RUN)
        return oc_fail(error, OC_ERROR_INPUT,
                       "%s has no finding '%s' ('opconform findings' lists the ids)", path, id);
    if (!found)
        return oc_fail(error, OC_ERROR_INPUT, "run %" G_GINT64_FORMAT " of %s has no finding '%s'",
                       *run, path, id);
    *run = found;
    return true;
}

static int best_first(const void *left, const void *right)
{
    return oc_finding_compare_samples(*(oc_finding *const *)left, *(oc_finding *const *)right);
}

GPtrArray *oc_store_samples(oc_store *store, int64_t *run, const char *id, GError **error)
{
    g_autoptr(GPtrArray) samples = oc_finding_list_new();
    if (!locate_finding(store, run, id, error) ||
        !oc_sql_query(store->sql, SELECT_SAMPLES " AND id = ? ORDER BY variant",
                      OC_VALUES(OC_INT(*run), OC_TEXT(id)), read_sample, samples, error))
        return NULL;
    g_ptr_array_sort(samples, best_first);
    return g_steal_pointer(&samples);
}

static int by_id_then_best_first(const void *left, const void *right)
{
    int order = strcmp((*(oc_finding *const *)left)->id, (*(oc_finding *const *)right)->id);
    return order ? order : best_first(left, right);
}

GPtrArray *oc_store_every_sample(oc_store *store, int64_t run, bool all, GError **error)
{
    const char *statement = all ? SELECT_SAMPLES : SELECT_SAMPLES " AND contract != 'out'";
    GPtrArray *samples =
        list_of_run(store, run, statement, read_sample, (GDestroyNotify)oc_finding_free, error);
    if (samples)
        g_ptr_array_sort(samples, by_id_then_best_first);
    return samples;
}

static const char select_counts[] = "SELECT op, core, cases, valid, compared, skipped, refusal,"
                                    " family, allowed, allowed_valid, predicted, mispredicted"
                                    " FROM ops WHERE run = ? ORDER BY op";

static bool read_counts(sqlite3_stmt *row, void *list)
{
    cursor at = {row};
    oc_op_counts *counts = g_new(oc_op_counts, 1);
    counts->op = next_text(&at);
    counts->core = next_integer(&at);
    counts->cases = next_integer(&at);
    counts->valid = next_integer(&at);
    counts->compared = next_integer(&at);
    counts->skipped = next_integer(&at);
    counts->refusal = next_text(&at);
    counts->family = next_text(&at);
    counts->allowed = next_integer(&at);
    counts->allowed_valid = next_integer(&at);
    counts->predicted = next_integer(&at);
    counts->mispredicted = next_integer(&at);
    g_ptr_array_add(list, counts);
    return true;
}

static void free_counts(void *item)
{
    oc_op_counts *counts = item;
    g_free((char *)counts->op);
    g_free((char *)counts->refusal);
    g_free((char *)counts->family);
    g_free(counts);
}

GPtrArray *oc_store_op_counts(oc_store *store, int64_t run, GError **error)
{
    return list_of_run(store, run, select_counts, read_counts, free_counts, error);
}

static const char select_skips[] = "SELECT op, lane, device, reason, example, count"
                                   " FROM skips WHERE run = ? ORDER BY op, lane, device, reason";

static bool read_skip(sqlite3_stmt *row, void *list)
{
    cursor at = {row};
    oc_skip *skip = g_new(oc_skip, 1);
    skip->op = next_text(&at);
    skip->lane = next_text(&at);
    skip->device = next_text(&at);
    skip->reason = next_text(&at);
    skip->example = next_text(&at);
    skip->count = next_integer(&at);
    g_ptr_array_add(list, skip);
    return true;
}

static void free_skip(void *item)
{
    oc_skip *skip = item;
    g_free((char *)skip->op);
    g_free((char *)skip->lane);
    g_free((char *)skip->device);
    g_free((char *)skip->reason);
    g_free((char *)skip->example);
    g_free(skip);
}

GPtrArray *oc_store_skips(oc_store *store, int64_t run, GError **error)
{
    return list_of_run(store, run, select_skips, read_skip, free_skip, error);
}
