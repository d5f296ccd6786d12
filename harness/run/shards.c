#include "harness/run/shards.h"

#include "harness/cli.h"
#include "harness/replay/seal.h"
#include "harness/run/identity.h"
#include "reports/store/snapshot.h"

#include <string.h>

typedef struct oc_shard_part {
    const char *path;
    oc_snapshot *snapshot;
} part;

void oc_shards_free(oc_shards *shards)
{
    for (int i = 0; i < shards->count; i++)
        oc_snapshot_free(shards->parts[i].snapshot);
    g_free(shards->parts);
    oc_run_free(shards->merged);
    g_free(shards);
}

static json_t *token_of(const oc_run *run)
{
    return json_object_get(run->options, "token");
}

static bool check_same_run(const part *first, const oc_run *run, const char *path, GError **error)
{
    const oc_run *model = first->snapshot->run;
    g_autofree char *difference = oc_identity_compare(model, run);
    if (difference)
        return oc_fail(error, OC_ERROR_INPUT,
                       "%s and %s hold shards of different runs: they differ in %s", first->path,
                       path, difference);
    if (!json_equal(json_object_get(model->settings, "cpu_capability"),
                    json_object_get(run->settings, "cpu_capability")))
        oc_cli_message("%s and %s ran on CPUs with different instruction sets", first->path, path);
    return true;
}

static bool add_part(oc_shards *shards, const char *path, const oc_run *run, GError **error)
{
    oc_shard shard = oc_run_shard(run);
    if (shards->first && !check_same_run(shards->first, run, path, error))
        return false;
    if (!shards->first) {
        shards->count = shard.count;
        shards->parts = g_new0(part, shard.count);
        shards->first = &shards->parts[shard.number - 1];
    }
    part *slot = &shards->parts[shard.number - 1];
    if (slot->snapshot && !json_equal(token_of(slot->snapshot->run), token_of(run)))
        return oc_fail(error, OC_ERROR_INPUT, "%s and %s each hold a shard %d/%d; leave one out",
                       slot->path, path, shard.number, shard.count);
    /* Of two copies of one shard, one may be from before it was resumed. */
    if (slot->snapshot && oc_run_is_finished(slot->snapshot->run))
        return true;
    oc_snapshot_free(slot->snapshot);
    *slot = (part){path, oc_snapshot_load(path, run->id, true, error)};
    return slot->snapshot != NULL;
}

static bool read_database(oc_shards *shards, const char *path, GError **error)
{
    g_autoptr(oc_store) store = oc_store_open(path, OC_STORE_EXISTING, error);
    g_autoptr(GPtrArray) runs = store ? oc_store_runs(store, error) : NULL;
    if (!runs)
        return false;
    g_autofree bool *is_taken = g_new0(bool, OC_MOST_SHARDS + 1);
    const oc_run *latest = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const oc_run *run = runs->pdata[i];
        int number = oc_run_shard(run).number;
        if (!number || is_taken[number])
            continue;
        latest = latest ? latest : run;
        g_autofree char *difference = oc_identity_compare(latest, run);
        is_taken[number] = !difference;
        if (!difference && !add_part(shards, path, run, error))
            return false;
    }
    return latest || oc_fail(error, OC_ERROR_INPUT,
                             "%s holds no shard ('opconform run --shard I/N' makes one)", path);
}

static void widen(char **bound, const char *moment, int direction)
{
    if (moment && (!*bound || strcmp(moment, *bound) * direction > 0)) {
        g_free(*bound);
        *bound = g_strdup(moment);
    }
}

static oc_run *describe_merged_run(const oc_shards *shards)
{
    const oc_run *model = shards->first->snapshot->run;
    g_autofree char *gaps = oc_shards_name_gaps(shards);
    oc_run *run = g_new(oc_run, 1);
    *run = (oc_run){.state = g_strdup(gaps ? "interrupted" : "finished"),
                    .seed = model->seed,
                    .options = json_deep_copy(model->options),
                    .settings = json_deep_copy(model->settings),
                    .torch_version = g_strdup(model->torch_version),
                    .torch_revision = g_strdup(model->torch_revision),
                    .python = g_strdup(model->python),
                    .host = g_strdup(model->host)};
    json_t *tokens = json_object();
    for (const part *each = shards->parts; each < shards->parts + shards->count; each++) {
        if (!each->snapshot)
            continue;
        const oc_run *shard = each->snapshot->run;
        json_object_set_new(tokens, json_string_value(token_of(shard)),
                            json_boolean(oc_run_is_finished(shard)));
        /* The seal is the first shard's. None is made here, so a merge vouches for nothing new. */
        if (!oc_run_is_own(shard))
            json_object_del(run->options, "seal");
        widen(&run->started, shard->started, -1);
        widen(&run->finished, shard->finished, 1);
        run->swept_ms = MAX(run->swept_ms, shard->swept_ms);
    }
    json_object_del(run->options, "shard");
    json_object_del(run->options, "token");
    json_object_set_new(run->options, "merged", tokens);
    return run;
}

oc_shards *oc_shards_read(char **paths, GError **error)
{
    g_autoptr(oc_shards) shards = g_new0(oc_shards, 1);
    for (char **path = paths; *path; path++)
        if (!read_database(shards, *path, error))
            return NULL;
    g_assert(shards->first);
    shards->merged = describe_merged_run(shards);
    return g_steal_pointer(&shards);
}

