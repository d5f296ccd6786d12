#include "harness/run/old_build.h"

#include "harness/cli.h"
#include "harness/replay/replay.h"
#include "harness/workers/stop.h"
#include "reports/baseline/standing.h"

typedef struct {
    const oc_finding *sample;
    oc_replay replay;
    bool is_done;
    GError *failure;
} job;

typedef struct {
    oc_replayer *replayer;
    GAsyncQueue *ended;
} replay_queue;

static GPtrArray *list_undated(const oc_standings *standings)
{
    GPtrArray *samples = g_ptr_array_new();
    for (guint i = 0; i < standings->list->len; i++) {
        const GPtrArray *unlisted = ((const oc_standing *)standings->list->pdata[i])->unlisted;
        for (guint k = 0; k < unlisted->len; k++) {
            oc_finding *sample = unlisted->pdata[k];
            if (!oc_replays_find(standings->replays, sample->id, sample->variant))
                g_ptr_array_add(samples, sample);
        }
    }
    return samples;
}

static void run_job(void *item, void *data)
{
    job *next = item;
    replay_queue *shared = data;
    next->is_done = !oc_stop_was_requested() &&
                    oc_replayer_run(shared->replayer, next->sample, &next->replay, &next->failure);
    g_async_queue_push(shared->ended, next);
}

static void record(oc_store *store, int64_t run, job *ended, GError **first)
{
    oc_replay_record replay = {ended->sample->id, ended->sample->variant, ended->replay.outcome};
    replay.note = replay.outcome == OC_REPLAY_CANNOT_RUN ? ended->replay.note : NULL;
    if (!*first && ended->is_done)
        oc_store_add_replay(store, run, &replay, first);
    if (!*first && !oc_stop_was_signalled())
        *first = g_steal_pointer(&ended->failure);
    if (*first)
        oc_stop_request();
    oc_replay_clear(&ended->replay);
    g_clear_error(&ended->failure);
}

static bool replay_all(oc_replayer *replayer, const GPtrArray *samples, oc_store *store,
                       int64_t run, int threads, GError **error)
{
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    replay_queue shared = {replayer, ended};
    g_autofree job *jobs = g_new0(job, samples->len);
    GThreadPool *pool = g_thread_pool_new(run_job, &shared, threads, false, NULL);
    for (guint i = 0; i < samples->len; i++) {
        jobs[i].sample = samples->pdata[i];
        g_thread_pool_push(pool, &jobs[i], NULL);
    }
    GError *first = NULL;
    for (guint i = 0; i < samples->len; i++)
        record(store, run, g_async_queue_pop(ended), &first);
    g_thread_pool_free(pool, false, true);
    if (first)
        g_propagate_error(error, first);
    return !first;
}

bool oc_old_build_replay(oc_store *store, const oc_run *run, const char *python, int jobs,
                         GError **error)
{
    if (!python || oc_stop_was_signalled())
        return true;
    g_autoptr(GPtrArray) no_counts = g_ptr_array_new();
    g_autoptr(oc_standings) standings =
        oc_standings_load(store, run, no_counts, NULL, oc_options.all, error);
    if (!standings)
        return false;
    g_autoptr(GPtrArray) samples = list_undated(standings);
    if (samples->len == 0)
        return true;
    g_autoptr(oc_replayer) replayer = oc_replayer_start(python, run->settings, samples, error);
    if (oc_stop_was_signalled()) {
        g_clear_error(error);
        return true;
    }
    if (!replayer)
        return false;
    /* Taken as it is, a build that does not start would make a regression of everything. */
    if (replayer->obstacle)
        return oc_fail(error, OC_ERROR_ENVIRONMENT, "--baseline-python %s: %s", python,
                       replayer->obstacle);
    oc_cli_message("replaying %u unlisted case%s on PyTorch %s", samples->len,
                   samples->len == 1 ? "" : "s", replayer->version);
    return replay_all(replayer, samples, store, run->id, jobs, error);
}
