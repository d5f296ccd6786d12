#include "harness/replay/backlog.h"

#include "harness/cli.h"
#include "harness/triage/triage.h"

static const double SHARE_OF_REDUCTION = 0.13, SHARE_OF_TRIAGE = 0.08;

static gboolean skips_reduction, skips_triage;

const GOptionEntry oc_backlog_options[] = {{"no-reduce", 0, 0, G_OPTION_ARG_NONE, &skips_reduction,
                                            "Keep the cases of findings as they are", NULL},
                                           {NULL}};
const GOptionEntry oc_no_triage_option[] = {{"no-triage", 0, 0, G_OPTION_ARG_NONE, &skips_triage,
                                             "Leave the impact of findings untried", NULL},
                                            {NULL}};

typedef struct {
    GPtrArray *waiting;
    int (*rank_of)(const oc_finding *finding); /* the lowest goes first */
    double share;
    gint64 spent_us; /* summed over the workers */
} stage;

struct oc_backlog {
    const oc_subject *subject;
    GMutex lock;
    stage reduction, triage;
    GHashTable *ids; /* waiting or done */
    int jobs;
    gint64 started_us;
    double time_limit_s;
    int lacks_compiler;
};

bool oc_backlog_reduces(void)
{
    return !skips_reduction;
}

bool oc_backlog_triages(void)
{
    return !skips_triage;
}

/* Silent wrong answers first, and then the cheap lanes. */
static int rank_for_reduction(const oc_finding *finding)
{
    return (oc_finding_is_wrong_value(finding) ? 0 : G_MAXINT16) +
           oc_reduction_trial_effort(finding) * OC_KIND_COUNT + (int)finding->kind;
}

/* The cheap experiments first; then those that may show the worst, on the plainest cases. */
static int rank_for_triage(const oc_finding *finding)
{
    enum { STEP = 50 };
    oc_kind kind = finding->kind;
    int promise = kind <= OC_KIND_STRUCTURE || oc_finding_is_death(finding) ? 0
                  : kind == OC_KIND_REJECTS                                 ? 2
                  : kind <= OC_KIND_DATA_DEPENDENT                          ? 3
                                                                            : 4;
    return finding->triage.awaits_compiler ? 1 + promise * STEP + finding->triage.oddity : 0;
}

oc_backlog *oc_backlog_new(const oc_subject *subject, double time_limit_s, int jobs)
{
    oc_backlog *backlog = g_new(oc_backlog, 1);
    *backlog = (oc_backlog){
        .subject = subject,
        .reduction = {oc_finding_list_new(), rank_for_reduction, SHARE_OF_REDUCTION},
        .triage = {oc_finding_list_new(), rank_for_triage, SHARE_OF_TRIAGE},
        .ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .jobs = jobs,
        .started_us = g_get_monotonic_time(),
        .time_limit_s = time_limit_s,
    };
    g_mutex_init(&backlog->lock);
    return backlog;
}

void oc_backlog_free(oc_backlog *backlog)
{
    g_ptr_array_unref(backlog->reduction.waiting);
    g_ptr_array_unref(backlog->triage.waiting);
    g_hash_table_unref(backlog->ids);
    g_mutex_clear(&backlog->lock);
    g_free(backlog);
}

static stage *next_stage(oc_backlog *backlog, const oc_finding *finding)
{
    if (!skips_reduction && !finding->original)
        return &backlog->reduction;
    return skips_triage || oc_triage_is_done(&finding->triage) ? NULL : &backlog->triage;
}

void oc_backlog_add(oc_backlog *backlog, const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        stage *next = next_stage(backlog, finding);
        if (!next || finding->status == OC_FLAKY || finding->contract == OC_CONTRACT_OUT)
            continue;
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&backlog->lock);
        oc_finding *rival = oc_findings_find(next->waiting, finding->id);
        bool is_better = rival && oc_finding_compare_samples(finding, rival) < 0;
        if (is_better)
            g_ptr_array_remove(next->waiting, rival);
        bool is_new = g_hash_table_add(backlog->ids, g_strdup(finding->id));
        if (is_new || is_better)
            g_ptr_array_add(next->waiting, oc_finding_copy(finding));
        /* Eager's crashes and overruns are quick to try, and their reduction may never come. */
        if (is_new && next == &backlog->reduction && !skips_triage && backlog->time_limit_s > 0 &&
            oc_finding_lane(finding) == OC_LANE_EAGER && !oc_finding_is_wrong_value(finding))
            g_ptr_array_add(backlog->triage.waiting, oc_finding_copy(finding));
    }
}

