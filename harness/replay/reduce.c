#include "harness/replay/reduce.h"

#include "cases/model/call.h"
#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "cases/reduce/steps.h"
#include "cases/rules/ruling.h"
#include "harness/replay/replay.h"
#include "harness/workers/confirm.h"
#include "harness/workers/stop.h"
#include "oracles/findings/causes.h"
#include "oracles/judges/stages.h"
#include "oracles/judges/trial_state.h"
#include "oracles/judges/values/stand_in.h"

#include <string.h>

enum { REFUSAL_EFFORT = 1, CRASH_EFFORT = 40, HANG_EFFORT = 400, LAST_TRIALS = 3 };

/* The C++ compiler takes most of the time of one small graph, and hardly more for ten. */
enum { CANDIDATES_A_GRAPH = 10, SAVING = 4, USUAL_CALLS = 4, MOST_CALLS_MADE_PLAIN = 4 };

/* The effort of naming a program, in trials of a single case. */
enum { TRIALS_FOR_WRONG_VALUES = 14, TRIALS_FOR_OTHERS = 8 };

typedef enum { SHOWS, AGREES, INCONCLUSIVE } answer;

typedef struct {
    oc_step_judge judge;
    const oc_subject *subject;
    oc_worker *worker;
    oc_plan plan;
    oc_target target;
    oc_reduction_budget budget;
    bool needs_eager; /* it ran the first case, so it must run the others */
    oc_finding *first, *best;
    GHashTable *answers; /* by the text of a case */
    GHashTable *told;    /* the texts of the cases that `matters` speaks of */
    GString *matters;    /* about the best case */
    gssize end_of_telling;
    bool is_naming; /* only flags and calls are dropped, and any operator may end up as the last */
    bool shares_graphs;
    oc_step_family family;
    GHashTable *compiled; /* the texts of the cases in the latest shared graph */
    GPtrArray *ahead;     /* while not NULL, candidates are only gathered here */
    bool has_advanced, was_stopped;
    GError **error;
} reduction;

int oc_reduction_trial_effort(const oc_finding *finding)
{
    int effort = oc_finding_lane(finding)->reduction_cost;
    if (finding->kind == OC_KIND_HANG)
        return HANG_EFFORT;
    return finding->kind == OC_KIND_CRASH ? MAX(effort, CRASH_EFFORT) : effort;
}

static bool is_spent(const reduction *r)
{
    return r->was_stopped || r->budget.effort <= 0 ||
           (r->budget.deadline_us && g_get_monotonic_time() > r->budget.deadline_us);
}

static const oc_observation *run_eager(reduction *r, const oc_case *c, int calls)
{
    oc_observer *observer = oc_worker_observer(r->worker);
    oc_request eager = oc_eager_request(&(oc_request){c, r->target, .calls = calls});
    return observer->observe(observer, &eager);
}

static oc_value *result_of(oc_step_judge *judge, const oc_case *c, int call, int item,
                           oc_arena *arena)
{
    return oc_result_stand_in(arena, run_eager((reduction *)judge, c, call + 1), item,
                              OC_MOST_PINNED_ELEMENTS);
}

static const oc_finding *find_defect(const reduction *r, GPtrArray *findings)
{
    const oc_finding *first = r->first;
    for (guint i = 0; r->is_naming && i < findings->len; i++) {
        const oc_finding *seen = findings->pdata[i];
        if (oc_findings_have_one_symptom(first, seen) &&
            (seen->contract != OC_CONTRACT_OUT || first->contract == OC_CONTRACT_OUT))
            return seen;
    }
    const oc_finding *seen = r->is_naming ? NULL : oc_findings_claim(findings, first);
    return seen && (!r->best || oc_finding_is_same_defect(first, seen)) ? seen : NULL;
}

