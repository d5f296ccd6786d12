/* The end of `run` and `merge`: what a run came to, and the exit code that follows. */
#pragma once

#include "harness/cli.h"

#include <stdint.h>

/* Prints the findings and the summary of a run in --db. Only a finished run can pass. */
oc_exit oc_outcome_report(int64_t run, GError **error);
