#include "harness/sweep/known_refusals.h"

#include "cases/model/call.h"
#include "oracles/judges/lost_check.h"

/* The start of a message names the check, and the rest the sizes and dtypes that failed it. */
enum { TELLING_LETTERS = 28 };
/* A check may be lost for some arguments only, so it gets another case ever more rarely. */
enum { RARITY = 32 };

struct oc_known_refusals {
    GMutex lock;
    GHashTable *sightings; /* a count for each operator, device and message */
};

oc_known_refusals *oc_known_refusals_new(void)
{
    oc_known_refusals *known = g_new0(oc_known_refusals, 1);
    g_mutex_init(&known->lock);
    known->sightings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return known;
}

void oc_known_refusals_free(oc_known_refusals *known)
{
    g_hash_table_unref(known->sightings);
    g_mutex_clear(&known->lock);
    g_free(known);
}

static bool is_due(oc_known_refusals *known, const oc_request *eager, const char *message)
{
    g_autoptr(GString) key = g_string_new(NULL);
    for (; *message && key->len < TELLING_LETTERS; message++)
        if (g_ascii_isalpha(*message))
            g_string_append_c(key, *message);
    g_string_append_printf(key, " %s %s", oc_case_op(eager->c), eager->target.device);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&known->lock);
    int64_t *sightings = g_hash_table_lookup(known->sightings, key->str);
    if (!sightings)
        g_hash_table_insert(known->sightings, g_strdup(key->str), sightings = g_new0(int64_t, 1));
    int64_t rest = ++*sightings;
    while (rest % RARITY == 0)
        rest /= RARITY;
    return rest == 1;
}

bool oc_known_refusals_rule_out(oc_known_refusals *known, oc_worker *worker, const oc_plan *plan,
                                const oc_case *c)
{
    oc_observer *observer = oc_worker_observer(worker);
    bool is_wanted = false;
    for (guint i = 0; i < plan->targets->len; i++) {
        oc_request claim = {c, g_array_index(plan->targets, oc_target, i)};
        if (!(claim.target.lane->tracks & 1U << OC_TRACK_REFUSALS))
            continue;
        oc_request eager = oc_eager_request(&claim);
        const oc_observation *real = observer->observe(observer, &eager);
        /* A case that kills eager is taken, or nobody would hear of it. */
        if (oc_observation_is_death(real) || oc_lost_check_is_possible(plan, &claim, observer))
            is_wanted |= is_due(known, &eager, real->message);
    }
    oc_worker_forget_follow_ups(worker);
    return !is_wanted;
}
