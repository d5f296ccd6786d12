/* What became of the findings of one run in another. */
#pragma once

#include "reports/store/snapshot.h"

#include <stdio.h>

typedef enum {
    OC_FATE_NEW,
    OC_FATE_FIXED,
    OC_FATE_STILL_THERE,
    OC_FATE_NOT_EXERCISED,
    OC_FATE_COUNT
} oc_fate;

typedef struct {
    const oc_finding *finding; /* in a snapshot: the newer one's if it has it */
    oc_fate fate;
    char *note;        /* optional */
    bool needs_replay; /* only its stored cases can tell; until then it is not exercised */
} oc_compared;

typedef struct {
    const oc_snapshot *older, *newer;
    GArray *rows;           /* oc_compared values */
    GPtrArray *differences; /* lines such as "threads: 1 -> 4" */
} oc_comparison;

/* No finding comes out as fixed: only a replay by the caller can show that. */
oc_comparison *oc_comparison_new(const oc_snapshot *older, const oc_snapshot *newer);
void oc_comparison_free(oc_comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_comparison, oc_comparison_free)

int oc_comparison_count(const oc_comparison *comparison, oc_fate fate);
void oc_comparison_print(FILE *stream, const oc_comparison *comparison);
/* Each finding with its `change` and `note`. */
void oc_comparison_print_json(FILE *stream, const oc_comparison *comparison);
