#include "harness/sweep/sweep.h"

#include "cases/model/call.h"
#include "cases/notation/case_file.h"
#include "harness/devices/recorder.h"
#include "harness/sweep/checkpoint.h"
#include "harness/sweep/flag_search.h"
#include "harness/sweep/patterns.h"
#include "harness/sweep/progress.h"
#include "harness/sweep/recheck.h"
#include "harness/sweep/task.h"
#include "harness/workers/stop.h"
#include "harness/workers/toolchain.h"

#include <malloc.h>
#include <stdatomic.h>

enum { TICK_US = 250000, TICKS_PER_SAVE = 4, TICKS_PER_CORPUS = 40, TICKS_PER_PRUNING = 2400 };
enum { REACH_PERIOD_S = 600 };

typedef struct {
    oc_sweep_state state;
    const GPtrArray *rows; /* of the baseline, to replay before anything else */
    atomic_uint rows_taken, rows_done;
    GAsyncQueue *ended;    /* each thread puts an item here as it ends */
    oc_flag_search *flags; /* in a timed sweep of generated cases */
} thread_state;

const char *oc_sweep_source_name(const oc_sweep *sweep, int source)
{
    return sweep->cases ? "" : ((const oc_op *)sweep->ops->pdata[source])->name;
}

static void recheck_rows(thread_state *shared, oc_worker *const *workers, GError **error)
{
    for (guint i; !oc_stop_was_requested() && (i = shared->rows_taken++) < shared->rows->len;) {
        const oc_baseline_row *row = shared->rows->pdata[i];
        if (!oc_recheck_row(&shared->state, row, workers[oc_recheck_compiles(row)], error))
            oc_stop_request();
        shared->rows_done++;
    }
}

static void follow_up(const oc_sweep_state *state, oc_worker *workers[OC_WORKER_COUNT],
                      bool is_sweep_done, GError **error)
{
    oc_finding *reduced;
    while (!oc_stop_was_requested() &&
           oc_backlog_work(state->backlog, workers, is_sweep_done, &reduced, error)) {
        if (reduced)
            oc_tally_add_reduced(state->tally, reduced);
        oc_finding_free(reduced);
        if (*error)
            oc_stop_request();
    }
}

/* Returns the GError that ended it, if any. */
static void *work(void *data)
{
    thread_state *shared = data;
    const oc_sweep_state *state = &shared->state;
    GError *error = NULL;
    /* A compiler takes seconds to warm up, so it gets a process that cheap cases cannot crash. */
    oc_worker *workers[OC_WORKER_COUNT];
    for (int i = 0; i < OC_WORKER_COUNT; i++)
        workers[i] = oc_worker_new(state->sweep->subject->template, 1);
    oc_feedback *feedback = state->sweep->feedback;
    oc_feedback_listener heard = oc_feedback_listen(feedback);
    for (int i = 0; feedback && i < OC_WORKER_FOR_TRIAGE; i++)
        oc_worker_report_to(workers[i], &heard.listener);
    recheck_rows(shared, workers, &error);
    oc_assignment assignment;
    while (!oc_stop_was_requested() && oc_scheduler_take(state->scheduler, &assignment)) {
        gint64 start = g_get_monotonic_time();
        heard.track = assignment.track;
        heard.has_hit = heard.has_news = false;
        bool tries_flags = shared->flags && assignment.builds_kernels;
        assignment.flags = tries_flags ? oc_flag_search_take(shared->flags) : NULL;
        if (!oc_task_run_assignment(state, workers[assignment.compiles], &assignment, &error))
            oc_stop_request();
        heard.track = -1;
        int price = feedback ? oc_feedback_price(feedback, &heard) : 1;
        gint64 elapsed_us = g_get_monotonic_time() - start;
        oc_scheduler_charge(state->scheduler, &assignment, elapsed_us * price);
        if (tries_flags)
            oc_flag_search_charge(shared->flags, assignment.flags, elapsed_us, heard.has_news);
        follow_up(state, workers, false, &error);
        if (feedback)
            oc_feedback_trim(feedback, workers);
    }
    follow_up(state, workers, true, &error);
    for (int i = 0; i < OC_WORKER_COUNT; i++)
        oc_worker_free(workers[i]);
    g_async_queue_push(shared->ended, shared);
    return error;
}

