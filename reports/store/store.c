/* Opening the store and writing to it. */
#include "reports/store/database.h"
#include "reports/store/store_gate.h"
#include "reports/store/store_private.h"
#include "reports/store/store_runs.h"

#include <stdlib.h>
#include <unistd.h>

oc_store *oc_store_open(const char *path, oc_store_mode mode, GError **error)
{
    oc_sql *sql = oc_database_open(path, mode == OC_STORE_CREATE, &oc_store_schema, error);
    if (!sql)
        return NULL;
    oc_store *store = g_new(oc_store, 1);
    *store = (oc_store){sql, .claims = -1};
    return store;
}

void oc_store_close(oc_store *store)
{
    if (!store)
        return;
    oc_sql_close(store->sql);
    /* Last, because closing any descriptor of a file drops the locks that SQLite has on it. */
    if (store->claims >= 0)
        close(store->claims);
    g_free(store);
}

void oc_run_free(oc_run *run)
{
    if (!run)
        return;
    g_free(run->started);
    g_free(run->finished);
    g_free(run->state);
    json_decref(run->options);
    json_decref(run->settings);
    g_free(run->torch_version);
    g_free(run->torch_revision);
    g_free(run->python);
    g_free(run->host);
    g_free(run);
}

bool oc_run_is_whole(const oc_run *run)
{
    return g_str_equal(run->state, "finished") && !json_object_get(run->options, "shard");
}

static char *timestamp(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
}

static char *dump_object(const json_t *object)
{
    char *dumped = json_dumps(object, JSON_COMPACT | JSON_SORT_KEYS);
    char *text = g_strdup(dumped ? dumped : "{}");
    free(dumped);
    return text;
}

bool oc_store_put_run(oc_store *store, oc_run *run, GError **error)
{
    g_autofree char *options = dump_object(run->options);
    g_autofree char *settings = dump_object(run->settings);
    if (!oc_sql_run(store->sql,
                    "INSERT INTO runs (id, started, finished, state, seed, options, settings,"
                    " torch_version, torch_revision, python, host, swept_ms)"
                    " VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    OC_VALUES(OC_INT(run->id), OC_TEXT(run->started), OC_TEXT(run->finished),
                              OC_TEXT(run->state), OC_INT(run->seed), OC_TEXT(options),
                              OC_TEXT(settings), OC_TEXT(run->torch_version),
                              OC_TEXT(run->torch_revision), OC_TEXT(run->python),
                              OC_TEXT(run->host), OC_INT(run->swept_ms)),
                    error))
        return false;
    run->id = sqlite3_last_insert_rowid(oc_sql_handle(store->sql));
    return true;
}

bool oc_store_start_run(oc_store *store, oc_run *run, GError **error)
{
    run->id = 0;
    g_free(run->started);
    run->started = timestamp();
    g_free(run->state);
    run->state = g_strdup("running");
    return oc_store_put_run(store, run, error);
}

bool oc_store_finish_run(oc_store *store, int64_t run, const char *state, GError **error)
{
    g_autofree char *now = timestamp();
    return oc_store_begin(store, error) &&
           oc_sql_run(store->sql, "UPDATE runs SET finished = ?, state = ? WHERE id = ?",
                      OC_VALUES(OC_TEXT(now), OC_TEXT(state), OC_INT(run)), error) &&
           oc_sql_run(store->sql, "DELETE FROM progress WHERE run = ? AND ? = 'finished'",
                      OC_VALUES(OC_INT(run), OC_TEXT(state)), error) &&
           oc_store_commit(store, error);
}

bool oc_store_begin(oc_store *store, GError **error)
{
    return oc_sql_run(store->sql, "BEGIN IMMEDIATE", NULL, error);
}

bool oc_store_commit(oc_store *store, GError **error)
{
    return oc_sql_run(store->sql, "COMMIT", NULL, error);
}

static bool write_defect(oc_store *store, int64_t run, const oc_finding *finding, GError **error)
{
    return oc_sql_run(store->sql,
                      "INSERT INTO findings (run, id, op, lane, device, output, exception)"
                      " VALUES (?, ?, ?, ?, ?, nullif(?, ?), ?) ON CONFLICT (run, id) DO NOTHING",
                      OC_VALUES(OC_INT(run), OC_TEXT(finding->id), OC_TEXT(finding->op),
                                OC_TEXT(finding->lane), OC_TEXT(finding->device),
                                OC_INT(finding->output), OC_INT(OC_NO_OUTPUT),
                                OC_TEXT(finding->exception)),
                      error);
}

