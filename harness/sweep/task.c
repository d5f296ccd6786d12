#include "harness/sweep/task.h"

#include "cases/generate/floor.h"
#include "cases/model/call.h"
#include "cases/notation/case_file.h"
#include "cases/notation/notation.h"
#include "harness/devices/recorder.h"
#include "harness/sweep/checkpoint.h"
#include "harness/sweep/conformance.h"
#include "harness/sweep/naming.h"
#include "harness/workers/confirm.h"
#include "oracles/judges/backends/general.h"
#include "reports/baseline/failures.h"

typedef struct {
    oc_case *c; /* NULL where none can be made */
    const oc_op *op;
    const char *rule_fault;
    oc_case_range entry; /* empty for a case that feedback has picked */
    bool is_done, skips_compilers;
    oc_verdict *verdict; /* between its trial and the tally */
    oc_batch_result *result;
} task;

static oc_generator generator_for(const oc_sweep_state *state, const oc_assignment *assignment)
{
    const oc_sweep *sweep = state->sweep;
    return (oc_generator){
        sweep->subject->drawing_rules, sweep->seed,        sweep->seeds, assignment->flavour,
        sweep->subject->catalog,       state->program_ops, state->pool,  state->devices};
}

typedef struct {
    oc_worker *worker;
    oc_target target;
} eager_filter;

/* A case that kills eager is taken, or nobody would hear of it. */
static bool eager_takes(const oc_case *c, void *data)
{
    const eager_filter *filter = data;
    oc_observer *observer = oc_worker_observer(filter->worker);
    oc_request eager = oc_eager_request(&(oc_request){c, filter->target});
    bool is_taken = observer->observe(observer, &eager)->outcome != OC_RAISED;
    oc_worker_forget_follow_ups(filter->worker);
    return is_taken;
}

static oc_floor make_floor(const oc_sweep_state *state, const oc_assignment *assignment, int source,
                           oc_worker *worker)
{
    const oc_sweep *sweep = state->sweep;
    const oc_op *op = assignment->is_floor ? sweep->ops->pdata[source] : NULL;
    if (!op || oc_baseline_find_skip(sweep->baseline, op->name))
        return (oc_floor){0};
    oc_generator generator = generator_for(state, assignment);
    eager_filter filter = {worker, g_array_index(sweep->subject->targets, oc_target, 0)};
    return oc_floor_generate(&generator, op, eager_takes, &filter);
}

static task make_task(const oc_sweep_state *state, const oc_assignment *assignment, int source,
                      int64_t place, oc_floor *floor)
{
    const oc_sweep *sweep = state->sweep;
    const oc_subject *subject = sweep->subject;
    int64_t index = oc_scheduler_index(state->scheduler, assignment->track, source, place);
    task made = {
        .entry = {assignment->track, oc_sweep_source_name(sweep, source), place, place + 1}};
    made.is_done = oc_checkpoint_has(state->done, &made.entry);
    if (sweep->cases) {
        const oc_listed_case *listed = sweep->cases->pdata[index];
        made.c = oc_case_copy(listed->c);
        made.skips_compilers = listed->skips_compilers;
        made.op = oc_catalog_find(subject->catalog, oc_case_op(made.c));
        return made;
    }
    oc_generator generator = generator_for(state, assignment);
    made.op = sweep->ops->pdata[source];
    if (assignment->is_floor) {
        made.c = g_steal_pointer(&floor->cases[index]);
        made.rule_fault = floor->faults[index];
    } else {
        made.c = oc_generate(&generator, made.op, index, &made.rule_fault);
    }
    if (made.c)
        made.c->flags = assignment->flags;
    return made;
}

