#include "harness/sweep/tally.h"

#include "harness/sweep/checkpoint.h"
#include "reports/baseline/failures.h"
#include "reports/store/store_conformance.h"
#include "reports/store/store_gate.h"

/* A variant whose sample is flaky gets this many chances of a better one. */
enum { MOST_FLAKY_SAMPLES = 3 };

/* What the store has not seen yet. Its texts are in the arena. */
typedef struct {
    oc_arena *arena;
    GHashTable *counts; /* oc_op to oc_op_counts */
    GHashTable *skips;  /* key to oc_skip */
    GHashTable *hits;   /* id to int64_t */
    GHashTable *lanes;  /* key to oc_lane_counts */
    GPtrArray *samples, *swept_failures, *replayed_failures;
    GArray *ranges, *replays, *conformance;
} unsaved;

struct oc_tally {
    GMutex lock;
    bool is_exhaustive;
    unsaved *pending, *sealed;
    GHashTable *attempts; /* sample key to the number of samples taken */
    GHashTable *ids;
    oc_totals totals;
};

static unsaved *unsaved_new(void)
{
    unsaved *u = g_new(unsaved, 1);
    *u = (unsaved){oc_arena_new(),
                   g_hash_table_new(NULL, NULL),
                   g_hash_table_new(g_str_hash, g_str_equal),
                   g_hash_table_new(g_str_hash, g_str_equal),
                   g_hash_table_new(g_str_hash, g_str_equal),
                   oc_finding_list_new(),
                   oc_finding_list_new(),
                   oc_finding_list_new(),
                   g_array_new(false, false, sizeof(oc_case_range)),
                   g_array_new(false, false, sizeof(oc_replay_record)),
                   g_array_new(false, false, sizeof(oc_conformance_count))};
    return u;
}

static void unsaved_free(unsaved *u)
{
    g_hash_table_unref(u->counts);
    g_hash_table_unref(u->skips);
    g_hash_table_unref(u->hits);
    g_hash_table_unref(u->lanes);
    g_ptr_array_unref(u->samples);
    g_ptr_array_unref(u->swept_failures);
    g_ptr_array_unref(u->replayed_failures);
    g_array_unref(u->ranges);
    g_array_unref(u->replays);
    g_array_unref(u->conformance);
    oc_arena_free(u->arena);
    g_free(u);
}

oc_tally *oc_tally_new(bool is_exhaustive)
{
    oc_tally *tally = g_new0(oc_tally, 1);
    g_mutex_init(&tally->lock);
    tally->is_exhaustive = is_exhaustive;
    tally->pending = unsaved_new();
    tally->attempts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    tally->ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return tally;
}

void oc_tally_free(oc_tally *tally)
{
    if (!tally)
        return;
    unsaved_free(tally->pending);
    g_clear_pointer(&tally->sealed, unsaved_free);
    g_hash_table_unref(tally->attempts);
    g_hash_table_unref(tally->ids);
    g_mutex_clear(&tally->lock);
    g_free(tally);
}

static oc_op_counts *counts_of(unsaved *u, const oc_op *op)
{
    oc_op_counts *counts = g_hash_table_lookup(u->counts, op);
    if (!counts) {
        counts = oc_arena_array(u->arena, oc_op_counts, 1);
        counts->op = op->name;
        counts->core = oc_op_has_tag(op, "core");
        g_hash_table_insert(u->counts, (oc_op *)op, counts);
    }
    return counts;
}

static void *entry_of(unsaved *u, GHashTable *table, const char *key, size_t bytes)
{
    void *entry = g_hash_table_lookup(table, key);
    if (!entry) {
        entry = oc_arena_alloc(u->arena, bytes);
        g_hash_table_insert(table, oc_arena_text(u->arena, key), entry);
    }
    return entry;
}

static void count_hit(unsaved *u, const oc_finding *finding)
{
    (*(int64_t *)entry_of(u, u->hits, finding->id, sizeof(int64_t)))++;
}

static void count_skip(unsaved *u, const oc_op *op, const char *lane, const oc_skipped *skipped)
{
    const char *device = skipped->target.device;
    g_autofree char *key = g_strjoin("|", op->name, lane, device, skipped->reason, NULL);
    oc_skip *skip = entry_of(u, u->skips, key, sizeof *skip);
    if (!skip->op)
        *skip = (oc_skip){op->name, lane, device, skipped->reason,
                          oc_arena_text(u->arena, skipped->example)};
    skip->count++;
}

