/* The share of a run's cases that eager ran. When it falls, a quiet run proves little. */
#pragma once

#include "reports/store/store_baseline.h"

typedef struct {
    /* Means over operators, which the time that each gets does not sway. -1 where unknown. */
    int percent, baseline_percent;
    bool is_comparable; /* both are known, and are for the same choice of operators */
    bool has_dropped;   /* by more than a fifth, and by more than chance explains */
} oc_valid_share;

oc_valid_share oc_valid_share_judge(const oc_run *run, const GPtrArray *op_counts,
                                    const GPtrArray *baseline);
/* The `sweep` cell of the next baseline, such as "87% valid in aten.*". */
char *oc_valid_share_print(const oc_run *run, const GPtrArray *op_counts,
                           const GPtrArray *baseline);
/* Reads such a cell, and returns the part that names the operators, or NULL for another text. */
const char *oc_valid_share_parse(const char *cell, int *percent);
