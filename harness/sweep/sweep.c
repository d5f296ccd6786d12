#include "harness/sweep/sweep.h"

#include "cases/call.h"
#include "cases/case_file.h"
#include "cases/generate/generator.h"
#include "harness/sweep/progress.h"
#include "harness/sweep/schedule.h"
#include "harness/workers/confirm.h"
#include "harness/workers/stop.h"

enum { TICK_US = 250000, TICKS_PER_SAVE = 4 };

typedef struct {
    const oc_sweep *sweep;
    oc_schedule *schedule;
    oc_tally *tally;
    GAsyncQueue *ended; /* each thread puts an item here as it ends */
} crew;

static oc_case *make_case(const oc_sweep *sweep, int source, int64_t index, const char **rule_fault)
{
    *rule_fault = NULL;
    if (sweep->cases)
        return oc_case_copy(((const oc_listed_case *)sweep->cases->pdata[index])->c);
    oc_generator generator = {sweep->subject->rules, sweep->seed, .seeds = sweep->seeds};
    return oc_generate(&generator, sweep->ops->pdata[source], index, rule_fault);
}

static void retire_op(crew *shared, int source)
{
    const oc_op *op = shared->sweep->ops->pdata[source];
    oc_skipped skipped = {{OC_LANE_EAGER, g_intern_static_string("cpu")},
                          "cases cannot spell one of its arguments",
                          (char *)op->schema};
    oc_tally_add_skip(shared->tally, op, &skipped);
    oc_schedule_retire(shared->schedule, source);
}

static bool run_case(crew *shared, oc_worker *worker, const oc_case *c, const char *rule_fault,
                     GError **error)
{
    const oc_subject *subject = shared->sweep->subject;
    g_autoptr(oc_verdict) verdict = oc_worker_judge(worker, &subject->plan, c, error);
    if (!verdict)
        return false;
    if (rule_fault) {
        g_clear_pointer(&verdict->rule.example, g_free);
        verdict->rule =
            (oc_rule_record){.fault = OC_RULE_HAS_ERROR, .example = g_strdup(rule_fault)};
    }
    oc_tally_sift(shared->tally, verdict);
    if (!oc_confirm(subject->template, &subject->plan, c, verdict, error))
        return false;
    oc_tally_add(shared->tally, oc_catalog_find(subject->catalog, oc_case_op(c)), verdict);
    return true;
}

static bool run_batch(crew *shared, oc_worker *worker, const oc_batch *batch, GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)oc_case_free);
    const char *rule_faults[OC_LARGEST_BATCH];
    for (int i = 0; i < batch->count; i++) {
        oc_case *c = make_case(shared->sweep, batch->source, batch->first + i, &rule_faults[i]);
        if (!c) {
            retire_op(shared, batch->source);
            break;
        }
        g_ptr_array_add(cases, c);
    }
    oc_worker_prefetch(worker, &shared->sweep->subject->plan, (const oc_case *const *)cases->pdata,
                       (int)cases->len);
    for (guint i = 0; i < cases->len; i++)
        if (!run_case(shared, worker, cases->pdata[i], rule_faults[i], error))
            return false;
    oc_worker_forget(worker);
    return true;
}

/* Returns the GError that ended it, if any. */
static void *work(void *data)
{
    crew *shared = data;
    GError *error = NULL;
    oc_worker *worker = oc_worker_new(shared->sweep->subject->template, 1);
    oc_batch batch;
    while (!oc_stop_was_requested() && oc_schedule_take(shared->schedule, &batch)) {
        gint64 start = g_get_monotonic_time();
        if (!run_batch(shared, worker, &batch, &error))
            oc_stop_request();
        oc_schedule_charge(shared->schedule, &batch, g_get_monotonic_time() - start);
    }
    oc_worker_free(worker);
    g_async_queue_push(shared->ended, shared);
    return error;
}

static int64_t total_cases(const oc_sweep *sweep)
{
    return sweep->cases ? sweep->cases->len : sweep->count * sweep->ops->len;
}

/* Keeps the time, shows progress and saves, until every thread has ended. */
static void supervise(crew *shared, oc_store *store, int64_t run, GError **error)
{
    const oc_sweep *sweep = shared->sweep;
    oc_progress progress = {sweep->time_limit_s, total_cases(sweep)};
    g_autoptr(GTimer) timer = g_timer_new();
    for (int working = sweep->jobs, tick = 1; working > 0; tick++) {
        working -= g_async_queue_timeout_pop(shared->ended, TICK_US) != NULL;
        double elapsed_s = g_timer_elapsed(timer, NULL);
        if (sweep->time_limit_s > 0 && elapsed_s >= sweep->time_limit_s)
            oc_stop_request();
        bool is_due = tick % TICKS_PER_SAVE == 0 || working == 0;
        if (is_due && !*error && !oc_tally_save(shared->tally, store, run, error))
            oc_stop_request();
        oc_progress_show(&progress, elapsed_s, oc_tally_totals(shared->tally));
    }
    oc_progress_end();
}

static oc_schedule *make_schedule(const oc_sweep *sweep)
{
    if (sweep->cases)
        return oc_schedule_new(1, sweep->cases->len, sweep->seed);
    return oc_schedule_new((int)sweep->ops->len, sweep->count ? sweep->count : INT64_MAX,
                           sweep->seed);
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

bool oc_sweep_run(const oc_sweep *sweep, oc_store *store, int64_t run, oc_totals *totals,
                  GError **error)
{
    g_autoptr(oc_schedule) schedule = make_schedule(sweep);
    g_autoptr(oc_tally) tally = oc_tally_new();
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    crew shared = {sweep, schedule, tally, ended};
    list_ops(sweep, tally);

    g_autofree GThread **threads = g_new(GThread *, sweep->jobs);
    for (int i = 0; i < sweep->jobs; i++)
        threads[i] = g_thread_new("sweep", work, &shared);
    GError *first = NULL;
    supervise(&shared, store, run, &first);
    for (int i = 0; i < sweep->jobs; i++) {
        g_autoptr(GError) failure = g_thread_join(threads[i]);
        if (!first)
            first = g_steal_pointer(&failure);
    }
    *totals = oc_tally_totals(tally);
    if (first)
        g_propagate_error(error, first);
    return !first;
}
