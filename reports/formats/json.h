/* What --json prints: one object a line. Scripts rely on these fields, so they only ever grow. */
#pragma once

#include "reports/formats/op_rows.h"
#include "reports/store/store.h"

#include <stdio.h>

/* A string in which U+FFFD stands for each byte that is not UTF-8, or null for NULL. */
json_t *oc_json_text(const char *text);
void oc_json_set_text(json_t *object, const char *key, const char *text);

json_t *oc_json_finding(const oc_finding *finding);
json_t *oc_json_run(const oc_run *run);
json_t *oc_json_op_row(const oc_op_row *row);

/* Prints `object` on one line and releases it. */
void oc_json_print_line(FILE *stream, json_t *object);