/* Under --count each case is counted, since when an operator is retired depends on timing. */
static void skip_task(const oc_sweep_state *state, int source, const task *skipped,
                      const oc_baseline_row *skip_row)
{
    oc_skipped why = {
        {OC_LANE_EAGER, g_intern_static_string("cpu")},
        skip_row ? OC_SKIPPED_BY_BASELINE : "cases cannot spell one of its arguments",
        (char *)(skip_row ? oc_baseline_cell(skip_row, "reason") : skipped->op->schema)};
    if (!skipped->is_done)
        oc_tally_add_skip(state->tally, skipped->op, &why, &skipped->entry);
    if (!state->sweep->count && !state->sweep->cases)
        oc_scheduler_retire(state->scheduler, source);
}

/* A generated program may trip over a call that only feeds or follows the operator under test.
 * Unless that one was asked for too, it is not this run's business. */
static bool is_stranger(const oc_sweep *sweep, const oc_finding *finding)
{
    const oc_op *op = oc_catalog_find(sweep->subject->catalog, finding->op);
    return oc_baseline_find_skip(sweep->baseline, finding->op) ||
           (!sweep->cases && !oc_is_general(&sweep->subject->plan, finding) &&
            !g_ptr_array_find((GPtrArray *)sweep->ops, op, NULL));
}

static bool has_death(const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++)
        if (oc_finding_is_death(findings->pdata[i]))
            return true;
    return false;
}

/* Such a failure may turn the job red, so it must show again in a fresh process. */
static bool has_unlisted_failure(const oc_sweep_state *state, const GPtrArray *findings)
{
    for (guint i = 0; state->sweep->time_limit_s == 0 && i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        const oc_baseline_row *row = g_hash_table_lookup(state->rows, finding->id);
        if (row && oc_failure_match(row, finding) != OC_FAILURE_KNOWN)
            return true;
    }
    return false;
}

static bool judge_task(const oc_sweep_state *state, oc_worker *worker, const oc_plan *plan,
                       task *next, GError **error)
{
    oc_verdict *verdict = next->verdict = oc_worker_judge(worker, plan, next->c, error);
    oc_recorder *recorder = state->sweep->subject->settings->recorder;
    if (!verdict || (recorder && !oc_recorder_record(recorder, plan, next->c,
                                                     oc_worker_observer(worker), error)))
        return false;
    /* A confirmation will hold as much again. */
    oc_worker_forget_follow_ups(worker);
    if (next->rule_fault) {
        g_clear_pointer(&verdict->rule.example, g_free);
        verdict->rule =
            (oc_rule_record){.fault = OC_RULE_HAS_ERROR, .example = g_strdup(next->rule_fault)};
    }
    return true;
}

static bool needs_confirming(const oc_sweep_state *state, const GPtrArray *findings)
{
    return oc_tally_wants_samples(state->tally, findings) || has_unlisted_failure(state, findings);
}

/* A near miss need not call the operator whose turn it took. */
static const oc_op *counted_op(const oc_sweep *sweep, const task *done)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(done->c, OC_VALUE_CALL);
    if (sweep->cases || oc_calls_include(calls, done->op->name))
        return done->op;
    const oc_op *last = oc_catalog_find(sweep->subject->catalog, oc_case_op(done->c));
    return g_ptr_array_find((GPtrArray *)sweep->ops, last, NULL) ? last : done->op;
}

/* A finding keeps its flags only if it needs some of them. Reduction then says which. */
static bool try_without_flags(const oc_sweep_state *state, oc_worker *worker, const oc_plan *plan,
                              task *next, GError **error)
{
    const GPtrArray *findings = next->verdict->findings;
    if (!next->c->flags || state->sweep->cases || !needs_confirming(state, findings) ||
        oc_naming_is_due(state, next->c, next->verdict))
        return true;
    const char *flags = g_steal_pointer(&next->c->flags);
    g_autoptr(oc_verdict) plain = oc_worker_judge(worker, plan, next->c, error);
    bool shows_all = plain != NULL;
    for (guint i = 0; shows_all && i < findings->len; i++)
        shows_all = oc_findings_find(plain->findings, ((oc_finding *)findings->pdata[i])->id);
    if (!shows_all) {
        next->c->flags = flags;
        return plain != NULL;
    }
    oc_verdict_free(next->verdict);
    next->verdict = g_steal_pointer(&plain);
    return true;
}

