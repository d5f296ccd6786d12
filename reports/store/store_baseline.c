#include "reports/store/store_baseline.h"

#include "reports/store/store_private.h"

#include <stdlib.h>

const char *const oc_replay_outcome_names[] = {"shows", "passes", "cannot run"};

bool oc_store_add_baseline(oc_store *store, int64_t run, const GPtrArray *baseline, GError **error)
{
    bool sound = true;
    for (guint i = 0; sound && i < baseline->len; i++) {
        const oc_baseline_row *row = baseline->pdata[i];
        char *cells = json_dumps(row->cells, JSON_COMPACT);
        sound = oc_sql_run(
            store->sql,
            "INSERT INTO baseline (run, position, id, cells) VALUES (?, ?, nullif(?, ''), ?)",
            OC_VALUES(OC_INT(run), OC_INT(i), OC_TEXT(row->finding->id), OC_TEXT(cells)), error);
        free(cells);
    }
    return sound;
}

bool oc_store_add_replay(oc_store *store, int64_t run, const oc_replay_record *replay,
                         GError **error)
{
    return oc_sql_run(store->sql,
                      "REPLACE INTO replays (run, id, variant, outcome, note)"
                      " VALUES (?, ?, ?, ?, ?)",
                      OC_VALUES(OC_INT(run), OC_TEXT(replay->id), OC_TEXT(replay->variant),
                                OC_TEXT(oc_replay_outcome_names[replay->outcome]),
                                OC_TEXT(replay->note)),
                      error);
}

static bool read_row(sqlite3_stmt *row, void *baseline)
{
    json_t *cells = json_loads(oc_sql_text(row, 0), 0, NULL);
    return cells && oc_baseline_add(baseline, cells);
}

GPtrArray *oc_store_baseline(oc_store *store, int64_t run, GError **error)
{
    g_autoptr(GPtrArray) baseline = oc_baseline_new();
    if (!oc_sql_query(store->sql, "SELECT cells FROM baseline WHERE run = ? ORDER BY position",
                      OC_VALUES(OC_INT(run)), read_row, baseline, error))
        return NULL;
    return g_steal_pointer(&baseline);
}

static char *key_of(const char *id, const char *variant)
{
    return g_strconcat(id, " ", variant, NULL);
}

static void free_replay(void *item)
{
    oc_replay_record *replay = item;
    g_free((char *)replay->id);
    g_free((char *)replay->variant);
    g_free((char *)replay->note);
    g_free(replay);
}

static bool read_replay(sqlite3_stmt *row, void *replays)
{
    int outcome =
        oc_name_index(oc_replay_outcome_names, OC_REPLAY_CANNOT_RUN + 1, oc_sql_text(row, 2));
    if (outcome < 0)
        return false;
    oc_replay_record *replay = g_new(oc_replay_record, 1);
    *replay = (oc_replay_record){g_strdup(oc_sql_text(row, 0)), g_strdup(oc_sql_text(row, 1)),
                                 (oc_replay_outcome)outcome, g_strdup(oc_sql_text(row, 3))};
    g_hash_table_insert(replays, key_of(replay->id, replay->variant), replay);
    return true;
}

GHashTable *oc_store_replays(oc_store *store, int64_t run, GError **error)
{
    g_autoptr(GHashTable) replays =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_replay);
    if (!oc_sql_query(store->sql, "SELECT id, variant, outcome, note FROM replays WHERE run = ?",
                      OC_VALUES(OC_INT(run)), read_replay, replays, error))
        return NULL;
    return g_steal_pointer(&replays);
}

const oc_replay_record *oc_replays_find(GHashTable *replays, const char *id, const char *variant)
{
    g_autofree char *key = key_of(id, variant);
    return g_hash_table_lookup(replays, key);
}
