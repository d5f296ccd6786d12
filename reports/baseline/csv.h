/* The CSV report, which is also the next run's baseline: UTF-8, and safe to open in a spreadsheet.
 */
#pragma once

#include "reports/store/snapshot.h"

/* The columns of a report, then NULL. */
extern const char *const oc_csv_columns[];

/* The run's baseline brought up to date: a row for each finding with one of `impacts`, with the
 * edits that people made, and every earlier row but the fixed ones. `replaced` is NULL or the file
 * that the report is to replace, whose edits are kept. It is an error if that is not a baseline
 * from start to end. */
GString *oc_csv_report(const oc_snapshot *snapshot, oc_impacts impacts, const char *replaced,
                       GError **error);

/* A header and the rows: patterns first, then findings by operator, lane, device and id, then what
 * was compared. */
GString *oc_csv_print(const GPtrArray *baseline);

/* Puts an apostrophe before text that a spreadsheet could take for a formula, and before text that
 * starts with one. Dropping one leading apostrophe therefore gives the text back. */
char *oc_csv_escape(const char *text);
/* Escapes the text in that way, and quotes it. */
void oc_csv_append_cell(GString *out, const char *text);
/* Drops the apostrophe only where oc_csv_escape would have put it: people type them too. */
char *oc_csv_unescape(const char *cell);

/* Whether someone has filled in one of the cells that are theirs. */
bool oc_csv_is_edited(const oc_baseline_row *row);
