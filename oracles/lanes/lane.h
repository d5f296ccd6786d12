/* A lane is one way to run a case, which is held against eager. Everything that the rest of the
 * program knows about a lane is in its record; table.c has the records. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What a lane yields, which picks its judge. */
typedef enum {
    OC_YIELDS_METADATA,
    OC_YIELDS_TRACE,
    /* From here on, real kernels run. */
    OC_YIELDS_VALUES,
    OC_YIELDS_RESPELLINGS, /* eager's values for the same call spelled in other ways */
    OC_YIELDS_DERIVATIVES, /* eager's, beside finite differences */
} oc_lane_output;

typedef enum {
    OC_LANE_FAKES = 1 << 0,          /* it runs on fake tensors, or compiles from them */
    OC_LANE_DECOMPOSES = 1 << 1,     /* it has work only where there is a decomposition */
    OC_LANE_COMPILES = 1 << 2,       /* it has guards, and cases may share a graph */
    OC_LANE_BUILDS_KERNELS = 1 << 3, /* it needs a toolchain, and lays out operands itself */
    OC_LANE_DIFFERENTIATES = 1 << 4, /* it runs the backward pass of `grad` inputs */
    OC_LANE_DEFAULT = 1 << 5,        /* it runs without --lanes */
    OC_LANE_EXPORTS = 1 << 6,        /* it compiles ahead of time, into a functional graph */
    OC_LANE_FOREIGN = 1 << 7,        /* its backend is not PyTorch's, and may fall back */
    OC_LANE_SPECIFIES = 1 << 8,      /* it is the user's word on the values, so it is right */
} oc_lane_trait;

/* The sequences of generated cases. Databases hold these numbers, so only append. */
typedef enum {
    OC_TRACK_CALLS,
    OC_TRACK_DYNAMIC,
    OC_TRACK_UNBACKED,
    OC_TRACK_GRAPHS,
    OC_TRACK_KERNELS,
    OC_TRACK_DYNAMIC_KERNELS,
    OC_TRACK_VALUES,
    OC_TRACK_BACKWARD_KERNELS,
    OC_TRACK_FLOOR,
    OC_TRACK_DYNAMIC_FLOOR,
    OC_TRACK_UNBACKED_FLOOR,
    OC_TRACK_DYNAMIC_KERNELS_FLOOR,
    OC_TRACK_PROGRAMS,
    OC_TRACK_REFUSALS,
    OC_TRACK_RESPELLINGS,
    OC_TRACK_DERIVATIVES,
    OC_TRACK_NEAR_MISSES,
    OC_TRACK_DYNAMIC_PROGRAMS,
    OC_TRACK_HAZARDS,
    OC_TRACK_EXPORTED_CALLS,
    OC_TRACK_CONFORMANCE,
    OC_TRACK_COUNT,
} oc_track;

/* Corpus files hold these. */
extern const char *const oc_track_names[OC_TRACK_COUNT];

typedef struct {
    /* One that ends in ":" stands for a family. The user adds the backend, as in "NAME:BACKEND". */
    const char *name;
    const char *in_words;  /* ends the sentence "It gives wrong values" */
    const char *builds_on; /* a defect that shows in that lane, or before it, is reported there */
    const char *also_builds_on; /* optional: the same for a second lane */
    oc_lane_output output;
    unsigned traits;
    unsigned tracks;          /* a bit for each track whose cases it judges */
    char symbol;              /* the kind of size that it traces, 's' or 'u'; else 0 */
    const char *alternate;    /* optional: names a second way in which each case runs */
    const char *runner;       /* probe/lanes/RUNNER.py */
    const char *backend;      /* optional: for the runner */
    const char *const *steps; /* optional: what it does in turn, and then NULL */
    int timeout_factor;       /* against eager's; also roughly how much more a case leaves behind */
    int reduction_cost;       /* of one trial, in the effort that reduce.h counts */
    /* A case whose operator is wrong by design, and the kind of finding that it must give. */
    const char *control_case, *control_kind;
} oc_lane;

/* In pipeline order, with eager first; a row without a name ends it. */
extern const oc_lane oc_lanes[];

#define OC_LANE_EAGER (&oc_lanes[0])

/* Triage asks in these, whose runners are in probe/triage/. They judge no case. */
extern const oc_lane oc_lane_of_spelling, oc_lane_of_scripts, oc_lane_of_compiling_scripts;

/* NULL for an unknown name. One name always gives one address. */
const oc_lane *oc_lane_find(const char *name);

/* The names of the table's rows, or of those with all of `traits`. */
char *oc_lane_join_names(const char *separator, unsigned traits);

/* Whether it has any of them. False for NULL. */
bool oc_lane_has(const oc_lane *lane, unsigned traits);
bool oc_lane_compiles(const oc_lane *lane);
/* Whether it compiles several cases as one graph. A fallback there would name no case. */
bool oc_lane_shares_graphs(const oc_lane *lane);
/* Whether it compiles, under guards that are Dynamo's and a backend that is PyTorch's. */
bool oc_lane_is_torch_compile(const oc_lane *lane);
/* Whether it tests eager itself, in several runs that each have a respelling. */
bool oc_lane_doubts_eager(const oc_lane *lane);
/* Whether it runs only the cases that eager runs. */
bool oc_lane_waits_for_eager(const oc_lane *lane);
/* Whether its alternate way is the Python dispatcher. */
bool oc_lane_uses_dispatchers(const oc_lane *lane);

/* Directly or not. No lane builds on itself. */
bool oc_lane_builds_on(const oc_lane *lane, const oc_lane *base);

/* The lane that runs on fake tensors alone: with static sizes for 0, else with that kind of symbol.
 */
const oc_lane *oc_lane_for_tracing(char symbol);

/* The first in the table. */
const oc_lane *oc_lane_yielding(oc_lane_output output);
const oc_lane *oc_lane_with(oc_lane_trait trait);

/* By the order of the table. */
int oc_lane_compare(const oc_lane *a, const oc_lane *b);
