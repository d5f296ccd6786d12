/* The only source of chance in a case: a function of the seed, the operator and the index. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    OC_FEATURE_LEVELS = 7,
    /* Within this many indices, any two features take every pair of levels. */
    OC_SYSTEMATIC_CASES = 2 * OC_FEATURE_LEVELS * OC_FEATURE_LEVELS,
};

typedef struct {
    uint64_t state;
    uint64_t op_key;
    int64_t index;
    bool is_systematic;
} oc_rng;

oc_rng oc_rng_for(int64_t seed, const char *op, int64_t index);

/* From 0 to count - 1. */
int oc_rng_below(oc_rng *rng, int count);
int64_t oc_rng_between(oc_rng *rng, int64_t low, int64_t high);
bool oc_rng_percent(oc_rng *rng, int percent);
void oc_rng_shuffle(oc_rng *rng, int *items, int count);

#define oc_rng_pick(rng, array) ((array)[oc_rng_below((rng), (int)G_N_ELEMENTS(array))])

/* The level, below `levels`, of the feature with this number. Pairs are covered among features
 * below 64 that have at most OC_FEATURE_LEVELS levels; later indices draw at random. */
int oc_rng_feature(oc_rng *rng, int feature, int levels);
