/* How the conformance tables moved between two runs. */
#pragma once

#include "reports/conformance/table.h"

#include <stdio.h>

/* For each table that both runs have: the two shares, and the cells that both tried and that
 * differ. */
void oc_moves_print(FILE *stream, const oc_snapshot *older, const oc_snapshot *newer);
/* A line for each cell that differs, also where only one run tried it. */
void oc_moves_print_json(FILE *stream, const oc_snapshot *older, const oc_snapshot *newer);
