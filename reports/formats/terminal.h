/* Findings and runs as text for people. Control characters from PyTorch or users are escaped. */
#pragma once

#include "reports/formats/op_rows.h"
#include "reports/store/store.h"

#include <stdio.h>

/* Whether `stream` is a terminal, NO_COLOR is unset or empty, and TERM is not "dumb". */
bool oc_terminal_has_color(FILE *stream);
/* Writes `text` so that it cannot move the cursor or change colours. */
void oc_terminal_print_text(FILE *stream, const char *text);

typedef enum { OC_STYLE_PLAIN, OC_STYLE_STRONG, OC_STYLE_FAINT, OC_STYLE_ALERT } oc_style;

/* The same, in `style` where the stream has colour. */
void oc_terminal_print_styled(FILE *stream, oc_style style, const char *text);
/* An indented label with the lines of `text` beside it. Prints nothing for NULL or empty text. */
void oc_terminal_print_field(FILE *stream, const char *label, const char *text);

/* A few lines each: id, kind, operator, lane, the case, expected and observed. */
void oc_terminal_print_findings(FILE *stream, const GPtrArray *findings);
/* One row for a cause: its worst finding, and the `count` others that are folded under it. */
void oc_terminal_print_cause(FILE *stream, const oc_finding *finding, oc_finding *const *others,
                             guint count);
/* The first `most` causes of a grouped list. Returns how many findings they hold. */
guint oc_terminal_print_causes(FILE *stream, const GPtrArray *findings, guint most);
/* Everything about one sample. */
void oc_terminal_print_finding(FILE *stream, const oc_finding *finding);
/* The same without the fields that all samples of a finding share. */
void oc_terminal_print_sample(FILE *stream, const oc_finding *sample);
/* When and on what a run took place, and its settings. */
void oc_terminal_print_run(FILE *stream, const oc_run *run);
/* A table of oc_op_row. */
void oc_terminal_print_op_rows(FILE *stream, const GPtrArray *rows);
/* Totals of cases, operators and findings by kind, and skips by lane and reason. */
void oc_terminal_print_summary(FILE *stream, const oc_run *run, const GPtrArray *findings,
                               const GPtrArray *left_out, const GPtrArray *op_counts,
                               const GPtrArray *skips);