/* For OC_SAMPLE_COLUMNS. */
#define SAMPLE_MARKS "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?"
#define SAMPLE_VALUES(f)                                                                           \
    OC_TEXT((f)->id), OC_TEXT((f)->variant), OC_TEXT((f)->case_text), OC_TEXT((f)->expected),      \
        OC_TEXT((f)->observed), OC_TEXT((f)->dispatcher), OC_TEXT((f)->detail),                    \
        OC_TEXT((f)->source), OC_TEXT((f)->witness), OC_TEXT((f)->at_fault),                       \
        OC_TEXT((f)->claim.respelling), OC_INT((f)->claim.blames_eager),                           \
        OC_TEXT((f)->claim.expected), OC_TEXT((f)->claim.observed), OC_TEXT((f)->claim.place),     \
        OC_TEXT((f)->claim.subject), OC_INT((f)->claim.index), OC_INT((f)->claim.is_alternate),    \
        OC_TEXT(oc_checks[(f)->claim.check].name), OC_TEXT(oc_role_names[(f)->claim.role]),        \
        OC_TEXT(oc_kind_names[(f)->kind]), OC_TEXT(oc_status_names[(f)->status]),                  \
        OC_TEXT(oc_contract_names[(f)->contract])

static bool write_sample(oc_store *store, int64_t run, const oc_finding *finding, GError **error)
{
    return oc_sql_run(store->sql,
                      "REPLACE INTO samples (run, original, matters, stage, stages, "
                      "answered_by, " OC_SAMPLE_COLUMNS ") VALUES (?, ?, ?, ?, ?, ?, " SAMPLE_MARKS
                      ")",
                      OC_VALUES(OC_INT(run), OC_TEXT(finding->original), OC_TEXT(finding->matters),
                                OC_TEXT(finding->stage), OC_TEXT(finding->stages),
                                OC_TEXT(finding->answered_by), SAMPLE_VALUES(finding)),
                      error);
}

bool oc_store_add_failures(oc_store *store, int64_t run, const GPtrArray *failures, bool are_swept,
                           GError **error)
{
    for (guint i = 0; i < failures->len; i++) {
        const oc_finding *one = failures->pdata[i];
        if (!oc_sql_run(store->sql,
                        "REPLACE INTO failures (run, swept, unsteady, " OC_SAMPLE_COLUMNS
                        ") VALUES (?, ?, ?, " SAMPLE_MARKS ")",
                        OC_VALUES(OC_INT(run), OC_INT(are_swept), OC_INT(one->has_unsteady_form),
                                  SAMPLE_VALUES(one)),
                        error))
            return false;
    }
    return true;
}

static bool write_triage(oc_store *store, int64_t run, const oc_finding *finding, GError **error)
{
    const oc_triage *t = &finding->triage;
    return oc_sql_run(store->sql,
                      "REPLACE INTO triage (run, id, impact, oddity, public, impact_note, site,"
                      " kernels, demo, right_answer, wrong_answer, picture)"
                      " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      OC_VALUES(OC_INT(run), OC_TEXT(finding->id),
                                OC_TEXT(oc_impact_names[t->impact]), OC_INT(t->oddity),
                                OC_TEXT(t->public_name), OC_TEXT(t->note), OC_TEXT(t->site),
                                OC_TEXT(t->kernels), OC_TEXT(t->demo), OC_TEXT(t->right),
                                OC_TEXT(t->wrong), OC_TEXT(t->picture)),
                      error);
}

/* Shards triage a finding on different cases, and the worst that any of them saw stands. */
static bool keep_triage(oc_store *store, int64_t run, const oc_finding *finding, GError **error)
{
    const oc_triage *own = &finding->triage;
    if (!oc_triage_is_done(own) && !own->site && !own->kernels)
        return true;
    g_autoptr(GPtrArray) rivals = oc_store_rival_sample(store, run, finding->id, NULL, error);
    if (!rivals)
        return false;
    const oc_triage *rival = rivals->len ? &((const oc_finding *)rivals->pdata[0])->triage : NULL;
    bool wins = !rival || rival->impact == OC_IMPACT_UNTRIAGED ||
                (own->impact != OC_IMPACT_UNTRIAGED && oc_triage_compare(own, rival) <= 0);
    return !wins || write_triage(store, run, finding, error);
}

