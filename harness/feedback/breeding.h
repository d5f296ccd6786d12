/* Makes new cases out of those that feedback has kept. */
#pragma once

#include "cases/generate/generator.h"
#include "oracles/lanes/lane.h"

typedef struct {
    const oc_generator *generator;
    bool aims_at_patch;
    /* A new copy of a kept case of the track, or NULL. */
    oc_case *(*draw_parent)(void *pool, oc_track track, oc_rng *rng);
    void *pool;
} oc_breeder;

/* A parent with one thing changed, or two spliced, under these flags. NULL where none came of it.
 */
oc_case *oc_breed(const oc_breeder *breeder, oc_track track, const char *flags, oc_rng *rng);