/* Makes the case the best one if it shows the defect. */
static answer try_case(reduction *r, const oc_case *c)
{
    if (!r->shares_graphs)
        oc_worker_forget(r->worker);
    if (r->needs_eager && run_eager(r, c, 0)->outcome == OC_RAISED) {
        r->budget.effort -= REFUSAL_EFFORT;
        return INCONCLUSIVE;
    }
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    /* In a shared graph, tracing the calls is what takes time. */
    int effort = oc_reduction_trial_effort(r->first);
    r->budget.effort -= r->shares_graphs
                            ? effort * MAX((int)calls->len, USUAL_CALLS) / USUAL_CALLS / SAVING
                            : effort;
    /* A case that damages the heap and lives must not get the next one blamed. */
    g_autoptr(oc_worker) own =
        r->first->kind == OC_KIND_CRASH ? oc_worker_new(r->subject->template, 1) : NULL;
    g_autoptr(oc_verdict) verdict = oc_worker_judge(own ? own : r->worker, &r->plan, c, r->error);
    r->was_stopped = !verdict;
    if (!verdict)
        return INCONCLUSIVE;
    const oc_finding *seen = find_defect(r, verdict->findings);
    if (seen) {
        /* An error of a compiler mostly comes before any kernel is built. */
        if (seen->kind == OC_KIND_REJECTS && oc_lane_compiles(r->target.lane))
            r->budget.effort += effort - effort / SAVING;
        oc_finding_free(r->best);
        r->best = oc_finding_copy(seen);
        return SHOWS;
    }
    bool is_clean = verdict->findings->len == 0 && verdict->skipped->len == 0;
    return is_clean && verdict->was_compared && verdict->is_valid ? AGREES : INCONCLUSIVE;
}

static void tell(reduction *r, const oc_candidate *candidate)
{
    if (!g_hash_table_add(r->told, g_strdup(candidate->text)))
        return;
    g_autofree char *line = g_strconcat("agrees when ", candidate->change, "\n", NULL);
    bool leads = candidate->voice == OC_TELLING;
    g_string_insert(r->matters, leads ? r->end_of_telling : -1, line);
    r->end_of_telling += leads ? (gssize)strlen(line) : 0;
}

/* Compiles the next candidates as one graph. */
static void look_ahead(reduction *r)
{
    g_autoptr(oc_case) c = oc_case_parse(r->best->case_text, NULL);
    g_autoptr(GPtrArray) ahead = g_ptr_array_new_with_free_func((GDestroyNotify)oc_case_free);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) changes = g_hash_table_get_keys(r->judge.tried);
    for (const GList *change = changes; change; change = change->next)
        g_hash_table_add(tried, g_strdup(change->data));
    reduction scout = *r;
    scout.judge.tried = tried;
    scout.ahead = ahead;
    g_hash_table_remove_all(r->compiled);
    oc_steps_offer(r->family, c, &scout.judge);
    oc_worker_forget(r->worker);
    oc_worker_prefetch(r->worker, &r->plan, (const oc_case *const *)ahead->pdata, (int)ahead->len);
}

static bool offer(oc_step_judge *judge, const oc_candidate *candidate)
{
    reduction *r = (reduction *)judge;
    const answer *known = g_hash_table_lookup(r->answers, candidate->text);
    if (r->ahead) {
        if (!known && g_hash_table_add(r->compiled, g_strdup(candidate->text)))
            g_ptr_array_add(r->ahead, oc_case_copy(candidate->c));
        return r->ahead->len == CANDIDATES_A_GRAPH;
    }
    if (!known && is_spent(r))
        return true;
    if (!known && r->shares_graphs && !g_hash_table_contains(r->compiled, candidate->text))
        look_ahead(r);
    answer given = known ? *known : try_case(r, candidate->c);
    if (!known)
        g_hash_table_insert(r->answers, g_strdup(candidate->text), g_memdup2(&given, sizeof given));
    if (given == AGREES && candidate->voice != OC_QUIET)
        tell(r, candidate);
    /* A known case that shows it is the best one, or one on the way there. */
    if (given != SHOWS || known)
        return false;
    g_string_truncate(r->matters, 0);
    r->end_of_telling = 0;
    g_hash_table_remove_all(r->told);
    r->has_advanced = true;
    return true;
}

