#include "harness/sweep/scheduler.h"

#include "cases/base/rng.h"
#include "harness/sweep/checkpoint.h"

#include "cases/generate/floor.h"

/* Shares are relative, among the tracks of a run. */
static const struct track {
    oc_flavour flavour;
    oc_focus focus;
    int time_share, count_share;
    int worth;      /* of a finding: the slow lanes have fewer, but no other lane can show them */
    bool is_floor;  /* only under --count */
    oc_track payer; /* the track that gives up as many cases as the floor has */
} tracks[OC_TRACK_COUNT] = {
    [OC_TRACK_CALLS] = {OC_FLAVOUR_STATIC, OC_FOCUS_ALL, 10, 129, 1},
    [OC_TRACK_DYNAMIC] = {OC_FLAVOUR_DYNAMIC, OC_FOCUS_RULED, 5, 20, 2},
    [OC_TRACK_UNBACKED] = {OC_FLAVOUR_UNBACKED, OC_FOCUS_RULED, 3, 10, 2},
    [OC_TRACK_GRAPHS] = {OC_FLAVOUR_COMPILED, OC_FOCUS_PROGRAMS, 6, 6, 5},
    [OC_TRACK_KERNELS] = {OC_FLAVOUR_COMPILED_STATIC, OC_FOCUS_LOWERED, 10, 1, 30},
    [OC_TRACK_DYNAMIC_KERNELS] = {OC_FLAVOUR_COMPILED_DYNAMIC, OC_FOCUS_LOWERED, 6, 1, 20},
    /* Fake tensors take most of the first track's time, so decompositions also run without. */
    [OC_TRACK_VALUES] = {OC_FLAVOUR_VALUES, OC_FOCUS_RULED, 2, 0, 5},
    [OC_TRACK_BACKWARD_KERNELS] = {OC_FLAVOUR_COMPILED_GRADIENTS, OC_FOCUS_LOWERED, 6, 1, 30},
    [OC_TRACK_FLOOR] = {OC_FLAVOUR_STATIC, .time_share = 60, .is_floor = true},
    [OC_TRACK_DYNAMIC_FLOOR] = {OC_FLAVOUR_DYNAMIC, .time_share = 14, .is_floor = true,
                                .payer = OC_TRACK_DYNAMIC},
    [OC_TRACK_UNBACKED_FLOOR] = {OC_FLAVOUR_UNBACKED, .time_share = 10, .is_floor = true,
                                 .payer = OC_TRACK_UNBACKED},
    [OC_TRACK_DYNAMIC_KERNELS_FLOOR] = {OC_FLAVOUR_COMPILED_DYNAMIC, .time_share = 6,
                                        .is_floor = true},
    [OC_TRACK_PROGRAMS] = {OC_FLAVOUR_PROGRAMS, OC_FOCUS_PROGRAMS, 24, 1, 30},
    [OC_TRACK_REFUSALS] = {OC_FLAVOUR_MISUSED, OC_FOCUS_REPLACED, 9, 0, 30},
    [OC_TRACK_RESPELLINGS] = {OC_FLAVOUR_RESPELLED, OC_FOCUS_KERNELS, 19, 20, 2},
    [OC_TRACK_DERIVATIVES] = {OC_FLAVOUR_DERIVATIVES, OC_FOCUS_DIFFERENTIABLE, 11, 10, 2},
    /* These are slow to name, so they have a share of their own to use up. */
    [OC_TRACK_NEAR_MISSES] = {OC_FLAVOUR_NEAR_MISSES, OC_FOCUS_PROGRAMS, 5, 1, 10},
    [OC_TRACK_DYNAMIC_PROGRAMS] = {OC_FLAVOUR_DYNAMIC_PROGRAMS, OC_FOCUS_VIEWS, 3, 0, 5},
    [OC_TRACK_HAZARDS] = {OC_FLAVOUR_HAZARDS, OC_FOCUS_HAZARDS, 30, 0, 30},
    [OC_TRACK_EXPORTED_CALLS] = {OC_FLAVOUR_COMPILED_STATIC, OC_FOCUS_RULED, 3, 0, 5},
    [OC_TRACK_CONFORMANCE] = {OC_FLAVOUR_COMPILED_STATIC, OC_FOCUS_CORE, 24, 30, 5},
};

