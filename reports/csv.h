/* Findings as CSV in UTF-8, safe to open in a spreadsheet. Columns only ever grow. */
#pragma once

#include "oracles/finding.h"

/* A header and one row a finding, sorted by operator, lane, device and id, which no later run
 * changes. `variants` is as from oc_store_variants. */
GString *oc_csv_findings(const GPtrArray *findings, GHashTable *variants);

/* Puts an apostrophe before text that a spreadsheet could take for a formula, and before text that
 * starts with one. Dropping one leading apostrophe therefore gives the text back. */
char *oc_csv_escape(const char *text);