static bool is_due(const oc_backlog *backlog, const stage *of, bool is_sweep_done)
{
    if (is_sweep_done || backlog->time_limit_s == 0)
        return is_sweep_done;
    double worked_us = (double)(g_get_monotonic_time() - backlog->started_us) * backlog->jobs;
    return (double)of->spent_us <= worked_us * of->share;
}

static oc_finding *take(oc_backlog *backlog, stage *from, bool is_sweep_done)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&backlog->lock);
    if (from->waiting->len == 0 || !is_due(backlog, from, is_sweep_done))
        return NULL;
    guint next = 0;
    for (guint i = 1; i < from->waiting->len; i++)
        if (from->rank_of(from->waiting->pdata[i]) < from->rank_of(from->waiting->pdata[next]))
            next = i;
    return g_ptr_array_steal_index(from->waiting, next);
}

/* `next` is the finding if it now waits for triage, and else NULL. */
static void settle(oc_backlog *backlog, stage *of, gint64 start, const oc_finding *next)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&backlog->lock);
    of->spent_us += g_get_monotonic_time() - start;
    if (next && !skips_triage && !oc_triage_is_done(&next->triage))
        g_ptr_array_add(backlog->triage.waiting, oc_finding_copy(next));
}

/* With no case left to run, reduction takes time from nothing, and the run's limit ends it. */
static gint64 deadline_for_reduction(oc_backlog *backlog, bool is_sweep_done)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&backlog->lock);
    gint64 left_us = (gint64)(backlog->time_limit_s * G_USEC_PER_SEC * SHARE_OF_REDUCTION) -
                     backlog->reduction.spent_us / backlog->jobs;
    return backlog->time_limit_s > 0 && !is_sweep_done
               ? g_get_monotonic_time() + MIN(left_us, OC_LONGEST_TIMED_REDUCTION_US)
               : 0;
}

/* A run whose lanes need no compiler must not fail for the lack of one. */
static bool triage(oc_backlog *backlog, oc_worker **worker, oc_finding *finding, GError **error)
{
    bool may_compile = finding->triage.awaits_compiler;
    g_autoptr(GError) failure = NULL;
    if (may_compile && g_atomic_int_get(&backlog->lacks_compiler))
        return false;
    if (oc_triage_finding(backlog->subject, *worker, finding, may_compile, &failure))
        return true;
    if (failure && !may_compile)
        g_propagate_error(error, g_steal_pointer(&failure));
    if (!failure)
        return false;
    if (g_atomic_int_compare_and_exchange(&backlog->lacks_compiler, false, true))
        oc_cli_message("findings that need torch.compile stay untriaged: %s", failure->message);
    oc_worker_free(*worker);
    *worker = oc_worker_new(backlog->subject->template, 1);
    return false;
}

bool oc_backlog_work(oc_backlog *backlog, oc_worker *workers[OC_WORKER_COUNT], bool is_sweep_done,
                     oc_finding **advanced, GError **error)
{
    gint64 start = g_get_monotonic_time();
    g_autoptr(oc_finding) finding = take(backlog, &backlog->reduction, is_sweep_done);
    if (finding) {
        oc_reduction_budget budget = {OC_EFFORT_IN_A_RUN,
                                      deadline_for_reduction(backlog, is_sweep_done)};
        oc_worker *worker = workers[oc_lane_compiles(oc_finding_lane(finding))];
        *advanced = oc_reduce(backlog->subject, worker, finding, budget, error);
        settle(backlog, &backlog->reduction, start, *advanced ? *advanced : finding);
        return true;
    }
    if (!(finding = take(backlog, &backlog->triage, is_sweep_done)))
        return false;
    bool has_run = triage(backlog, &workers[OC_WORKER_FOR_TRIAGE], finding, error);
    settle(backlog, &backlog->triage, start,
           has_run && finding->triage.awaits_compiler ? finding : NULL);
    *advanced = has_run ? g_steal_pointer(&finding) : NULL;
    return true;
}