static void count_comparisons(unsaved *u, const oc_op *op, const char *case_text,
                              const oc_verdict *verdict)
{
    guint32 hash = oc_text_hash(case_text);
    for (guint i = 0; i < verdict->comparisons->len; i++) {
        const oc_comparisons *made = &g_array_index(verdict->comparisons, oc_comparisons, i);
        const char *lane = made->target.lane->name;
        const char *device = oc_device_type(made->target.device);
        g_autofree char *key = g_strjoin("|", op->name, lane, device, NULL);
        oc_lane_counts *counts = entry_of(u, u->lanes, key, sizeof *counts);
        if (!counts->op)
            *counts = (oc_lane_counts){op->name, lane, device};
        counts->tried += made->tried;
        counts->compared += verdict->was_cut_short ? 0 : made->compared;
        counts->cut_short += verdict->was_cut_short ? made->tried : 0;
        counts->digest += hash;
    }
}

/* Only those of a case that is in the digest of the finding's operator and lane, since nothing else
 * tells whether an earlier run had the case too. */
static void keep_failures(unsaved *u, const oc_op *op, const oc_verdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const oc_finding *finding = verdict->findings->pdata[i];
        bool was_due = false;
        for (guint k = 0; k < verdict->comparisons->len; k++)
            was_due |= g_array_index(verdict->comparisons, oc_comparisons, k).target.lane ==
                       oc_finding_lane(finding);
        if (was_due && finding->contract != OC_CONTRACT_OUT && g_str_equal(finding->op, op->name))
            g_ptr_array_add(u->swept_failures, oc_finding_copy(finding));
    }
}

static int *attempts_of(oc_tally *tally, const oc_finding *finding)
{
    /* Out of contract, one sample will do: confirming each variant would cost more than it tells.
     */
    bool is_lumped = finding->contract == OC_CONTRACT_OUT && !tally->is_exhaustive;
    const char *variant = is_lumped ? "" : finding->variant;
    g_autofree char *key =
        g_strjoin("|", finding->id, variant, oc_contract_names[finding->contract], NULL);
    int *attempts = g_hash_table_lookup(tally->attempts, key);
    if (!attempts) {
        attempts = g_new0(int, 1);
        g_hash_table_insert(tally->attempts, g_steal_pointer(&key), attempts);
    }
    return attempts;
}

void oc_tally_add_op(oc_tally *tally, const oc_op *op, const char *family)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    counts_of(tally->pending, op)->family = oc_arena_text(tally->pending->arena, family);
}

bool oc_tally_wants_samples(oc_tally *tally, const GPtrArray *findings)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    for (guint i = 0; i < findings->len; i++)
        if (*attempts_of(tally, findings->pdata[i]) < MOST_FLAKY_SAMPLES)
            return true;
    return false;
}

static void note_sample(oc_tally *tally, const oc_finding *finding)
{
    int *attempts = attempts_of(tally, finding);
    *attempts =
        finding->status == OC_FLAKY ? *attempts + !tally->is_exhaustive : MOST_FLAKY_SAMPLES;
    if (finding->contract != OC_CONTRACT_OUT && g_hash_table_add(tally->ids, g_strdup(finding->id)))
        tally->totals.findings++;
}

static void count_findings(oc_tally *tally, const GPtrArray *findings, bool are_samples)
{
    for (guint i = 0; i < findings->len; i++) {
        count_hit(tally->pending, findings->pdata[i]);
        if (!are_samples)
            continue;
        note_sample(tally, findings->pdata[i]);
        g_ptr_array_add(tally->pending->samples, oc_finding_copy(findings->pdata[i]));
    }
}

void oc_tally_recall(oc_tally *tally, const GPtrArray *samples, const GPtrArray *op_counts)
{
    for (guint i = 0; i < samples->len; i++)
        note_sample(tally, samples->pdata[i]);
    for (guint i = 0; i < op_counts->len; i++) {
        tally->totals.cases += ((const oc_op_counts *)op_counts->pdata[i])->cases;
        tally->totals.valid += ((const oc_op_counts *)op_counts->pdata[i])->valid;
    }
}

int oc_tally_add(oc_tally *tally, const oc_op *op, const char *case_text, const oc_verdict *verdict,
                 const GArray *conformance, bool has_samples, const oc_case_range *entry)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    unsaved *u = tally->pending;
    oc_op_counts *counts = counts_of(u, op);
    counts->cases++;
    counts->valid += verdict->is_valid;
    counts->compared += verdict->was_compared;
    counts->skipped += verdict->skipped->len > 0;
    if (!counts->refusal)
        counts->refusal = oc_arena_text(u->arena, verdict->refusal);
    tally->totals.cases++;
    tally->totals.valid += verdict->is_valid;
    const oc_rule_record *rule = &verdict->rule;
    counts->allowed += rule->allows;
    counts->allowed_valid += rule->allows && verdict->is_valid;
    counts->predicted += rule->predicted;
    counts->mispredicted += rule->mispredicted;
    if (rule->fault)
        count_skip(u, op, OC_RULE_LANE,
                   &(oc_skipped){{.device = "cpu"}, rule->fault, rule->example});
    for (guint i = 0; i < verdict->skipped->len; i++) {
        const oc_skipped *skipped = &g_array_index(verdict->skipped, oc_skipped, i);
        count_skip(u, op, skipped->target.lane->name, skipped);
    }
    count_comparisons(u, op, case_text, verdict);
    g_array_append_vals(u->conformance, conformance->data, conformance->len);
    if (tally->is_exhaustive)
        keep_failures(u, op, verdict);
    int known = tally->totals.findings;
    count_findings(tally, verdict->findings, has_samples);
    g_array_append_vals(u->ranges, entry, entry ? 1 : 0);
    return tally->totals.findings - known;
}

