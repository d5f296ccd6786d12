/* The lane@device targets that a run holds against eager. */
#pragma once

#include "cases/base/error.h"
#include "oracles/lanes/device_kind.h"
#include "oracles/lanes/lane.h"

typedef struct {
    const oc_lane *lane;
    const char *device;      /* interned: "cpu", "cuda:0" */
    bool is_absent;          /* no such device takes part, so the rule stands in for it */
    bool needs_other_answer; /* it judges only cases whose rule tells its device from the CPU */
} oc_target;

/* Reads "fake,eager@cpu" into sorted oc_target values; NULL means the default lanes, which are
 * eager alone on a device without a driver. A lane without a device gets each of `devices`, which
 * is NULL for the CPU alone. Every GPU starts as absent. */
GArray *oc_targets_parse(const char *lanes, const char *devices, GError **error);
/* Keeps the array sorted and free of repeats. */
void oc_targets_add(GArray *targets, oc_target target);
/* "fake@cpu,eager@cpu", which oc_targets_parse reads back. */
char *oc_targets_print(const GArray *targets);
/* The CPU and then each other type of device in `targets`, which may be NULL; all interned. */
GPtrArray *oc_targets_list_types(const GArray *targets);
