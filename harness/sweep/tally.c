#include "harness/sweep/tally.h"

/* A variant whose sample is flaky gets this many chances of a better one. */
enum { MOST_FLAKY_SAMPLES = 3 };

/* What the store has not seen yet. Its texts are in the arena. */
typedef struct {
    oc_arena *arena;
    GHashTable *counts; /* oc_op to oc_op_counts */
    GHashTable *skips;  /* key to oc_skip */
    GHashTable *hits;   /* id to int64_t */
    GPtrArray *samples;
} unsaved;

struct oc_tally {
    GMutex lock;
    unsaved *pending;
    GHashTable *attempts; /* sample key to the number of samples taken */
    GHashTable *ids;
    oc_totals totals;
};

static unsaved *unsaved_new(void)
{
    unsaved *u = g_new(unsaved, 1);
    *u = (unsaved){oc_arena_new(), g_hash_table_new(NULL, NULL),
                   g_hash_table_new(g_str_hash, g_str_equal),
                   g_hash_table_new(g_str_hash, g_str_equal), oc_finding_list_new()};
    return u;
}

static void unsaved_free(unsaved *u)
{
    g_hash_table_unref(u->counts);
    g_hash_table_unref(u->skips);
    g_hash_table_unref(u->hits);
    g_ptr_array_unref(u->samples);
    oc_arena_free(u->arena);
    g_free(u);
}

oc_tally *oc_tally_new(void)
{
    oc_tally *tally = g_new0(oc_tally, 1);
    g_mutex_init(&tally->lock);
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

static int *attempts_of(oc_tally *tally, const oc_finding *finding)
{
    /* Out of contract, one sample will do: confirming each variant would cost more than it tells.
     */
    const char *variant = finding->contract == OC_CONTRACT_OUT ? "" : finding->variant;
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

void oc_tally_sift(oc_tally *tally, oc_verdict *verdict)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    for (guint i = verdict->findings->len; i-- > 0;)
        if (*attempts_of(tally, verdict->findings->pdata[i]) >= MOST_FLAKY_SAMPLES) {
            count_hit(tally->pending, verdict->findings->pdata[i]);
            g_ptr_array_remove_index(verdict->findings, i);
        }
}

static void keep_sample(oc_tally *tally, const oc_finding *finding)
{
    *attempts_of(tally, finding) += finding->status == OC_FLAKY ? 1 : MOST_FLAKY_SAMPLES;
    count_hit(tally->pending, finding);
    g_ptr_array_add(tally->pending->samples, oc_finding_copy(finding));
    if (finding->contract != OC_CONTRACT_OUT && g_hash_table_add(tally->ids, g_strdup(finding->id)))
        tally->totals.findings++;
}

void oc_tally_add(oc_tally *tally, const oc_op *op, const oc_verdict *verdict)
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
    tally->totals.compared += verdict->was_compared;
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
        count_skip(u, op, oc_lane_names[skipped->target.lane], skipped);
    }
    for (guint i = 0; i < verdict->findings->len; i++)
        keep_sample(tally, verdict->findings->pdata[i]);
}

void oc_tally_add_reduced(oc_tally *tally, const oc_finding *reduced)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    g_ptr_array_add(tally->pending->samples, oc_finding_copy(reduced));
}

void oc_tally_add_skip(oc_tally *tally, const oc_op *op, const oc_skipped *skipped)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    count_skip(tally->pending, op, oc_lane_names[skipped->target.lane], skipped);
}

oc_totals oc_tally_totals(oc_tally *tally)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tally->lock);
    return tally->totals;
}

static bool save(const unsaved *u, oc_store *store, int64_t run, GError **error)
{
    bool sound = oc_store_begin(store, error);
    for (guint i = 0; sound && i < u->samples->len; i++)
        sound = oc_store_add_sample(store, run, u->samples->pdata[i], error);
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
    return sound && oc_store_commit(store, error);
}

bool oc_tally_save(oc_tally *tally, oc_store *store, int64_t run, GError **error)
{
    g_mutex_lock(&tally->lock);
    unsaved *u = tally->pending;
    tally->pending = unsaved_new();
    g_mutex_unlock(&tally->lock);
    bool saved = save(u, store, run, error);
    unsaved_free(u);
    return saved;
}