bool oc_store_set_bisection(oc_store *store, int64_t run, const char *id, const char *first_bad,
                            const char *last_good, GError **error)
{
    return oc_sql_run(
        store->sql, "REPLACE INTO bisections (run, id, first_bad, last_good) VALUES (?, ?, ?, ?)",
        OC_VALUES(OC_INT(run), OC_TEXT(id), OC_TEXT(first_bad), OC_TEXT(last_good)), error);
}

/* A smaller case may well have a longer text. */
static bool is_reduced_further(const oc_finding *finding, const oc_finding *rival)
{
    return finding->original && g_strcmp0(finding->original, rival->original) == 0;
}

bool oc_store_add_sample(oc_store *store, int64_t run, const oc_finding *finding, GError **error)
{
    bool on_its_own = sqlite3_get_autocommit(oc_sql_handle(store->sql));
    if (on_its_own && !oc_store_begin(store, error))
        return false;
    g_autoptr(GPtrArray) rival =
        oc_store_rival_sample(store, run, finding->id, finding->variant, error);
    if (!rival)
        return false;
    bool wins = rival->len == 0 || oc_finding_compare_samples(finding, rival->pdata[0]) <= 0 ||
                is_reduced_further(finding, rival->pdata[0]);
    if (wins &&
        !(write_defect(store, run, finding, error) && write_sample(store, run, finding, error)))
        return false;
    if (!keep_triage(store, run, finding, error))
        return false;
    return !on_its_own || oc_store_commit(store, error);
}

bool oc_store_add_hits(oc_store *store, int64_t run, const char *id, int64_t hits, GError **error)
{
    return oc_sql_run(store->sql,
                      "INSERT INTO hits (run, id, count) VALUES (?, ?, ?)"
                      " ON CONFLICT (run, id) DO UPDATE SET count = count + excluded.count",
                      OC_VALUES(OC_INT(run), OC_TEXT(id), OC_INT(hits)), error);
}

bool oc_store_add_counts(oc_store *store, int64_t run, const oc_op_counts *counts, GError **error)
{
    return oc_sql_run(
        store->sql,
        "INSERT INTO ops (run, op, core, cases, valid, compared, skipped, refusal,"
        " family, allowed, allowed_valid, predicted, mispredicted)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run, op) DO UPDATE SET"
        " core = core OR excluded.core, cases = cases + excluded.cases,"
        " valid = valid + excluded.valid, compared = compared + excluded.compared,"
        " skipped = skipped + excluded.skipped, refusal = coalesce(refusal, excluded.refusal),"
        " family = coalesce(family, excluded.family), allowed = allowed + excluded.allowed,"
        " allowed_valid = allowed_valid + excluded.allowed_valid,"
        " predicted = predicted + excluded.predicted,"
        " mispredicted = mispredicted + excluded.mispredicted",
        OC_VALUES(OC_INT(run), OC_TEXT(counts->op), OC_INT(counts->core), OC_INT(counts->cases),
                  OC_INT(counts->valid), OC_INT(counts->compared), OC_INT(counts->skipped),
                  OC_TEXT(counts->refusal), OC_TEXT(counts->family), OC_INT(counts->allowed),
                  OC_INT(counts->allowed_valid), OC_INT(counts->predicted),
                  OC_INT(counts->mispredicted)),
        error);
}

bool oc_store_add_skip(oc_store *store, int64_t run, const oc_skip *skip, GError **error)
{
    return oc_sql_run(
        store->sql,
        "INSERT INTO skips (run, op, lane, device, reason, count, example)"
        " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run, op, lane, device, reason) DO UPDATE SET"
        " count = count + excluded.count, example = coalesce(example, excluded.example)",
        OC_VALUES(OC_INT(run), OC_TEXT(skip->op), OC_TEXT(skip->lane), OC_TEXT(skip->device),
                  OC_TEXT(skip->reason), OC_INT(skip->count), OC_TEXT(skip->example)),
        error);
}
