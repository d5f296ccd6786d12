/* Findings and runs as text for people. Control characters from PyTorch or users are escaped. */
#pragma once

#include "reports/store.h"

#include <stdio.h>

/* Whether `stream` is a terminal, NO_COLOR is unset or empty, and TERM is not "dumb". */
bool oc_terminal_has_color(FILE *stream);
/* Writes `text` so that it cannot move the cursor or change colours. */
void oc_terminal_print_text(FILE *stream, const char *text);

/* A few lines each: id, kind, operator, lane, the case, expected and observed. */
void oc_terminal_print_findings(FILE *stream, const GPtrArray *findings);
/* Everything about one sample. */
void oc_terminal_print_finding(FILE *stream, const oc_finding *finding);
/* Totals of cases, operators and findings by kind, and skips by lane and reason. */
void oc_terminal_print_summary(FILE *stream, const oc_run *run, const GPtrArray *findings,
                               const GPtrArray *op_counts, const GPtrArray *skips);
