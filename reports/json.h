/* What --json prints: one object a line. Scripts rely on these fields, so they only ever grow. */
#pragma once

#include "reports/store.h"

#include <stdio.h>

json_t *oc_json_finding(const oc_finding *finding);
/* Prints `object` on one line and releases it. */
void oc_json_print_line(FILE *stream, json_t *object);