enum { COMPILE_ESTIMATE_US = 250000 };

/* Nothing else finds as much in a second as an operator's first cases in the first track. A vendor
 * wants the core operators first, though. */
static const double FIRST_TURN_FAVOUR = 20;

struct oc_scheduler {
    const oc_sweep *sweep;
    GMutex lock;
    oc_work_queue *queues[OC_TRACK_COUNT]; /* NULL for a track that the run lacks */
    bool is_done[OC_TRACK_COUNT];
    double spent_us[OC_TRACK_COUNT]; /* over the favour that the track had then */
    oc_yield yields[OC_TRACK_COUNT];
    int graph_sizes[OC_TRACK_COUNT]; /* the latest */
    int64_t total;
};

static bool judges(oc_target target, int track)
{
    /* A new device has its conformance table to fill. */
    return target.lane->tracks & 1U << track ||
           (track == OC_TRACK_CONFORMANCE && target.lane == OC_LANE_EAGER &&
            !oc_device_kind_of(target.device).has_driver);
}

/* The last of the run's lanes that judge the track, which is the slowest; or NULL. */
static const oc_lane *last_lane(const oc_sweep *sweep, int track)
{
    const GArray *targets = sweep->subject->targets;
    for (guint i = targets->len; i-- > 0 && (sweep->count || !tracks[track].is_floor);)
        if (judges(g_array_index(targets, oc_target, i), track))
            return g_array_index(targets, oc_target, i).lane;
    return NULL;
}

static bool compiles(const oc_sweep *sweep, int track)
{
    return !sweep->cases && oc_lane_compiles(last_lane(sweep, track));
}

/* Cases that must share a graph go to one shard, and so does a floor. */
static oc_deal deal_of(const oc_sweep *sweep, int track, int source)
{
    bool shares_graphs =
        sweep->cases || tracks[track].is_floor || (sweep->count && compiles(sweep, track));
    return (oc_deal){sweep->shard, source + track, shares_graphs ? OC_CASES_PER_GRAPH : 1};
}

int64_t oc_scheduler_index(const oc_scheduler *scheduler, int track, int source, int64_t place)
{
    return oc_deal_index(deal_of(scheduler->sweep, track, source), place);
}

int64_t oc_scheduler_total(const oc_scheduler *scheduler)
{
    return scheduler->total;
}

static void limit(oc_scheduler *scheduler, int track, int source, int64_t cases)
{
    int64_t places = oc_deal_count(deal_of(scheduler->sweep, track, source), cases);
    oc_work_queue_limit(scheduler->queues[track], source, places);
    scheduler->total += places;
}

/* Goes back to the start of a graph, and lets the operators that have had no turn go first. */
static void skip_what_is_done(oc_scheduler *scheduler, const GArray *done, int source)
{
    for (int track = 0; track < OC_TRACK_COUNT; track++) {
        int64_t lead =
            oc_checkpoint_lead(done, track, oc_sweep_source_name(scheduler->sweep, source));
        if (!scheduler->queues[track] || lead == 0)
            continue;
        oc_work_queue_delay(scheduler->queues[track], source,
                            (double)(compiles(scheduler->sweep, track) ? lead : 1));
        oc_work_queue_skip(scheduler->queues[track], source,
                           lead - lead % deal_of(scheduler->sweep, track, source).block);
    }
}

/* Floors come out of --count as far as it goes: from their own track first, then from any. */
static void pay_for_floor(int64_t cases[OC_TRACK_COUNT], int floor)
{
    int64_t owed = cases[floor];
    for (int turn = -1; turn < OC_TRACK_COUNT; turn++) {
        int payer = turn < 0 ? (int)tracks[floor].payer : turn;
        int64_t paid = tracks[payer].is_floor ? 0 : MIN(owed, cases[payer]);
        cases[payer] -= paid;
        owed -= paid;
    }
}

