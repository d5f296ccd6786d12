#include "harness/sweep/sweep.h"

#include "cases/call.h"
#include "cases/case_file.h"
#include "harness/devices/tape.h"
#include "harness/reduce/backlog.h"
#include "harness/sweep/agenda.h"
#include "harness/sweep/progress.h"
#include "harness/workers/confirm.h"
#include "harness/workers/stop.h"
#include "harness/workers/toolchain.h"

enum { TICK_US = 250000, TICKS_PER_SAVE = 4, TICKS_PER_PRUNING = 2400 };

typedef struct {
    const oc_sweep *sweep;
    oc_agenda *agenda;
    const oc_partners *partners;
    oc_tally *tally;
    GAsyncQueue *ended; /* each thread puts an item here as it ends */
    oc_backlog *backlog;
} crew;

typedef struct {
    oc_case *c;
    const oc_op *op;
    const char *rule_fault;
} task;

static task make_task(const crew *shared, oc_flavour flavour, int source, int64_t index)
{
    const oc_sweep *sweep = shared->sweep;
    const oc_subject *subject = sweep->subject;
    if (sweep->cases) {
        const oc_case *c = ((const oc_listed_case *)sweep->cases->pdata[index])->c;
        return (task){oc_case_copy(c), oc_catalog_find(subject->catalog, oc_case_op(c))};
    }
    oc_generator generator = {subject->rules, sweep->seed,      sweep->seeds,
                              flavour,        subject->catalog, shared->partners};
    task made = {.op = sweep->ops->pdata[source]};
    made.c = oc_generate(&generator, made.op, index, &made.rule_fault);
    return made;
}

static void retire_op(crew *shared, int source)
{
    const oc_op *op = shared->sweep->ops->pdata[source];
    oc_skipped skipped = {{OC_LANE_EAGER, g_intern_static_string("cpu")},
                          "cases cannot spell one of its arguments",
                          (char *)op->schema};
    oc_tally_add_skip(shared->tally, op, &skipped);
    oc_agenda_retire(shared->agenda, source);
}

/* A generated chain may trip over a call that only feeds or follows the operator under test. Unless
 * that one was asked for too, or reads what the operator wrote, it is not this run's business. */
static void drop_strangers(const oc_sweep *sweep, const task *done, GPtrArray *findings)
{
    bool writes = false;
    for (int p = 0; p < done->op->parameter_count; p++)
        writes |= done->op->parameters[p].is_written;
    for (guint i = findings->len; !sweep->cases && i-- > 0;) {
        const oc_finding *finding = findings->pdata[i];
        const oc_op *op = oc_catalog_find(sweep->subject->catalog, finding->op);
        bool reads_write = writes && g_str_equal(finding->op, oc_case_op(done->c));
        if (op != done->op && !reads_write && !g_ptr_array_find((GPtrArray *)sweep->ops, op, NULL))
            g_ptr_array_remove_index(findings, i);
    }
}

static bool run_task(crew *shared, oc_worker *worker, const oc_plan *plan, const task *next,
                     GError **error)
{
    g_autoptr(oc_verdict) verdict = oc_worker_judge(worker, plan, next->c, error);
    oc_tape *tape = shared->sweep->subject->settings->tape;
    if (!verdict ||
        (tape && !oc_tape_record(tape, plan, next->c, oc_worker_observer(worker), error)))
        return false;
    if (next->rule_fault) {
        g_clear_pointer(&verdict->rule.example, g_free);
        verdict->rule =
            (oc_rule_record){.fault = OC_RULE_HAS_ERROR, .example = g_strdup(next->rule_fault)};
    }
    drop_strangers(shared->sweep, next, verdict->findings);
    oc_tally_sift(shared->tally, verdict);
    if (!oc_confirm(shared->sweep->subject->template, plan, next->c, verdict, error))
        return false;
    oc_tally_add(shared->tally, next->op, verdict);
    oc_backlog_add(shared->backlog, verdict->findings);
    return true;
}

