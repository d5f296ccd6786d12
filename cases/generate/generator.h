/* Makes the cases of a sweep. A case depends only on the generator, the operator and the index. */
#pragma once

#include "cases/base/rng.h"
#include "cases/generate/programs/operators.h"
#include "cases/generate/programs/pool.h"
#include "cases/generate/seeds.h"
#include "cases/rules/rulebook.h"

/* Each flavour is a sequence of its own, made for some of the lanes. */
typedef enum {
    OC_FLAVOUR_STATIC,   /* single calls, some broken on purpose */
    OC_FLAVOUR_DYNAMIC,  /* with dynamic sizes */
    OC_FLAVOUR_UNBACKED, /* with unbacked sizes */
    OC_FLAVOUR_COMPILED, /* many programs, some with gradients or dynamic sizes */
    /* Inductor takes those in three parts: dynamic cases share no graph, and those with gradients
     * share one only with each other. */
    OC_FLAVOUR_COMPILED_STATIC,
    OC_FLAVOUR_COMPILED_DYNAMIC,
    OC_FLAVOUR_COMPILED_GRADIENTS,
    OC_FLAVOUR_VALUES,   /* valid single calls, many with edge values */
    OC_FLAVOUR_PLAIN,    /* valid single calls with default values, from which floors are picked */
    OC_FLAVOUR_PROGRAMS, /* only programs, with static sizes */
    OC_FLAVOUR_MISUSED,  /* small single calls with one thing wrong */
    OC_FLAVOUR_NEAR_MISSES,      /* programs, from the pool wherever it has one */
    OC_FLAVOUR_RESPELLED,        /* valid single calls that strain the paths of an eager kernel */
    OC_FLAVOUR_DERIVATIVES,      /* small valid single calls in float64, with gradients */
    OC_FLAVOUR_DYNAMIC_PROGRAMS, /* short programs that compute with dynamic sizes */
    OC_FLAVOUR_HAZARDS,          /* programs, and hazards wherever one fits */
} oc_flavour;

typedef struct {
    const oc_rulebook *rules;
    int64_t seed;
    const oc_seeds *seeds; /* optional */
    oc_flavour flavour;
    /* The other flavours need these. */
    const oc_catalog *catalog;
    const oc_program_ops *program_ops;
    const oc_program_pool *pool; /* optional */
    /* The types of device that cases take turns to be drawn for; NULL for the CPU alone. */
    const GPtrArray *devices;
} oc_generator;

/* NULL where the notation cannot spell a required argument. Where the operator's rule has an error
 * or allows nothing, guesses from the schema and sets `*fault`, which lives as long as the case. */
oc_case *oc_generate(const oc_generator *generator, const oc_op *op, int64_t index,
                     const char **fault);

/* The parent with one thing changed, and made to suit the flavour. It must fit the catalog. NULL
 * where the rules refuse what was tried. */
oc_case *oc_generate_descendant(const oc_generator *generator, const oc_case *parent, oc_rng *rng);

/* The first type of device for which the rules allow the case: of the generator's, and then CUDA.
 * The CPU where there is none. */
const char *oc_case_device(const oc_generator *generator, const oc_case *c);
