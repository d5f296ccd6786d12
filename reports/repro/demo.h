/* A demonstration: a finding's case in the public API, run in two ways that should agree. Triage
 * runs its short script as an experiment, and a report shows that very script. */
#pragma once

#include "oracles/findings/finding.h"

#include <jansson.h>

/* The second way to run the case. The first is eager. */
typedef enum {
    OC_WAY_NONE, /* eager alone goes wrong */
    OC_WAY_COMPILED,
    OC_WAY_EXPORTED,
    OC_WAY_CALLED_AGAIN,     /* compiled, and then called on the other case's inputs */
    OC_WAY_NEVER_RECOMPILED, /* the same, where a second compilation is an error */
    OC_WAY_RESPELLED,
    OC_WAY_DERIVED,       /* beside finite differences */
    OC_WAY_OTHER_CASE,    /* another form of the call, or another device */
    OC_WAY_FILLED_MEMORY, /* new tensors start as NaN */
    OC_WAY_COUNT,
} oc_way;

/* What is done with the result, since wrong metadata often harms only the next call. */
typedef enum { OC_CONSUMER_NONE, OC_CONSUMER_VIEW, OC_CONSUMER_ADD, OC_CONSUMER_COUNT } oc_consumer;

typedef enum {
    OC_SHOW_EVERYTHING, /* for the harness to read */
    OC_SHOW_RESULT,
    OC_SHOW_VALUES,
    OC_SHOW_SIZE,
    OC_SHOW_DTYPE,
    OC_SHOW_LENGTH,
    OC_SHOW_SHARING, /* whether an output has the storage of an input */
    OC_SHOW_COUNT,
} oc_showing;

enum { OC_WHOLE = -1 };

/* The texts of a demonstration that was read live as long as its JSON. */
typedef struct {
    oc_way way;
    const char *case_text, *device;
    const json_t *calls; /* from probe/triage/public.py */
    /* Optional. `other_calls` is NULL where they are the same. */
    const char *other_text, *other_device;
    const json_t *other_calls;
    const char *respelling;
    const char *lane;      /* optional: one that torch.compile does not run by default */
    const json_t *options; /* optional: of that lane's backend */
    const char *size;      /* of the first result, as "[2,3]", for a respelling that cuts it up */
    const char *pick;      /* such as "[1]": the one result that the function returns; or "" */
    oc_consumer consumer;
    int has_backward;
    int returns_several, is_complex; /* of the function's result */
    int direction;                   /* which of OC_DIRECTION_COUNT a derivative is taken along */

    oc_showing showing;
    oc_role role;
    const char *path;  /* of the output that is shown */
    int input;         /* among those that the calls use */
    int first_element; /* or OC_WHOLE */
    oc_kind symptom;
    int is_first_wrong; /* the first way gives the wrong answer */
} oc_demo;

enum { OC_DIRECTION_COUNT = 2 };

char *oc_demo_print(const oc_demo *demo);
/* NULL for a text that is none. */
json_t *oc_demo_parse(const char *text, oc_demo *demo);

typedef enum { OC_FIRST_WAY = 1, OC_SECOND_WAY = 2, OC_BOTH_WAYS = 3 } oc_ways;

enum { OC_MOST_SCRIPT_LINES = 15 };

/* `prelude` is optional, and holds lines that come before torch is imported. NULL where the
 * demonstration cannot be spelled, or holds anything but calls of PyTorch. */
char *oc_demo_script(const oc_demo *demo, oc_ways ways, const char *prelude);
/* The word that the script prints before the answer of one way. */
char *oc_demo_label(const oc_demo *demo, oc_ways way);
/* Whether the first way raises or dies, and so comes last in the script. */
bool oc_demo_is_reversed(const oc_demo *demo);

/* The calls on one line, as in "y0 = torch.neg(x0); torch.argmax(y0)"; or NULL. */
char *oc_demo_calls(const oc_demo *demo);

/* The positions of the inputs that `calls` use, as guint. */
GArray *oc_demo_list_inputs(const oc_case *c, const json_t *calls);
