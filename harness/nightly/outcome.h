/* The end of `run` and `merge`: what a run came to, and the exit code that follows. */
#pragma once

#include "harness/cli.h"

#include <stdint.h>

/* Prints the findings and the summary of a run in --db. Without a baseline, findings fail the job
 * only if `findings_fail`. */
oc_exit oc_outcome_report(int64_t run, bool findings_fail, GError **error);
