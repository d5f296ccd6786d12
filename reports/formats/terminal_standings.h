/* A run against its baseline, as text for people and as JSON. */
#pragma once

#include "reports/baseline/standing.h"

#include <stdio.h>

/* The standing, the finding, and what the baseline says about it. */
void oc_terminal_print_standing(FILE *stream, const oc_standing *standing);
/* Up to `most` of each standing that is news, and of the lanes that compared less. */
void oc_terminal_print_changes(FILE *stream, const oc_standings *standings, guint most);
/* Lines for the end of a run's summary. */
void oc_terminal_print_standing_totals(FILE *stream, const oc_standings *standings,
                                       const oc_run *run);

/* As oc_json_finding, and with a baseline also `fails`, `standing`, `note`, `reason` and `link`. */
json_t *oc_standings_json(const oc_standings *standings, const oc_finding *finding);
