/* The steps that make a case simpler. They run nothing: each candidate is offered to a judge.
 *
 * Candidates keep the values that they do not set out to change, spell a case that parses, and make
 * no tensor empty or 0-dim, since those corners have defects of their own. */
#pragma once

#include "cases/rules/rulebook.h"

typedef enum {
    OC_STEPS_FLAGS,
    OC_STEPS_CALLS,
    OC_STEPS_ARGUMENTS,
    OC_STEPS_SIZES,
    OC_STEPS_DIMS,
    OC_STEPS_LAYOUTS,
    OC_STEPS_DTYPES,
    OC_STEPS_SCALARS,
    OC_STEPS_DATA,
    /* Puts the plainest call of its kind in the place of another, to learn which ones matter. */
    OC_STEPS_PLAIN_CALLS,
    OC_STEPS_COUNT,
} oc_step_family;

/* How much it tells a reader that a change makes the defect go away. */
typedef enum { OC_QUIET, OC_IN_PASSING, OC_TELLING } oc_voice;

typedef struct {
    const oc_case *c;
    const char *text;
    const char *change; /* completes "agrees when ...", and tells the steps of one case apart */
    oc_voice voice;
} oc_candidate;

enum { OC_WHOLE_RESULT = -1, OC_MOST_PINNED_ELEMENTS = 1024 };

typedef struct oc_step_judge oc_step_judge;
struct oc_step_judge {
    const oc_catalog *catalog;
    const oc_rulebook *rules; /* optional: candidates that these refuse are not offered */
    GHashTable *tried;        /* a set that owns its texts: changes that are not made again */
    const char *device;       /* the type that `rules` speak of, or NULL for the CPU */
    /* True ends the family: the candidate was taken, or nothing more can be tried. */
    bool (*offer)(oc_step_judge *judge, const oc_candidate *candidate);
    /* A tensor like the one that a call of the case returns, or like an item of that; or NULL. */
    oc_value *(*result_of)(oc_step_judge *judge, const oc_case *c, int call, int item,
                           oc_arena *arena);
};

/* Offers the family's candidates, boldest first, and adds to `tried` the changes that it turns
 * down. Returns whether the judge ended it. */
bool oc_steps_offer(oc_step_family family, const oc_case *c, oc_step_judge *judge);

/* Whether OC_STEPS_PLAIN_CALLS brings in this operator. */
bool oc_is_plain_call(const char *op);