/* A case's recording is stored before the checkpoint calls the case done. */
static bool save(const oc_sweep_state *state, oc_store *store, int64_t run, double swept_s,
                 GError **error)
{
    oc_recorder *recorder = state->sweep->subject->settings->recorder;
    oc_tally_seal(state->tally);
    return (!recorder || oc_recorder_flush(recorder, error)) &&
           oc_tally_save(state->tally, store, run, swept_s, error);
}

/* Keeps the time, shows progress and saves, until every thread has ended. The time of a run starts
 * once the baseline is replayed, and goes on from where an earlier start left it. */
static void supervise(thread_state *shared, oc_store *store, const oc_run *run, GError **error)
{
    const oc_sweep *sweep = shared->state.sweep;
    oc_tally *tally = shared->state.tally;
    oc_progress progress = {sweep->time_limit_s, oc_scheduler_total(shared->state.scheduler)};
    g_autofree char *cache = oc_compiler_cache_path();
    g_autoptr(GTimer) timer = g_timer_new();
    double swept_s = (double)run->swept_ms / 1000, elapsed_s = 0;
    for (int working = sweep->jobs, tick = 1, reaches = 0; working > 0; tick++) {
        working -= g_async_queue_timeout_pop(shared->ended, TICK_US) != NULL;
        double before_s = elapsed_s;
        elapsed_s = g_timer_elapsed(timer, NULL);
        progress.rows_left = shared->rows->len - shared->rows_done;
        swept_s += progress.rows_left ? 0 : elapsed_s - before_s;
        if (sweep->time_limit_s > 0 && swept_s >= sweep->time_limit_s)
            oc_stop_request();
        bool is_due = tick % TICKS_PER_SAVE == 0 || working == 0;
        if (is_due && !*error && !save(&shared->state, store, run->id, swept_s, error))
            oc_stop_request();
        if (sweep->feedback && tick % TICKS_PER_CORPUS == 0 && !*error &&
            !oc_feedback_save_corpus(sweep->feedback, error))
            oc_stop_request();
        if (sweep->feedback && elapsed_s >= (reaches + 1) * REACH_PERIOD_S &&
            !oc_stop_was_requested()) {
            reaches++;
            if (!oc_feedback_save_reach(sweep->feedback, store, run->id, error))
                oc_stop_request();
        }
#ifdef __GLIBC__
        /* The catalog's JSON and each large case leave free pages in the middle of the heap. */
        if (is_due)
            malloc_trim(0);
#endif
        if (cache && tick % TICKS_PER_PRUNING == 1)
            oc_compiler_cache_prune(cache, OC_COMPILER_CACHE_BYTES);
        oc_progress_show(&progress, elapsed_s, swept_s, oc_tally_totals(tally));
    }
    oc_progress_end();
}

static void list_ops(const oc_sweep *sweep, oc_tally *tally)
{
    const oc_subject *subject = sweep->subject;
    for (guint i = 0; i < (sweep->cases ? sweep->cases : sweep->ops)->len; i++) {
        const oc_listed_case *listed = sweep->cases ? sweep->cases->pdata[i] : NULL;
        const oc_op *op = listed ? oc_catalog_find(subject->catalog, oc_case_op(listed->c))
                                 : sweep->ops->pdata[i];
        const oc_op_rule *fitted = oc_rulebook_find(subject->rules, op->name);
        g_autofree char *family = fitted ? oc_rule_family(fitted->rule) : NULL;
        oc_tally_add_op(tally, op, family);
    }
}