/* Cuts --count at the running total of the shares, shifted by chance for each operator, so that a
 * small count still gives every track its part over many operators. */
static void divide_count(oc_scheduler *scheduler, int source)
{
    const oc_sweep *sweep = scheduler->sweep;
    const oc_op *op = sweep->ops->pdata[source];
    int64_t total = 0, reached = 0, given = 0, cases[OC_TRACK_COUNT] = {0};
    for (int track = 0; track < OC_TRACK_COUNT; track++)
        total += scheduler->queues[track] ? tracks[track].count_share : 0;
    oc_rng rng = oc_rng_for(sweep->seed, op->name, -1);
    int64_t shift = oc_rng_below(&rng, (int)total);
    for (int track = 0; track < OC_TRACK_COUNT; track++) {
        if (!scheduler->queues[track])
            continue;
        reached += tracks[track].count_share;
        int64_t cut = (sweep->count * reached + shift) / total;
        cases[track] =
            tracks[track].is_floor ? oc_floor_size(op, tracks[track].flavour) : cut - given;
        given = cut;
    }
    for (int track = 0; track < OC_TRACK_COUNT; track++)
        if (tracks[track].is_floor)
            pay_for_floor(cases, track);
    for (int track = 0; track < OC_TRACK_COUNT; track++)
        if (scheduler->queues[track])
            limit(scheduler, track, source, cases[track]);
}

/* The first track gives every operator a turn at once. The others cannot in a short run, so a light
 * operator waits there until the heavy ones have had several. */
static void weigh_ops(const oc_sweep *sweep, int track, oc_work_queue *queue)
{
    for (int i = 0; i < (int)sweep->ops->len; i++) {
        oc_work_queue_weigh(
            queue, i,
            oc_steering_weight(sweep->subject->rules, sweep->ops->pdata[i], tracks[track].focus));
        oc_work_queue_delay(queue, i, track > 0);
    }
}

oc_scheduler *oc_scheduler_new(const oc_sweep *sweep, const GArray *done)
{
    oc_scheduler *scheduler = g_new0(oc_scheduler, 1);
    scheduler->sweep = sweep;
    g_mutex_init(&scheduler->lock);
    if (sweep->cases) {
        scheduler->queues[0] = oc_work_queue_new(1, sweep->cases->len, sweep->seed);
        oc_work_queue_fix_batch(scheduler->queues[0], OC_CASES_PER_GRAPH);
        limit(scheduler, 0, 0, sweep->cases->len);
        skip_what_is_done(scheduler, done, 0);
        return scheduler;
    }
    for (int track = 0; track < OC_TRACK_COUNT; track++) {
        if (!last_lane(sweep, track))
            continue;
        oc_work_queue *queue =
            oc_work_queue_new((int)sweep->ops->len, INT64_MAX, sweep->seed + track % 2);
        scheduler->queues[track] = queue;
        if (compiles(sweep, track) || tracks[track].is_floor)
            oc_work_queue_fix_batch(queue, sweep->count ? OC_CASES_PER_GRAPH : 1);
        weigh_ops(sweep, track, queue);
    }
    for (int source = 0; source < (int)sweep->ops->len; source++) {
        if (sweep->count)
            divide_count(scheduler, source);
        skip_what_is_done(scheduler, done, source);
    }
    return scheduler;
}

void oc_scheduler_free(oc_scheduler *scheduler)
{
    if (!scheduler)
        return;
    for (int track = 0; track < OC_TRACK_COUNT; track++)
        oc_work_queue_free(scheduler->queues[track]);
    g_mutex_clear(&scheduler->lock);
    g_free(scheduler);
}

static double backlog(const oc_scheduler *scheduler, int track)
{
    return scheduler->spent_us[track] / tracks[track].time_share;
}

