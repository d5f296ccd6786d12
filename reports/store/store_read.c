/* Reading the store. Each reader takes its columns in the order of the SELECT beside it. */
#include "oracles/findings/grouping.h"
#include "reports/store/store_gate.h"
#include "reports/store/store_private.h"
#include "reports/store/store_runs.h"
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

/* A list of what `reader` makes of each row. */
static GPtrArray *list_rows(oc_store *store, const char *statement, const oc_sql_value *values,
                            oc_sql_reader reader, GDestroyNotify free_item, GError **error)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(free_item);
    bool is_read = oc_sql_query(store->sql, statement, values, reader, list, error);
    return is_read ? g_steal_pointer(&list) : NULL;
}

/* The run is the statement's one parameter. */
static GPtrArray *list_of_run(oc_store *store, int64_t run, const char *statement,
                              oc_sql_reader reader, GDestroyNotify free_item, GError **error)
{
    if (!resolve_run(store, &run, error))
        return NULL;
    return list_rows(store, statement, OC_VALUES(OC_INT(run)), reader, free_item, error);
}

#define SELECT_RUNS                                                                                \
    "SELECT id, started, finished, state, seed, options, settings, torch_version, torch_revision," \
    " python, host, swept_ms FROM runs"

static bool read_run(sqlite3_stmt *row, void *list)
{
    cursor at = {row};
    oc_run *run = g_new0(oc_run, 1);
    g_ptr_array_add(list, run);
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
    g_autoptr(GPtrArray) found = list_of_run(store, run, SELECT_RUNS " WHERE id = ?", read_run,
                                             (GDestroyNotify)oc_run_free, error);
    /* Another process may have just deleted it. */
    if (found && found->len == 0)
        oc_fail(error, OC_ERROR_INPUT, "%s no longer has that run", oc_sql_path(store->sql));
    return found && found->len ? g_ptr_array_steal_index(found, 0) : NULL;
}

GPtrArray *oc_store_runs(oc_store *store, GError **error)
{
    return list_rows(store, SELECT_RUNS " ORDER BY id DESC", NULL, read_run,
                     (GDestroyNotify)oc_run_free, error);
}

#define SELECT_FROM(table, own_columns)                                                            \
    "SELECT op, lane, device, output, exception, hits.count, first_bad, last_good,"                \
    " coalesce(impact, 'untriaged'), oddity, public, impact_note, site, kernels, demo,"            \
    " right_answer, wrong_answer, picture, " own_columns ", " OC_SAMPLE_COLUMNS " FROM " table     \
    " JOIN findings USING (run, id) LEFT JOIN hits USING (run, id)"                                \
    " LEFT JOIN triage USING (run, id) LEFT JOIN bisections USING (run, id) WHERE run = ?"
#define SELECT_SAMPLES SELECT_FROM("samples", "original, matters, stage, stages, answered_by, 0")
#define SELECT_FAILURES SELECT_FROM("failures", "NULL, NULL, NULL, NULL, NULL, unsteady")

static bool next_claim(cursor *at, oc_claim *claim)
{
    claim->respelling = next_text(at);
    claim->blames_eager = next_integer(at);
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

static bool next_triage(cursor *at, oc_triage *triage)
{
    int impact = next_name(at, oc_impact_names, OC_IMPACT_COUNT);
    triage->impact = (oc_impact)MAX(impact, 0);
    triage->oddity = (int)next_integer(at);
    char **const texts[] = {&triage->public_name, &triage->note,  &triage->site,  &triage->kernels,
                            &triage->demo,        &triage->right, &triage->wrong, &triage->picture};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = next_text(at);
    return impact >= 0;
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
    sample->first_bad = next_text(&at);
    sample->last_good = next_text(&at);
    bool has_impact = next_triage(&at, &sample->triage);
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
    sample->at_fault = next_text(&at);
    bool is_known = next_claim(&at, &sample->claim);
    int kind = next_name(&at, oc_kind_names, OC_KIND_COUNT);
    int status = next_name(&at, oc_status_names, OC_STATUS_COUNT);
    int contract = next_name(&at, oc_contract_names, OC_CONTRACT_COUNT);
    if (!is_known || !has_impact || kind < 0 || status < 0 || contract < 0)
        return false;
    sample->kind = (oc_kind)kind;
    sample->status = (oc_status)status;
    sample->contract = (oc_contract)contract;
    return true;
}

static GPtrArray *list_samples(oc_store *store, const char *statement, const oc_sql_value *values,
                               GError **error)
{
    return list_rows(store, statement, values, read_sample, (GDestroyNotify)oc_finding_free, error);
}

GPtrArray *oc_store_rival_sample(oc_store *store, int64_t run, const char *id, const char *variant,
                                 GError **error)
{
    return list_samples(store,
                        SELECT_SAMPLES " AND id = ? AND variant = coalesce(?, variant) LIMIT 1",
                        OC_VALUES(OC_INT(run), OC_TEXT(id), OC_TEXT(variant)), error);
}

GPtrArray *oc_store_failures(oc_store *store, int64_t run, bool are_swept, GError **error)
{
    return list_samples(store,
                        SELECT_FAILURES " AND swept = ? ORDER BY id, length(case_text), case_text",
                        OC_VALUES(OC_INT(run), OC_INT(are_swept)), error);
}

static int in_listing_order(const void *left, const void *right)
{
    return oc_finding_compare(*(oc_finding *const *)left, *(oc_finding *const *)right);
}

GPtrArray *oc_store_findings(oc_store *store, int64_t run, bool all, GError **error)
{
    g_autoptr(GPtrArray) samples = oc_store_every_sample(store, run, all, error);
    if (!samples)
        return NULL;
    GPtrArray *findings = oc_finding_list_new();
    const oc_finding *best = NULL;
    for (guint i = 0; i < samples->len; i++)
        if (!best || !g_str_equal(best->id, ((oc_finding *)samples->pdata[i])->id)) {
            best = samples->pdata[i];
            g_ptr_array_add(findings, g_steal_pointer(&samples->pdata[i]));
        }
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

static int by_id_then_best_first(const void *left, const void *right)
{
    const oc_finding *a = *(oc_finding *const *)left, *b = *(oc_finding *const *)right;
    int order = strcmp(a->id, b->id);
    return order ? order : oc_finding_compare_samples(a, b);
}

static GPtrArray *sorted(GPtrArray *samples)
{
    if (samples)
        g_ptr_array_sort(samples, by_id_then_best_first);
    return samples;
}

GPtrArray *oc_store_samples(oc_store *store, int64_t *run, const char *id, GError **error)
{
    if (!locate_finding(store, run, id, error))
        return NULL;
    return sorted(list_samples(store, SELECT_SAMPLES " AND id = ? ORDER BY variant",
                               OC_VALUES(OC_INT(*run), OC_TEXT(id)), error));
}

GPtrArray *oc_store_every_sample(oc_store *store, int64_t run, bool all, GError **error)
{
    if (!resolve_run(store, &run, error))
        return NULL;
    return sorted(list_samples(store,
                               SELECT_SAMPLES " AND (? OR contract != 'out') ORDER BY id, variant",
                               OC_VALUES(OC_INT(run), OC_INT(all)), error));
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
