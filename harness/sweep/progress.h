/* Progress on stderr: one line that is redrawn on a terminal, plain periodic lines elsewhere. */
#pragma once

#include "harness/sweep/tally.h"

typedef struct {
    double time_limit_s; /* 0 for none */
    int64_t total_cases; /* 0 where unknown */
    double last_shown_s;
} oc_progress;

void oc_progress_show(oc_progress *progress, double elapsed_s, oc_totals totals);
/* Clears the line, for what is printed next. */
void oc_progress_end(void);
