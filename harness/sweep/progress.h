/* Progress on stderr: one line that is redrawn on a terminal, plain periodic lines elsewhere. */
#pragma once

#include "harness/sweep/tally.h"

typedef struct {
    double time_limit_s; /* 0 for none */
    int64_t total_cases; /* 0 where unknown */
    guint rows_left;     /* of the baseline, to replay */
    double last_shown_s;
} oc_progress;

/* `swept_s` is the part of the time limit that is used up. */
void oc_progress_show(oc_progress *progress, double elapsed_s, double swept_s, oc_totals totals);
/* Clears the line, for what is printed next. */
void oc_progress_end(void);
