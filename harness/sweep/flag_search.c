#include "harness/sweep/flag_search.h"

#include <string.h>

/* Inductor falls back to scalar code, silently, where its test of the compiler fails. */
#define VECTORS "inductor.cpp.vec_isa_ok=True"

/* The first few give small cases the code that users get without setting anything. */
static const struct {
    const char *flags;
    int share;
    bool needs_feedback;
} sets[] = {
    {NULL, 60},
    {VECTORS, 28},
    /* What large tensors get on several cores. */
    {VECTORS ", inductor.cpp.threads=2, inductor.cpp.min_chunk_size=1, "
             "inductor.unroll_reductions_threshold=1",
     12},
    {VECTORS ", inductor.cpp.simdlen=256, inductor.cpp.enable_loop_tail_vec=False", 1, true},
    {VECTORS ", inductor.cpp.dynamic_threads=True, inductor.cpp.threads=2, "
             "inductor.cpp.fallback_scatter_reduce_sum=False",
     1, true},
    {"inductor.realize_reads_threshold=0, inductor.realize_opcount_threshold=1, "
     "inductor.inplace_buffers=False",
     1, true},
    {"inductor.force_pointwise_cat=True, inductor.aggressive_fusion=True, "
     "inductor.unroll_reductions_threshold=64",
     1, true},
    {"inductor.memory_planning=True, inductor.emulate_precision_casts=True", 1, true},
};

enum { SET_COUNT = G_N_ELEMENTS(sets), DISCOUNT_FOR_NEWS = 4 };
/* Other instructions need another precompiled header, which a short run cannot afford. */
static const double HEAD_START_US = 30e6, ADVANCE_US = 2e6;

struct oc_flag_search {
    GMutex lock;
    bool is_open[SET_COUNT];
    double spent_us[SET_COUNT];
};

static bool meets(const char *flags, const json_t *config)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)config, key, value) {
        g_autofree char *start = g_strconcat(key, "=", NULL);
        if (flags && strstr(flags, start))
            return true;
    }
    return false;
}

oc_flag_search *oc_flag_search_new(const json_t *config, bool has_feedback)
{
    oc_flag_search *search = g_new0(oc_flag_search, 1);
    g_mutex_init(&search->lock);
    for (int i = 0; i < SET_COUNT; i++)
        search->is_open[i] =
            (has_feedback || !sets[i].needs_feedback) && !meets(sets[i].flags, config);
    search->spent_us[0] = -HEAD_START_US;
    return search;
}

const char *oc_flag_search_take(oc_flag_search *search)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&search->lock);
    int best = 0;
    for (int i = 1; i < SET_COUNT; i++)
        if (search->is_open[i] &&
            search->spent_us[i] / sets[i].share < search->spent_us[best] / sets[best].share)
            best = i;
    search->spent_us[best] += ADVANCE_US;
    return sets[best].flags;
}

void oc_flag_search_charge(oc_flag_search *search, const char *flags, gint64 elapsed_us,
                           bool has_news)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&search->lock);
    for (int i = 0; i < SET_COUNT; i++)
        if (sets[i].flags == flags)
            search->spent_us[i] +=
                (double)elapsed_us / (i > 0 && has_news ? DISCOUNT_FOR_NEWS : 1) - ADVANCE_US;
}
