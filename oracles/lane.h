/* Lanes, and the lane@device targets that a run holds against eager. */
#pragma once

#include "cases/error.h"

/* In pipeline order: a defect is reported for the first lane that shows it. */
typedef enum {
    OC_LANE_EAGER,
    OC_LANE_FAKE,
    OC_LANE_SYMBOLIC,
    OC_LANE_UNBACKED,
    OC_LANE_DECOMP,
    OC_LANE_AOT,
    OC_LANE_INDUCTOR,
    OC_LANE_COUNT,
} oc_lane;

extern const char *const oc_lane_names[OC_LANE_COUNT];

/* Whether the lane runs both with and without the Python dispatcher. */
bool oc_lane_uses_dispatchers(oc_lane lane);
bool oc_lane_compiles(oc_lane lane);

typedef struct {
    oc_lane lane;
    const char *device; /* interned: "cpu", "cuda:0" */
    bool is_absent;     /* no such device takes part, so the rule stands in for it */
} oc_target;

/* Reads "fake,eager@cpu" into sorted oc_target values; NULL means every lane. A lane without a
 * device gets each of `devices`, which is NULL for the CPU alone. Every GPU starts as absent. */
GArray *oc_targets_parse(const char *lanes, const char *devices, GError **error);
/* Keeps the array sorted and free of repeats. */
void oc_targets_add(GArray *targets, oc_target target);
/* "fake@cpu,eager@cpu", which oc_targets_parse reads back. */
char *oc_targets_print(const GArray *targets);

/* "cuda" for "cuda:1", interned. */
const char *oc_device_type(const char *device);