char *oc_shards_name_gaps(const oc_shards *shards)
{
    g_autoptr(GString) gaps = g_string_new(NULL);
    for (int i = 0; i < shards->count; i++) {
        const part *each = &shards->parts[i];
        if (each->snapshot && oc_run_is_finished(each->snapshot->run))
            continue;
        g_string_append_printf(gaps, "%sshard %d/%d ", gaps->len ? ", " : "", i + 1, shards->count);
        if (each->snapshot)
            g_string_append_printf(gaps, "in %s is unfinished", each->path);
        else
            g_string_append(gaps, "is missing");
    }
    return gaps->len ? g_strdup(gaps->str) : NULL;
}

/* Whether the new merge has every shard of the earlier one, and none in an earlier state. */
static bool supersedes(const oc_run *merged, const oc_run *earlier)
{
    json_t *tokens = json_object_get(earlier->options, "merged"), *was_finished;
    const char *token;
    json_object_foreach (tokens, token, was_finished) {
        const json_t *is_finished =
            json_object_get(json_object_get(merged->options, "merged"), token);
        if (!is_finished || (json_is_true(was_finished) && !json_is_true(is_finished)))
            return false;
    }
    return tokens != NULL;
}

/* `kept` gets the samples of the run that is replaced, which someone may have reduced, triaged or
 * bisected since. */
static bool make_room(oc_run *merged, oc_store *store, GPtrArray **kept, GError **error)
{
    g_autoptr(GPtrArray) runs = oc_store_runs(store, error);
    for (guint i = 0; runs && i < runs->len; i++) {
        const oc_run *earlier = runs->pdata[i];
        if (supersedes(merged, earlier)) {
            merged->id = earlier->id;
            return (*kept = oc_store_every_sample(store, earlier->id, true, error)) &&
                   oc_store_delete_run(store, earlier->id, error);
        }
    }
    return runs != NULL;
}

static bool copy_samples(const GPtrArray *samples, oc_store *store, int64_t run, GError **error)
{
    bool sound = true;
    for (guint i = 0; sound && i < samples->len; i++) {
        const oc_finding *one = samples->pdata[i];
        sound = oc_store_add_sample(store, run, one, error) &&
                (!one->first_bad || oc_store_set_bisection(store, run, one->id, one->first_bad,
                                                           one->last_good, error));
    }
    return sound;
}

static bool copy_results(const oc_snapshot *from, oc_store *store, int64_t run, GError **error)
{
    bool sound = copy_samples(from->standings->samples, store, run, error);
    for (guint i = 0; sound && i < from->findings->len; i++) {
        const oc_finding *finding = from->findings->pdata[i];
        sound = oc_store_add_hits(store, run, finding->id, finding->hits, error);
    }
    for (guint i = 0; sound && i < from->op_counts->len; i++)
        sound = oc_store_add_counts(store, run, from->op_counts->pdata[i], error);
    for (guint i = 0; sound && i < from->skips->len; i++)
        sound = oc_store_add_skip(store, run, from->skips->pdata[i], error);
    for (guint i = 0; sound && i < from->conformance->len; i++)
        sound = oc_store_add_conformance(
            store, run, &g_array_index(from->conformance, oc_conformance_count, i), error);
    for (guint i = 0; sound && i < from->reach->len; i++)
        sound = oc_store_add_reach(store, run, &g_array_index(from->reach, oc_function_reach, i),
                                   error);
    const GArray *lanes = from->standings->coverage.now;
    for (guint i = 0; sound && i < lanes->len; i++)
        sound =
            oc_store_add_lane_counts(store, run, &g_array_index(lanes, oc_lane_counts, i), error);
    return sound &&
           oc_store_add_failures(store, run, from->standings->swept_failures, true, error) &&
           oc_store_add_failures(store, run, from->standings->replayed_failures, false, error);
}

static bool copy_part(const part *from, oc_store *store, int64_t run, GError **error)
{
    g_autoptr(oc_store) source = oc_store_open(from->path, OC_STORE_EXISTING, error);
    return source && copy_results(from->snapshot, store, run, error) &&
           oc_store_copy_device_rows(store, run, source, from->snapshot->run->id, error);
}

static bool copy_replays(const oc_snapshot *from, oc_replay_outcome outcome, oc_store *store,
                         int64_t run, GError **error)
{
    GHashTableIter entries;
    void *replay;
    g_hash_table_iter_init(&entries, from->standings->replays);
    while (g_hash_table_iter_next(&entries, NULL, &replay))
        if (((const oc_replay_record *)replay)->outcome == outcome &&
            !oc_store_add_replay(store, run, replay, error))
            return false;
    return true;
}

bool oc_shards_write(oc_shards *shards, const GPtrArray *baseline, oc_store *store, GError **error)
{
    /* Each overwrites those before: one case that passes on the old build proves a regression. */
    static const oc_replay_outcome by_weight[] = {OC_REPLAY_CANNOT_RUN, OC_REPLAY_SHOWS,
                                                  OC_REPLAY_PASSES};
    oc_run *run = shards->merged;
    const GPtrArray *rows = baseline ? baseline : shards->first->snapshot->standings->baseline;
    g_autoptr(GPtrArray) kept = NULL;
    bool sound = oc_store_begin(store, error) && make_room(run, store, &kept, error) &&
                 oc_store_put_run(store, run, error) &&
                 oc_store_add_baseline(store, run->id, rows, error);
    for (int i = 0; sound && i < shards->count; i++)
        sound = !shards->parts[i].snapshot || copy_part(&shards->parts[i], store, run->id, error);
    for (size_t k = 0; k < G_N_ELEMENTS(by_weight); k++)
        for (int i = 0; sound && i < shards->count; i++) {
            const oc_snapshot *from = shards->parts[i].snapshot;
            sound = !from || copy_replays(from, by_weight[k], store, run->id, error);
        }
    return sound && (!kept || copy_samples(kept, store, run->id, error)) &&
           oc_store_commit(store, error);
}