static bool settle_task(const oc_sweep_state *state, oc_worker *worker, const oc_plan *plan,
                        task *next, GError **error)
{
    gint64 start = g_get_monotonic_time();
    if (!try_without_flags(state, worker, plan, next, error))
        return false;
    g_autoptr(oc_verdict) verdict = g_steal_pointer(&next->verdict);
    g_autoptr(GPtrArray) named = oc_finding_list_new();
    if (oc_naming_is_due(state, next->c, verdict) &&
        !oc_naming_reduce(state, worker, verdict, named, error))
        return false;
    for (guint i = verdict->findings->len; i-- > 0;)
        if (is_stranger(state->sweep, verdict->findings->pdata[i]))
            g_ptr_array_remove_index(verdict->findings, i);
    /* All of them or none, so that what a confirmation runs does not depend on what came before. */
    bool has_samples = needs_confirming(state, verdict->findings) || needs_confirming(state, named);
    if (has_samples &&
        !(oc_confirm(state->sweep->subject->template, plan, next->c, verdict, error) &&
          oc_naming_confirm(state, named, verdict, error)))
        return false;
    while (named->len > 0)
        g_ptr_array_add(verdict->findings, g_ptr_array_steal_index(named, 0));
    g_autofree char *text = oc_case_print(next->c);
    g_autoptr(GArray) conformance = oc_conformance_counts(plan->catalog, next->c, verdict);
    int new_findings = oc_tally_add(state->tally, counted_op(state->sweep, next), text, verdict,
                                    conformance, has_samples, next->entry.op ? &next->entry : NULL);
    next->result->cases++;
    next->result->confirming_us +=
        has_death(verdict->findings) ? 0 : g_get_monotonic_time() - start;
    next->result->new_findings += new_findings;
    next->result->barren += !verdict->was_compared || (verdict->findings->len > 0 && !new_findings);
    if (has_samples)
        oc_backlog_add(state->backlog, verdict->findings);
    return true;
}

/* Programs that failed come last, since reducing one makes the worker forget the others' graph. */
static bool run_tasks(const oc_sweep_state *state, oc_worker *worker, const oc_plan *plan,
                      task *tasks, guint count, GError **error)
{
    bool sound = true;
    for (task *next = tasks; sound && next < tasks + count; next++)
        sound = next->is_done || (judge_task(state, worker, plan, next, error) &&
                                  (oc_naming_is_due(state, next->c, next->verdict) ||
                                   settle_task(state, worker, plan, next, error)));
    for (task *next = tasks; next < tasks + count; next++) {
        sound = sound && (!next->verdict || settle_task(state, worker, plan, next, error));
        oc_verdict_free(next->verdict);
    }
    return sound;
}

static bool is_ruled_out(const oc_sweep_state *state, oc_worker *worker,
                         const oc_assignment *assignment, const task *made)
{
    if (state->sweep->count || !assignment->compiles || made->is_done)
        return false;
    bool is_out = assignment->track == OC_TRACK_REFUSALS
                      ? oc_known_refusals_rule_out(state->known_refusals, worker,
                                                   &state->sweep->subject->plan, made->c)
                      : oc_known_programs_rule_out(state->known_programs, made->c);
    if (is_out && made->entry.op)
        oc_tally_pass_over(state->tally, &made->entry);
    return is_out;
}

