#include "harness/replay/backlog.h"

static const double SHARE_OF_TIME = 0.15;

static gboolean is_off;

const GOptionEntry oc_backlog_options[] = {
    {"no-reduce", 0, 0, G_OPTION_ARG_NONE, &is_off, "Keep the cases of findings as they are", NULL},
    {NULL}};

struct oc_backlog {
    const oc_subject *subject;
    GMutex lock;
    GPtrArray *waiting;
    GHashTable *ids; /* waiting or done */
    int jobs;
    /* Time is summed over the workers. */
    gint64 started_us, allowance_us, spent_us;
};

bool oc_backlog_is_off(void)
{
    return is_off;
}

oc_backlog *oc_backlog_new(const oc_subject *subject, double time_limit_s, int jobs)
{
    oc_backlog *backlog = g_new0(oc_backlog, 1);
    backlog->subject = subject;
    g_mutex_init(&backlog->lock);
    backlog->waiting = oc_finding_list_new();
    backlog->ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    backlog->jobs = jobs;
    backlog->started_us = g_get_monotonic_time();
    backlog->allowance_us = (gint64)(time_limit_s * G_USEC_PER_SEC * SHARE_OF_TIME * jobs);
    return backlog;
}

void oc_backlog_free(oc_backlog *backlog)
{
    g_ptr_array_unref(backlog->waiting);
    g_hash_table_unref(backlog->ids);
    g_mutex_clear(&backlog->lock);
    g_free(backlog);
}

void oc_backlog_add(oc_backlog *backlog, const GPtrArray *findings)
{
    for (guint i = 0; !is_off && i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        if (finding->status == OC_FLAKY || finding->contract == OC_CONTRACT_OUT)
            continue;
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&backlog->lock);
        oc_finding *rival = oc_findings_find(backlog->waiting, finding->id);
        bool is_better = rival && oc_finding_compare_samples(finding, rival) < 0;
        if (is_better)
            g_ptr_array_remove(backlog->waiting, rival);
        if (g_hash_table_add(backlog->ids, g_strdup(finding->id)) || is_better)
            g_ptr_array_add(backlog->waiting, oc_finding_copy(finding));
    }
}

static bool is_due(const oc_backlog *backlog, bool is_sweep_done)
{
    if (is_sweep_done || !backlog->allowance_us)
        return is_sweep_done;
    double worked_us = (double)(g_get_monotonic_time() - backlog->started_us) * backlog->jobs;
    return (double)backlog->spent_us <= worked_us * SHARE_OF_TIME;
}

/* Silent wrong answers first, and then the cheap lanes. */
static int rank_of(const oc_finding *finding)
{
    return (oc_finding_is_wrong_value(finding) ? 0 : G_MAXINT16) +
           oc_reduction_trial_effort(finding) * OC_KIND_COUNT + (int)finding->kind;
}

static oc_finding *take(oc_backlog *backlog, bool is_sweep_done, oc_reduction_budget *budget)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&backlog->lock);
    if (backlog->waiting->len == 0 || !is_due(backlog, is_sweep_done))
        return NULL;
    /* With no case left to run, reduction takes time from nothing, and the run's limit ends it. */
    gint64 left_us = (backlog->allowance_us - backlog->spent_us) / backlog->jobs;
    if (backlog->allowance_us && !is_sweep_done)
        budget->deadline_us = g_get_monotonic_time() + MIN(left_us, OC_LONGEST_TIMED_REDUCTION_US);
    guint next = 0;
    for (guint i = 1; i < backlog->waiting->len; i++)
        if (rank_of(backlog->waiting->pdata[i]) < rank_of(backlog->waiting->pdata[next]))
            next = i;
    return g_ptr_array_steal_index(backlog->waiting, next);
}

bool oc_backlog_work(oc_backlog *backlog, oc_worker *const workers[2], bool is_sweep_done,
                     oc_finding **reduced, GError **error)
{
    oc_reduction_budget budget = {OC_EFFORT_IN_A_RUN};
    g_autoptr(oc_finding) finding = take(backlog, is_sweep_done, &budget);
    if (!finding)
        return false;
    gint64 start = g_get_monotonic_time();
    const oc_lane *lane = oc_finding_lane(finding);
    *reduced = oc_reduce(backlog->subject, workers[oc_lane_compiles(lane)], finding, budget, error);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&backlog->lock);
    backlog->spent_us += g_get_monotonic_time() - start;
    return true;
}