static void exhaust_family(reduction *r, oc_step_family family)
{
    for (bool goes_on = true; goes_on && !is_spent(r);) {
        g_autoptr(oc_case) c = oc_case_parse(r->best->case_text, NULL);
        g_autoptr(GArray) symbols = oc_case_symbols(c);
        r->shares_graphs = oc_lane_shares_graphs(r->target.lane) && symbols->len == 0 &&
                           !oc_finding_is_death(r->first) && r->first->kind != OC_KIND_REJECTS;
        g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
        /* So many calls that are all needed are a pattern, in which each one matters. */
        if (family == OC_STEPS_PLAIN_CALLS && calls->len > MOST_CALLS_MADE_PLAIN)
            return;
        r->family = family;
        goes_on = oc_steps_offer(family, c, &r->judge);
    }
}

/* The last round takes no step, and so tries every change on the final case. */
static void shrink(reduction *r)
{
    do {
        r->has_advanced = false;
        g_hash_table_remove_all(r->judge.tried);
        for (oc_step_family family = 0; family < OC_STEPS_COUNT; family++)
            if (family <= OC_STEPS_CALLS || r->is_naming == (family == OC_STEPS_PLAIN_CALLS))
                exhaust_family(r, family);
    } while (r->has_advanced && !is_spent(r));
    if (!is_spent(r) || r->is_naming || r->first->kind == OC_KIND_HANG)
        return;
    /* Shrinking lists the values that it keeps, which few findings need. */
    r->budget = (oc_reduction_budget){LAST_TRIALS * oc_reduction_trial_effort(r->first)};
    exhaust_family(r, OC_STEPS_DATA);
}

/* Falls back on the first case unless a fresh process shows the best one. */
static bool confirm_best(reduction *r)
{
    if (g_str_equal(r->best->case_text, r->first->case_text))
        return true;
    g_autoptr(oc_case) c = oc_case_parse(r->best->case_text, NULL);
    g_autoptr(oc_verdict) verdict = oc_verdict_new();
    g_ptr_array_add(verdict->findings, g_steal_pointer(&r->best));
    if (!oc_confirm(r->subject->template, &r->plan, c, verdict, r->error))
        return false;
    const oc_finding *seen = oc_findings_find(verdict->findings, r->first->id);
    bool holds = seen && seen->status != OC_FLAKY;
    r->best = oc_finding_copy(holds ? seen : r->first);
    if (!holds)
        g_string_truncate(r->matters, 0);
    return true;
}

/* A case may not shrink into a defect of an earlier lane, unless it has been one all along. */
static bool begin(reduction *r, const oc_case *c, const GArray *pipeline, const GArray *own)
{
    r->plan.leading_lane = r->target.lane;
    r->plan.takes_programs_whole = r->is_naming || oc_finding_is_of_program(r->first);
    /* A lane that the run lacks would explain away what the run reports. */
    r->plan.targets = r->is_naming ? r->subject->targets : pipeline;
    /* The sweep has just seen it, and compiling it alone would cost as much as ten candidates. */
    if (r->is_naming && g_str_equal(r->first->op, oc_case_op(c)))
        r->best = oc_finding_copy(r->first);
    else if (try_case(r, c) != SHOWS && !r->was_stopped && !r->is_naming && pipeline->len > 1) {
        r->plan.targets = own;
        try_case(r, c);
    }
    if (!r->best)
        return false;
    g_hash_table_insert(r->answers, g_strdup(r->best->case_text),
                        g_memdup2(&(answer){SHOWS}, sizeof(answer)));
    /* Texts differ between builds, so later cases are held against what this one says. */
    oc_status status = r->first->status;
    oc_finding_free(r->first);
    r->first = oc_finding_copy(r->best);
    r->first->status = r->best->status = status;
    r->needs_eager = r->first->kind != OC_KIND_CRASH && r->first->kind != OC_KIND_HANG &&
                     run_eager(r, c, 0)->outcome == OC_RETURNED;
    r->judge.device = oc_device_type(r->target.device);
    g_autoptr(oc_ruling) ruling = oc_rule_on(r->subject->drawing_rules, c, 0, r->judge.device);
    r->judge.rules = oc_ruling_refuses(ruling) ? NULL : r->subject->drawing_rules;
    return true;
}

