#include "cases/base/rng.h"

/* SplitMix64. GRand would do, but seeding one costs more than generating a case. */
static uint64_t mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

static uint64_t roll(oc_rng *rng)
{
    rng->state += 0x9e3779b97f4a7c15;
    return mix(rng->state);
}

oc_rng oc_rng_for(int64_t seed, const char *op, int64_t index)
{
    uint64_t key = mix((uint64_t)seed + 1);
    for (const char *letter = op; *letter; letter++)
        key = mix(key ^ (unsigned char)*letter);
    return (oc_rng){mix(key + (uint64_t)index), key, index, index < OC_SYSTEMATIC_CASES};
}

int oc_rng_below(oc_rng *rng, int count)
{
    g_assert(count > 0);
    return (int)(roll(rng) % (uint64_t)count);
}

int64_t oc_rng_between(oc_rng *rng, int64_t low, int64_t high)
{
    uint64_t width = (uint64_t)high - (uint64_t)low + 1;
    return (int64_t)((uint64_t)low + (width ? roll(rng) % width : roll(rng)));
}

bool oc_rng_percent(oc_rng *rng, int percent)
{
    return oc_rng_below(rng, 100) < percent;
}

void oc_rng_shuffle(oc_rng *rng, int *items, int count)
{
    for (int i = count - 1; i > 0; i--) {
        int other = oc_rng_below(rng, i + 1), item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

/* Two orthogonal arrays of 49 rows and 8 columns. Features that share a column in the first have
 * different columns in the second. */
static int systematic_level(const oc_rng *rng, int feature)
{
    enum { P = OC_FEATURE_LEVELS, COLUMNS = P + 1 };
    int block = (int)(rng->index / P / P);
    int a = (int)(rng->index % P);
    int b = (int)((rng->index / P + a) % P); /* sheared, so that a few cases already vary */
    int column = (feature + block * (feature / COLUMNS)) % COLUMNS;
    int level = column == P ? a : (b + column * a) % P;
    return (level + (int)(mix(rng->op_key + (uint64_t)(2 * feature + block)) % P)) % P;
}

int oc_rng_feature(oc_rng *rng, int feature, int levels)
{
    if (!rng->is_systematic)
        return oc_rng_below(rng, levels);
    int level = systematic_level(rng, feature);
    if (levels <= OC_FEATURE_LEVELS)
        return level % levels;
    int sharing = (levels - level + OC_FEATURE_LEVELS - 1) / OC_FEATURE_LEVELS;
    return level + OC_FEATURE_LEVELS * oc_rng_below(rng, sharing);
}
