#include "harness/sweep/task.h"

#include "cases/call.h"
#include "cases/case_file.h"
#include "harness/devices/tape.h"
#include "harness/sweep/ledger.h"
#include "harness/workers/confirm.h"

typedef struct {
    oc_case *c; /* NULL where none can be made */
    const oc_op *op;
    const char *rule_fault;
    oc_stretch entry;
    bool is_done;
    oc_harvest *harvest;
} task;

static task make_task(const oc_bench *bench, const oc_assignment *assignment, int source,
                      int64_t place)
{
    const oc_sweep *sweep = bench->sweep;
    const oc_subject *subject = sweep->subject;
    int64_t index = oc_agenda_index(bench->agenda, assignment->track, source, place);
    task made = {
        .entry = {assignment->track, oc_sweep_source_name(sweep, source), place, place + 1}};
    made.is_done = oc_ledger_has(bench->done, &made.entry);
    if (sweep->cases) {
        made.c = oc_case_copy(((const oc_listed_case *)sweep->cases->pdata[index])->c);
        made.op = oc_catalog_find(subject->catalog, oc_case_op(made.c));
        return made;
    }
    oc_generator generator = {subject->rules,      sweep->seed,      sweep->seeds,
                              assignment->flavour, subject->catalog, bench->partners};
    made.op = sweep->ops->pdata[source];
    made.c = oc_generate(&generator, made.op, index, &made.rule_fault);
    return made;
}

/* Under --count each case is counted, since when an operator is retired depends on timing. */
static void skip_task(const oc_bench *bench, int source, const task *skipped,
                      const oc_baseline_row *order)
{
    oc_skipped why = {{OC_LANE_EAGER, g_intern_static_string("cpu")},
                      order ? OC_SKIPPED_BY_BASELINE : "cases cannot spell one of its arguments",
                      (char *)(order ? oc_baseline_cell(order, "reason") : skipped->op->schema)};
    if (!skipped->is_done)
        oc_tally_add_skip(bench->tally, skipped->op, &why, &skipped->entry);
    if (!bench->sweep->count && !bench->sweep->cases)
        oc_agenda_retire(bench->agenda, source);
}

/* A generated chain may trip over a call that only feeds or follows the operator under test. Unless
 * that one was asked for too, or reads what the operator wrote, it is not this run's business. */
static bool is_stranger(const oc_sweep *sweep, const task *done, const oc_finding *finding)
{
    if (oc_baseline_find_skip(sweep->baseline, finding->op))
        return true;
    bool writes = false;
    for (int p = 0; p < done->op->parameter_count; p++)
        writes |= done->op->parameters[p].is_written;
    const oc_op *op = oc_catalog_find(sweep->subject->catalog, finding->op);
    bool reads_write = writes && g_str_equal(finding->op, oc_case_op(done->c));
    return !sweep->cases && op != done->op && !reads_write &&
           !g_ptr_array_find((GPtrArray *)sweep->ops, op, NULL);
}

static bool has_death(const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++)
        if (oc_finding_is_death(findings->pdata[i]))
            return true;
    return false;
}

static bool run_task(const oc_bench *bench, oc_worker *worker, const oc_plan *plan,
                     const task *next, GError **error)
{
    g_autoptr(oc_verdict) verdict = oc_worker_judge(worker, plan, next->c, error);
    oc_tape *tape = bench->sweep->subject->settings->tape;
    if (!verdict ||
        (tape && !oc_tape_record(tape, plan, next->c, oc_worker_observer(worker), error)))
        return false;
    /* A confirmation will hold as much again. */
    oc_worker_forget_follow_ups(worker);
    if (next->rule_fault) {
        g_clear_pointer(&verdict->rule.example, g_free);
        verdict->rule =
            (oc_rule_record){.fault = OC_RULE_HAS_ERROR, .example = g_strdup(next->rule_fault)};
    }
    for (guint i = verdict->findings->len; i-- > 0;)
        if (is_stranger(bench->sweep, next, verdict->findings->pdata[i]))
            g_ptr_array_remove_index(verdict->findings, i);
    /* All of them or none, so that what a confirmation runs does not depend on what came before. */
    bool has_samples = oc_tally_wants_samples(bench->tally, verdict->findings);
    gint64 start = g_get_monotonic_time();
    if (has_samples && !oc_confirm(bench->sweep->subject->template, plan, next->c, verdict, error))
        return false;
    int new_findings = oc_tally_add(bench->tally, next->op, verdict, has_samples, &next->entry);
    next->harvest->cases++;
    next->harvest->confirming_us +=
        has_death(verdict->findings) ? 0 : g_get_monotonic_time() - start;
    next->harvest->new_findings += new_findings;
    next->harvest->barren +=
        !verdict->was_compared || (verdict->findings->len > 0 && !new_findings);
    if (has_samples)
        oc_backlog_add(bench->backlog, verdict->findings);
    return true;
}

/* Cases that are done stay among `cases`, since the others must share the same graph as ever. */
static void make_tasks(const oc_bench *bench, oc_assignment *assignment, task *tasks,
                       GPtrArray *cases)
{
    for (const oc_batch *batch = assignment->batches;
         batch < assignment->batches + assignment->count; batch++)
        for (int i = 0; i < batch->count; i++) {
            task made = make_task(bench, assignment, batch->source, batch->first + i);
            const oc_baseline_row *order =
                oc_baseline_find_skip(bench->sweep->baseline, made.op->name);
            if (made.c && !order) {
                made.harvest = &assignment->harvests[batch - assignment->batches];
                tasks[cases->len] = made;
                g_ptr_array_add(cases, made.c);
                continue;
            }
            skip_task(bench, batch->source, &made, order);
            g_clear_pointer(&made.c, oc_case_free);
        }
}

bool oc_task_run_assignment(const oc_bench *bench, oc_worker *worker, oc_assignment *assignment,
                            GError **error)
{
    task tasks[OC_LARGEST_BATCH];
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)oc_case_free);
    make_tasks(bench, assignment, tasks, cases);
    guint first = 0;
    while (first < cases->len && tasks[first].is_done)
        first++;
    if (first == cases->len)
        return true;
    oc_plan plan = bench->sweep->subject->plan;
    plan.leading_lanes = assignment->leading_lanes;
    oc_worker_prefetch(worker, &plan, (const oc_case *const *)cases->pdata, (int)cases->len);
    for (guint i = first; i < cases->len; i++)
        if (!tasks[i].is_done && !run_task(bench, worker, &plan, &tasks[i], error))
            return false;
    oc_worker_forget(worker);
    return true;
}