static bool run_assignment(crew *shared, oc_worker *worker, const oc_assignment *assignment,
                           GError **error)
{
    task tasks[OC_LARGEST_BATCH];
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)oc_case_free);
    for (const oc_batch *batch = assignment->batches;
         batch < assignment->batches + assignment->count; batch++)
        for (int i = 0; i < batch->count; i++) {
            tasks[cases->len] =
                make_task(shared, assignment->flavour, batch->source, batch->first + i);
            if (!tasks[cases->len].c) {
                retire_op(shared, batch->source);
                break;
            }
            g_ptr_array_add(cases, tasks[cases->len].c);
        }
    oc_plan plan = shared->sweep->subject->plan;
    plan.leading_lanes = assignment->leading_lanes;
    oc_worker_prefetch(worker, &plan, (const oc_case *const *)cases->pdata, (int)cases->len);
    for (guint i = 0; i < cases->len; i++)
        if (!run_task(shared, worker, &plan, &tasks[i], error))
            return false;
    oc_worker_forget(worker);
    return true;
}

static void reduce_findings(crew *shared, oc_worker *const workers[2], bool is_sweep_done,
                            GError **error)
{
    oc_finding *reduced;
    while (!oc_stop_was_requested() &&
           oc_backlog_work(shared->backlog, workers, is_sweep_done, &reduced, error)) {
        if (reduced)
            oc_tally_add_reduced(shared->tally, reduced);
        oc_finding_free(reduced);
        if (*error)
            oc_stop_request();
    }
}

/* Returns the GError that ended it, if any. */
static void *work(void *data)
{
    crew *shared = data;
    GError *error = NULL;
    /* A compiler takes seconds to warm up, so it gets a process that cheap cases cannot crash. */
    oc_worker *workers[] = {oc_worker_new(shared->sweep->subject->template, 1),
                            oc_worker_new(shared->sweep->subject->template, 1)};
    oc_assignment assignment;
    while (!oc_stop_was_requested() && oc_agenda_take(shared->agenda, &assignment)) {
        gint64 start = g_get_monotonic_time();
        if (!run_assignment(shared, workers[assignment.compiles], &assignment, &error))
            oc_stop_request();
        oc_agenda_charge(shared->agenda, &assignment, g_get_monotonic_time() - start);
        reduce_findings(shared, workers, false, &error);
    }
    reduce_findings(shared, workers, true, &error);
    oc_worker_free(workers[0]);
    oc_worker_free(workers[1]);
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
    g_autofree char *cache = oc_compiler_cache_path();
    g_autoptr(GTimer) timer = g_timer_new();
    for (int working = sweep->jobs, tick = 1; working > 0; tick++) {
        working -= g_async_queue_timeout_pop(shared->ended, TICK_US) != NULL;
        double elapsed_s = g_timer_elapsed(timer, NULL);
        if (sweep->time_limit_s > 0 && elapsed_s >= sweep->time_limit_s)
            oc_stop_request();
        bool is_due = tick % TICKS_PER_SAVE == 0 || working == 0;
        if (is_due && !*error && !oc_tally_save(shared->tally, store, run, error))
            oc_stop_request();
        if (cache && tick % TICKS_PER_PRUNING == 1)
            oc_compiler_cache_prune(cache, OC_COMPILER_CACHE_BYTES);
        oc_progress_show(&progress, elapsed_s, oc_tally_totals(shared->tally));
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

bool oc_sweep_run(const oc_sweep *sweep, oc_store *store, int64_t run, oc_totals *totals,
                  GError **error)
{
    g_autoptr(oc_agenda) agenda = oc_agenda_new(sweep);
    g_autoptr(oc_partners) partners =
        oc_partners_new(sweep->subject->catalog, sweep->subject->rules, sweep->ops);
    g_autoptr(oc_tally) tally = oc_tally_new();
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    g_autoptr(oc_backlog) backlog =
        oc_backlog_new(sweep->subject, sweep->time_limit_s, sweep->jobs);
    crew shared = {sweep, agenda, partners, tally, ended, backlog};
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