static oc_finding *finish(reduction *r, const oc_finding *found)
{
    if (r->was_stopped || !confirm_best(r))
        return NULL;
    oc_finding *best = r->best;
    g_free(best->variant);
    best->variant = g_strdup(found->variant);
    best->original = g_strdup(found->original ? found->original : found->case_text);
    best->matters = r->matters->len ? g_strchomp(g_strdup(r->matters->str)) : NULL;
    best->hits = found->hits;
    g_autoptr(oc_case) c = oc_case_parse(best->case_text, NULL);
    oc_stages_attribute(&r->plan, c, r->target, oc_worker_observer(r->worker), best);
    oc_worker_forget(r->worker);
    return !oc_worker_is_sound(r->worker, r->error) || oc_stop_was_requested()
               ? NULL
               : g_steal_pointer(&r->best);
}

static oc_finding *name_program(reduction *r)
{
    oc_worker_forget(r->worker);
    if (r->was_stopped)
        return NULL;
    g_autoptr(oc_case) c = oc_case_parse(r->best->case_text, NULL);
    oc_finding_identify_program(r->best, c);
    return g_steal_pointer(&r->best);
}

static oc_finding *reduce(const oc_subject *subject, oc_worker *worker, const oc_finding *finding,
                          oc_reduction_budget budget, bool is_naming, GError **error)
{
    g_autoptr(GArray) own = oc_replay_targets(subject, finding);
    g_autoptr(oc_case) c = oc_case_parse(finding->case_text, error);
    if (!c || own->len == 0)
        return NULL;
    const char *breakdown = oc_plan_breakdown(&subject->plan, oc_finding_lane(finding));
    if (breakdown) {
        oc_fail(error, OC_ERROR_ENVIRONMENT, "%s", breakdown);
        return NULL;
    }
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) compiled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) matters = g_string_new(NULL);
    reduction r = {
        .judge = {subject->catalog, .tried = tried, .offer = offer, .result_of = result_of},
        .subject = subject,
        .worker = worker,
        .plan = subject->plan,
        .target = g_array_index(own, oc_target, 0),
        .budget = budget,
        .first = oc_finding_copy(finding),
        .answers = answers,
        .told = told,
        .matters = matters,
        .is_naming = is_naming,
        .compiled = compiled,
        .error = error,
    };
    g_autoptr(GArray) pipeline = oc_stages_up_to(r.target);
    oc_finding *reduced = NULL;
    if (begin(&r, c, pipeline, own)) {
        shrink(&r);
        reduced = is_naming ? name_program(&r) : finish(&r, finding);
    }
    oc_finding_free(r.first);
    oc_finding_free(r.best);
    return reduced;
}

oc_finding *oc_reduce(const oc_subject *subject, oc_worker *worker, const oc_finding *finding,
                      oc_reduction_budget budget, GError **error)
{
    return reduce(subject, worker, finding, budget, false, error);
}

oc_finding *oc_reduce_to_name(const oc_subject *subject, oc_worker *worker,
                              const oc_finding *finding, bool is_timed, GError **error)
{
    int trials = oc_finding_is_wrong_value(finding) ? TRIALS_FOR_WRONG_VALUES : TRIALS_FOR_OTHERS;
    oc_reduction_budget budget = {trials * oc_reduction_trial_effort(finding),
                                  is_timed ? g_get_monotonic_time() + OC_LONGEST_TIMED_REDUCTION_US
                                           : 0};
    return reduce(subject, worker, finding, budget, true, error);
}