static int choose_track(const oc_scheduler *scheduler)
{
    int best = -1;
    for (int track = 0; track < OC_TRACK_COUNT; track++)
        if (scheduler->queues[track] && !scheduler->is_done[track] &&
            (best < 0 || backlog(scheduler, track) < backlog(scheduler, best)))
            best = track;
    return best;
}

/* Charged while the work runs, so that not every worker starts to compile at once. */
static double advance_us(const oc_assignment *assignment)
{
    return assignment->compiles ? COMPILE_ESTIMATE_US * assignment->count : 0;
}

/* Under --time a graph takes one case each of several operators. Graphs grow, since a short run
 * cannot wait for a large one. Under --count, what shares a graph must not depend on timing. */
static int count_batches(oc_scheduler *scheduler, int track)
{
    if (!compiles(scheduler->sweep, track) || scheduler->sweep->count)
        return 1;
    int *size = &scheduler->graph_sizes[track];
    bool is_dynamic = tracks[track].flavour == OC_FLAVOUR_COMPILED_DYNAMIC;
    return *size =
               MIN(*size + OC_CASES_PER_GRAPH, is_dynamic ? OC_CASES_PER_GRAPH : OC_LARGEST_BATCH);
}

bool oc_scheduler_take(oc_scheduler *scheduler, oc_assignment *assignment)
{
    const oc_sweep *sweep = scheduler->sweep;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&scheduler->lock);
    for (int track; (track = choose_track(scheduler)) >= 0; scheduler->is_done[track] = true) {
        *assignment = (oc_assignment){track, tracks[track].flavour, compiles(sweep, track),
                                      tracks[track].is_floor};
        assignment->builds_kernels =
            assignment->compiles && oc_lane_has(last_lane(sweep, track), OC_LANE_BUILDS_KERNELS);
        int wanted = count_batches(scheduler, track);
        while (
            assignment->count < wanted &&
            oc_work_queue_take(scheduler->queues[track], &assignment->batches[assignment->count]))
            assignment->count++;
        if (assignment->count > 0) {
            scheduler->spent_us[track] += advance_us(assignment);
            return true;
        }
    }
    return false;
}

static double favour_of(const oc_scheduler *scheduler, const oc_assignment *assignment)
{
    int track = assignment->track;
    if (track == 0 && assignment->batches[0].first == 0 && !scheduler->queues[OC_TRACK_CONFORMANCE])
        return FIRST_TURN_FAVOUR;
    oc_yield all = {0};
    for (const oc_yield *yield = scheduler->yields; yield < scheduler->yields + OC_TRACK_COUNT;
         yield++)
        all = (oc_yield){all.seconds + yield->seconds, all.new_findings + yield->new_findings};
    double favour = oc_yield_favour(scheduler->yields[track], all);
    /* A minute holds so few compiled cases that finding nothing in it says nothing. */
    return assignment->compiles ? MAX(favour, 1) : favour;
}

void oc_scheduler_charge(oc_scheduler *scheduler, const oc_assignment *assignment,
                         int64_t elapsed_us)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&scheduler->lock);
    int track = assignment->track, new_findings = 0;
    for (int i = 0; i < assignment->count; i++) {
        oc_batch_result result = assignment->results[i];
        new_findings += result.new_findings;
        /* Paying for confirmations would starve the very operators that have defects. */
        int64_t running_us = MAX(elapsed_us / assignment->count - result.confirming_us, 0);
        oc_work_queue_charge(scheduler->queues[track], &assignment->batches[i], running_us,
                             oc_steering_price(result, assignment->compiles ? 0 : running_us));
    }
    oc_yield_add(&scheduler->yields[track], (double)elapsed_us / G_USEC_PER_SEC,
                 new_findings * tracks[track].worth);
    scheduler->spent_us[track] +=
        (double)elapsed_us / favour_of(scheduler, assignment) - advance_us(assignment);
}

void oc_scheduler_retire(oc_scheduler *scheduler, int source)
{
    for (int track = 0; track < OC_TRACK_COUNT; track++)
        if (scheduler->queues[track])
            oc_work_queue_retire(scheduler->queues[track], source);
}