static bool run_threads(thread_state *shared, oc_store *store, const oc_run *run, GError **error)
{
    int jobs = shared->state.sweep->jobs;
    g_autofree GThread **threads = g_new(GThread *, jobs);
    for (int i = 0; i < jobs; i++)
        threads[i] = g_thread_new("sweep", work, shared);
    GError *first = NULL;
    supervise(shared, store, run, &first);
    for (int i = 0; i < jobs; i++) {
        g_autoptr(GError) failure = g_thread_join(threads[i]);
        /* A scheduler signals every process of a job, so the workers' end is then no failure. */
        if (!first && !oc_stop_was_signalled())
            first = g_steal_pointer(&failure);
    }
    if (first)
        g_propagate_error(error, first);
    return !first;
}

/* Takes up an earlier start: its counts, its samples, and the findings that it left waiting. */
static bool recall(oc_tally *tally, oc_backlog *backlog, oc_store *store, int64_t run,
                   GError **error)
{
    g_autoptr(GPtrArray) samples = oc_store_every_sample(store, run, true, error);
    g_autoptr(GPtrArray) op_counts = samples ? oc_store_op_counts(store, run, error) : NULL;
    g_autoptr(GPtrArray) best = op_counts ? oc_store_findings(store, run, false, error) : NULL;
    if (!best)
        return false;
    oc_tally_recall(tally, samples, op_counts);
    oc_backlog_add(backlog, best);
    return true;
}

/* Rules know the types that have a driver, and other devices are held to the CPU's. */
static GPtrArray *list_drawn_types(const GArray *targets)
{
    GPtrArray *types = g_ptr_array_new();
    for (guint i = 0; i < targets->len; i++) {
        oc_target target = g_array_index(targets, oc_target, i);
        bool is_known = oc_device_kind_of(target.device).has_driver && !target.needs_other_answer;
        const char *type = oc_device_type(is_known ? target.device : "cpu");
        if (!g_ptr_array_find(types, type, NULL))
            g_ptr_array_add(types, (char *)type);
    }
    return types;
}

bool oc_sweep_run(const oc_sweep *sweep, oc_store *store, const oc_run *run, GError **error)
{
    g_autoptr(oc_tally) tally = oc_tally_new(sweep->time_limit_s == 0);
    g_autoptr(oc_backlog) backlog =
        oc_backlog_new(sweep->subject, sweep->time_limit_s, sweep->jobs);
    g_autoptr(GArray) done = oc_store_case_ranges(store, run->id, error);
    g_autoptr(GHashTable) replays = done ? oc_store_replays(store, run->id, error) : NULL;
    if (!replays || !recall(tally, backlog, store, run->id, error))
        return false;
    oc_checkpoint_tidy(done);
    g_autoptr(oc_scheduler) scheduler = oc_scheduler_new(sweep, done);
    /* Under --count an operator has the same cases whichever others are run with it. */
    g_autoptr(oc_program_ops) program_ops = oc_program_ops_new(
        sweep->subject->catalog, sweep->subject->rules, sweep->count ? NULL : sweep->ops);
    g_autoptr(GPtrArray) rows = oc_recheck_list(sweep, replays);
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    g_autoptr(GHashTable) by_id = oc_baseline_index(sweep->baseline);
    g_autoptr(oc_known_programs) known = oc_known_programs_new(sweep->subject->catalog);
    g_autoptr(oc_known_refusals) refusals = oc_known_refusals_new();
    g_autoptr(oc_program_pool) pool = oc_patterns_gather(sweep);
    g_autoptr(GPtrArray) devices = list_drawn_types(sweep->subject->targets);
    const json_t *config = json_object_get(sweep->subject->settings->stored, "config");
    g_autoptr(oc_flag_search) flags =
        sweep->count || sweep->cases ? NULL : oc_flag_search_new(config, sweep->feedback != NULL);
    thread_state shared = {{sweep, scheduler, program_ops, done, tally, backlog, by_id, known,
                            refusals, pool, devices},
                           rows,
                           .ended = ended,
                           .flags = flags};
    list_ops(sweep, tally);
    bool sound = run_threads(&shared, store, run, error);
    oc_stop_withdraw();
    return sound &&
           (!sweep->feedback || (oc_feedback_save_corpus(sweep->feedback, error) &&
                                 oc_feedback_save_reach(sweep->feedback, store, run->id, error)));
}
