/* The conformance tables as CSV, as data for the HTML report, and for a terminal. */
#pragma once

#include "reports/conformance/table.h"

#include <stdio.h>

/* A row for each table and operator, and after each table one with its share of core overloads. */
GString *oc_conformance_csv(const oc_snapshot *snapshot);
/* Whether the text is such a file that nobody has added a column to. */
bool oc_conformance_is_csv(const char *text);
json_t *oc_conformance_page_data(const oc_snapshot *snapshot);
/* The share of each vendor's table, and the lines of their file that are no longer needed. */
void oc_conformance_print_summary(FILE *stream, const oc_snapshot *snapshot);