void oc_tally_add_skip(oc_tally *tally, const oc_op *op, const oc_skipped *skipped,
                       const oc_case_range *entry)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    count_skip(tally->pending, op, skipped->target.lane->name, skipped);
    g_array_append_vals(tally->pending->ranges, entry, 1);
}

void oc_tally_pass_over(oc_tally *tally, const oc_case_range *entry)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    g_array_append_vals(tally->pending->ranges, entry, 1);
}

void oc_tally_add_reduced(oc_tally *tally, const oc_finding *reduced)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    g_ptr_array_add(tally->pending->samples, oc_finding_copy(reduced));
}

void oc_tally_add_replay(oc_tally *tally, const oc_replay_record *replay, const GPtrArray *samples)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    oc_arena *arena = tally->pending->arena;
    oc_replay_record copy = {oc_arena_text(arena, replay->id),
                             oc_arena_text(arena, replay->variant), replay->outcome,
                             oc_arena_text(arena, replay->note)};
    g_array_append_val(tally->pending->replays, copy);
    count_findings(tally, samples, true);
    for (guint i = 0; i < samples->len; i++)
        g_ptr_array_add(tally->pending->replayed_failures, oc_finding_copy(samples->pdata[i]));
}

oc_totals oc_tally_totals(oc_tally *tally)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    return tally->totals;
}

static bool save_progress(const unsaved *u, oc_store *store, int64_t run, GError **error)
{
    bool sound = true;
    oc_checkpoint_tidy(u->ranges);
    for (guint i = 0; sound && i < u->ranges->len; i++)
        sound =
            oc_store_add_case_range(store, run, &g_array_index(u->ranges, oc_case_range, i), error);
    for (guint i = 0; sound && i < u->replays->len; i++)
        sound =
            oc_store_add_replay(store, run, &g_array_index(u->replays, oc_replay_record, i), error);
    return sound;
}

static bool save_for_gate(const unsaved *u, oc_store *store, int64_t run, GError **error)
{
    bool sound = oc_store_add_failures(store, run, u->swept_failures, true, error) &&
                 oc_store_add_failures(store, run, u->replayed_failures, false, error);
    GHashTableIter entries;
    void *counts;
    g_hash_table_iter_init(&entries, u->lanes);
    while (sound && g_hash_table_iter_next(&entries, NULL, &counts))
        sound = oc_store_add_lane_counts(store, run, counts, error);
    return sound;
}

static bool save_results(const unsaved *u, oc_store *store, int64_t run, GError **error)
{
    bool sound = true;
    for (guint i = 0; sound && i < u->samples->len; i++)
        sound = oc_store_add_sample(store, run, u->samples->pdata[i], error);
    for (guint i = 0; sound && i < u->conformance->len; i++)
        sound = oc_store_add_conformance(
            store, run, &g_array_index(u->conformance, oc_conformance_count, i), error);
    GHashTableIter entries;
    void *key, *value;
    g_hash_table_iter_init(&entries, u->hits);
    while (sound && g_hash_table_iter_next(&entries, &key, &value))
        sound = oc_store_add_hits(store, run, key, *(int64_t *)value, error);
    g_hash_table_iter_init(&entries, u->counts);
    while (sound && g_hash_table_iter_next(&entries, &key, &value))
        sound = oc_store_add_counts(store, run, value, error);
    g_hash_table_iter_init(&entries, u->skips);
    while (sound && g_hash_table_iter_next(&entries, &key, &value))
        sound = oc_store_add_skip(store, run, value, error);
    return sound;
}

void oc_tally_seal(oc_tally *tally)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    tally->sealed = tally->pending;
    tally->pending = unsaved_new();
}

bool oc_tally_save(oc_tally *tally, oc_store *store, int64_t run, double swept_s, GError **error)
{
    unsaved *u = g_steal_pointer(&tally->sealed);
    bool saved = oc_store_begin(store, error) && save_results(u, store, run, error) &&
                 save_for_gate(u, store, run, error) && save_progress(u, store, run, error) &&
                 oc_store_set_time(store, run, (int64_t)(swept_s * 1000), error) &&
                 oc_store_commit(store, error);
    unsaved_free(u);
    return saved;
}