/* Cases that are done stay among `cases`, since the others must share the same graph as ever. */
static void make_tasks(const oc_sweep_state *state, oc_worker *worker, oc_assignment *assignment,
                       task *tasks, GPtrArray *cases)
{
    for (const oc_batch *batch = assignment->batches;
         batch < assignment->batches + assignment->count; batch++) {
        g_auto(oc_floor) floor = make_floor(state, assignment, batch->source, worker);
        for (int i = 0; i < batch->count; i++) {
            task made = make_task(state, assignment, batch->source, batch->first + i, &floor);
            const oc_baseline_row *skip_row =
                oc_baseline_find_skip(state->sweep->baseline, made.op->name);
            if (made.c && !skip_row && !is_ruled_out(state, worker, assignment, &made)) {
                made.result = &assignment->results[batch - assignment->batches];
                tasks[cases->len] = made;
                g_ptr_array_add(cases, made.c);
                continue;
            }
            if (!made.c || skip_row)
                skip_task(state, batch->source, &made, skip_row);
            g_clear_pointer(&made.c, oc_case_free);
        }
    }
}

static bool run_alike(const oc_sweep_state *state, oc_worker *worker, int track, task *tasks,
                      const oc_case *const *cases, guint count, GError **error)
{
    guint first = 0;
    while (first < count && tasks[first].is_done)
        first++;
    if (first == count)
        return true;
    oc_plan plan = state->sweep->subject->plan;
    plan.leading_tracks = state->sweep->cases ? 0 : 1U << track;
    plan.takes_programs_whole = !state->sweep->cases;
    plan.skips_compilers = tasks->skips_compilers;
    oc_worker_prefetch(worker, &plan, cases, (int)count);
    bool sound = run_tasks(state, worker, &plan, tasks, count, error);
    oc_worker_forget(worker);
    return sound;
}

static bool run_scheduled(const oc_sweep_state *state, oc_worker *worker, oc_assignment *assignment,
                          GError **error)
{
    task tasks[OC_LARGEST_BATCH];
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func((GDestroyNotify)oc_case_free);
    make_tasks(state, worker, assignment, tasks, made);
    const oc_case *const *cases = (const oc_case *const *)made->pdata;
    guint compiled = 0;
    while (compiled < made->len && !tasks[compiled].skips_compilers)
        compiled++;
    return made->len == 0 ||
           (run_alike(state, worker, assignment->track, tasks, cases, compiled, error) &&
            run_alike(state, worker, assignment->track, tasks + compiled, cases + compiled,
                      made->len - compiled, error));
}

/* The first `replayed` cases are the corpus's. They run whatever is known, so that it can be
 * pruned. */
static bool run_picked(const oc_sweep_state *state, oc_worker *worker, oc_assignment *assignment,
                       const GPtrArray *picked, guint replayed, GError **error)
{
    task tasks[OC_LARGEST_BATCH];
    const oc_case *cases[OC_LARGEST_BATCH];
    oc_batch_result result = {0};
    guint count = 0;
    for (guint i = 0; i < picked->len; i++) {
        oc_case *c = picked->pdata[i];
        tasks[count] = (task){c, oc_feedback_op_of(state->sweep->feedback, c), .result = &result};
        if (i < replayed || !is_ruled_out(state, worker, assignment, &tasks[count]))
            cases[count++] = c;
    }
    return run_alike(state, worker, assignment->track, tasks, cases, count, error);
}

bool oc_task_run_assignment(const oc_sweep_state *state, oc_worker *worker,
                            oc_assignment *assignment, GError **error)
{
    oc_feedback *feedback = state->sweep->feedback;
    if (!feedback)
        return run_scheduled(state, worker, assignment, error);
    int count = 0;
    for (int i = 0; i < assignment->count; i++)
        count += assignment->batches[i].count;
    oc_generator generator = generator_for(state, assignment);
    g_auto(oc_feedback_batch) batch = oc_feedback_draw(
        feedback, &generator, (oc_track)assignment->track, assignment->flags, count);
    if (!run_picked(state, worker, assignment, batch.cases, batch.replayed->len, error))
        return false;
    oc_feedback_settle(feedback, &batch);
    return batch.is_alone || run_scheduled(state, worker, assignment, error);
}
